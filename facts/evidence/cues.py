"""Small words that tell who a sentence is about, and how it bears on what came before."""

import regex

from core.search.terms import fold


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# An agent writes "The user keeps bees" for "I keep bees".
NARRATORS = listed(
    "user person nutzer nutzerin benutzer utilisateur utilisatrice usuario usuaria utente utilizador uzytkownik "
    "пользователь пользователя 用户 ユーザー 사용자"
)
FIRST_PERSON = listed("i i'm i've im ive i'd i'll me my mine we we're we've our ich mein meine je mon yo mi eu я")
SPEAKER = listed("i i'm i've im ive")
SECOND_PERSON = listed("you you're you've you'd you'll your yours du dein deine tu vous votre ты вы")
THIRD_PERSON = listed("he she they he's she's they're his her their him them it its")
NEGATIONS = listed("not no never nor nicht kein keine pas ne nao non не")
# What follows these is asked, wished or supposed.
HEDGES = listed("if whether wish suppose imagine pretend would could should might may can will used i'd you'd")
QUESTION_OPENERS = listed("do does did am are is have has was were")
POSSESSIVES = listed("my our your mein meine mon mi dein deine votre")
BEING, HAVING = listed("is am are i'm im you're we're"), listed("has have got i've ive you've we've")
PARTICLES = listed("off out up down")
PREPOSITIONS = listed("from in to at about for against on near")
# They may stand inside a statement without changing it.
FILLERS = listed("actually really still now currently already got diagnosed recently since btw though anyway today too")

_RELATIONS = (
    "sister|brother|m[ou]m|mother|dad|father|parent|wife|husband|partner|son|daughter|kid|child|aunt|uncle|cousin"
    "|nephew|niece|grand\\w+|(?:girl|boy)?friend|buddy|mate|(?:room|flat|team)mate|neighbou?r"
    "|colleague|coworker|co-worker|boss|manager|client|customer|patient|student|tenant|character|toddler|dog|cat"
)
_OTHER_RELATIONS = (
    "schwester|bruder|mutter|vater|freund(?:in)?|kolleg(?:e|in)|nachbar(?:in)?|s[oœ]e?ur|frere|mere|pere|fils|fille"
    "|amie?|collegue|voisine?|herman[oa]|madre|padre|amig[oa]|companer[oa]|vecin[oa]|irma|irmao|colega|sorella|fratello"
)
# "My wife and I" and "with my wife" are still about the speaker.
_TOLD_OF = r"'s|(?: \w+)? (?:is|are|was|were|has|have|had|got|just|who|(?!does\b)\w+[^s\W]s)\b"
_OTHERS = regex.compile(
    rf"\b(?:my|our|your|user's|a) (?:\w+ )?(?P<who>{_RELATIONS})s?(?! and (?:i|me)\b)(?:{_TOLD_OF})"
    rf"|\bfor (?:my|our|a) (?:\w+ )?(?P<who>{_RELATIONS})s?\b"
    rf"|\b(?:meine?[nmr]?|ma|mon|mi|minha|meu|mia|mio) (?P<who>{_OTHER_RELATIONS})\b"
    r"|(?P<who>сестр|брат|коллег|подруг|сосед|同事|同僚|朋友|友達|友人|妹|姐|姉|哥|兄|弟|동료|동기|친구|동생|언니|누나)"
)
_NOT_NAMES = "It|That|This|There|What|Who|How|Where|Which|Here|He|She"
_NAMED = regex.compile(rf"\b(?!(?:{_NOT_NAMES})\b)(\p{{Lu}}\p{{Ll}}+) (?:has|lives)\b")
# Such as "Thanks." or "That helps.", before the next request.
_ACKNOWLEDGES = regex.compile(
    r"^(?:\W*(?:ok|okay|k|ha|lol|wow|good|great|nice|cool|perfect|thanks|thank you|thx|ta|right|got it|makes sense"
    r"|that(?: really)? (?:helps|works)|(?:that's|thats) (?:great|perfect|helpful))\b)+\W*"
)
_CONTINUES = regex.compile(
    r"^\W*(?:(?:and )?(?:what|how) about|(?:and )?what if|and if|add that)\b"
    r"|^\W*(?:und wenn|was ist mit|et si|y si|y para|e se|а если)\b"
    r"|^(?:それ|その|그럼|그거|그 |那)|^(?:[\w']+[ ,]+){0,5}(?:he|she|they|him|her|he's|she's)\b"
)
# Further into a sentence, "it" more likely means something of that sentence.
_REFERS_BACK = regex.compile(
    r"^\W*(?:even|yes|no|yeah)\b|\b(?:then|instead|else|that|it|this|these)\W*$"
    r"|^(?:[\w']+ ){0,4}(?:it|its|it's|that|thats|that's|those|these|them)\b"
)
_CHANGES_TOPIC = regex.compile(
    r"^\W*(?:(?:oh|and|i)\W+)*(?:also|plus|btw|by the way|unrelated|separately|anyway|oh and|now|back to (?:real )?work"
    r"|(?:another|other|different|new|next|last|one more) (?:thing|topic|question|note|subject)|on another note)\b"
)
_TASK = regex.compile(
    r"^\W*(?:please|pls|i need an?|(?:can|could|would) you|whats?|when|where|which|who|how|why"
    r"|write|fix|make|book|find|add|create|commit|push|send|draft|plan|run|rename|explain"
    r"|translate|show|give|tell|help|set|check|update|list|order|remind|convert)\b"
)
_QUOTES = regex.compile(
    r"""(?i)"[^"\n]{3,300}"|“[^”\n]{3,300}”|`[^`\n]+`|(?m:^>.*)"""
    r"|\b(?:translate|said|says|wrote|writes|example|sentence|proofread|rephrase)\b[^.:\n]{0,30}:.*"
)
_WORDS = regex.compile(r"[\p{L}\p{N}]+(?:'\p{L}+)?")
_UNSPACED_PRONOUNS = regex.compile(r"[我私僕你]|[나내저제]")


def uses(pronouns: frozenset[str], text: str) -> bool:
    return not pronouns.isdisjoint(_WORDS.findall(fold(text))) or bool(_UNSPACED_PRONOUNS.search(text))


def is_negation(word: str) -> bool:
    return word in NEGATIONS or word.endswith("n't") or word in ("dont", "doesnt", "isnt", "havent")


def other_people(text: str) -> set[str]:
    """Such as "sister" in "my sister lives in Berlin", or "sam" in "Sam has an allergy"."""
    return {match["who"] for match in _OTHERS.finditer(fold(text))} | set(map(fold, _NAMED.findall(text)))


def request_in(text: str) -> str:
    return _ACKNOWLEDGES.sub("", fold(text))


def continues(text: str) -> bool:
    """It can hardly be understood without what came before."""
    return bool(_CONTINUES.search(request_in(text)))


def refers_back(text: str) -> bool:
    return continues(text) or bool(_REFERS_BACK.search(request_in(text)))


def changes_topic(text: str) -> bool:
    return bool(_CHANGES_TOPIC.match(request_in(text)))


def is_task(text: str) -> bool:
    return bool(_TASK.match(request_in(text)))


def without_quotes(text: str) -> str:
    """With blanks for words that are somebody else's, so that the rest keeps its places."""
    return _QUOTES.sub(lambda quote: " " * len(quote[0]), text)
