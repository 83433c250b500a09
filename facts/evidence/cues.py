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
SECOND_PERSON = listed("you you're you've you'd you'll your yours du dein deine tu vous votre ты вы")
THIRD_PERSON = listed("he she they he's she's they're his her their him them it its")
NEGATIONS = listed("not no never nor nicht kein keine pas ne nao non не")
# What follows these is asked, wished or supposed.
HEDGES = listed("if whether wish suppose imagine pretend would could should might may can will used i'd you'd")
QUESTION_OPENERS = listed("do does did am are is have has was were")
PREPOSITIONS = listed("from in to at about for against on near")
# They may stand inside a statement without changing it.
FILLERS = listed("actually really still now currently already got diagnosed recently since btw though anyway today too")

_RELATIONS = (
    "sister|brother|m[ou]m|mother|dad|father|parent|wife|husband|partner|son|daughter|kid|child|aunt|uncle|cousin"
    "|nephew|niece|grand(?:ma|pa|mother|father)|(?:girl|boy)?friend|buddy|mate|(?:room|flat|team)mate|neighbou?r"
    "|colleague|coworker|co-worker|boss|manager|client|customer|patient|student|character|dog|cat"
    "|schwester|bruder|mutter|vater|freund(?:in)?|kolleg(?:e|in)|nachbar(?:in)?|s[oœ]e?ur|frere|mere|pere|amie?|collegue"
    "|voisine?|herman[oa]|madre|padre|amig[oa]|companer[oa]|vecin[oa]|prim[oa]|irma|irmao|colega|sorella|fratello"
)
_OTHERS = regex.compile(
    rf"\b(?:my|our|your|user's|a|meine?[nmr]?|ma|mon|mi|minha|meu|mia|mio) (?:\w+ )?(?P<who>{_RELATIONS})s?\b"
    r"|(?P<who>сестр|брат|коллег|подруг|сосед|同事|同僚|朋友|友達|友人|妹|姐|姉|哥|兄|弟|동료|동기|친구|동생|언니|누나)"
)
_NOT_NAMES = "It|That|This|There|What|Who|How|Where|Which|Here|He|She"
_NAMED = regex.compile(rf"\b(?!(?:{_NOT_NAMES})\b)(\p{{Lu}}\p{{Ll}}+) (?:has|lives)\b")
_CONTINUES = regex.compile(
    r"^\W*(?:what about|how about|what if|and if|add that|und wenn|was ist mit|et si|y si|e se|а если)\b"
    r"|^(?:それ|その|그럼|그거|그 |那)|\b(?:he|she|they|him|her|he's|she's)\b"
)
_REFERS_BACK = regex.compile(
    r"^\W*(?:and|but|so|then|even|yes|no|yeah)\b|\b(?:it|its|it's|that|thats|that's|those|these|them|instead|else)\b"
)
_CHANGES_TOPIC = regex.compile(
    r"^\W*(?:(?:oh|ok|okay|and|thanks|now)\W+)*(?:also|plus|btw|by the way|unrelated|separately|anyway|oh and"
    r"|(?:another|other|different|new|next|last|one more) (?:thing|topic|question|note|subject)|on another note)\b"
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


def continues(text: str) -> bool:
    """It can hardly be understood without what came before."""
    return bool(_CONTINUES.search(fold(text)))


def refers_back(text: str) -> bool:
    return bool(_REFERS_BACK.search(fold(text))) or len(text.split()) <= 4


def changes_topic(text: str) -> bool:
    return bool(_CHANGES_TOPIC.match(fold(text)))
