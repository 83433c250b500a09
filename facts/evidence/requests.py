"""Telling a request to forget, such as "please forget that I have epilepsy", from other talk.

It goes by words alone, since a request may be stored when the fact has been erased.
"""

from collections.abc import Callable

import regex

from core.search.terms import fold
from core.text.sentences import clauses
from facts.evidence import cues
from facts.evidence.parts import Part
from facts.evidence.wording import key_terms, tokens
from sessions_app.exchanges import Exchange, text_of
from sessions_app.models import Message

NamesIt = Callable[[str], bool]  # whether a text has a key term of the fact

# Where an order begins. Not "I always forget my keys", "don't forget the milk" or "how do I clear memory?".
_ORDER = r"(?:(?:^|[.,;:!?\n])\W*|\b(?:please|pls|just|you|you to|and|now|so|ok) )"
_FORGET = regex.compile(rf"{_ORDER}forget\b(?![^.,;!?]* for now)")
_ASKS = regex.compile(
    rf"{_FORGET.pattern}(?: about| all)? (?:that|this|it|what|where|everything|the (?:thing|fact|part|bit)|i)\b"
    r"|\b(?:don't|dont|do not|stop|not to) (?:want you to )?remember|\bfrom your memor(?:y|ies)\b"
    r"|\bvergiss\b(?! nicht)|\bolvida(?:te|lo)?\b|\boublie\b(?! pas)|\besquece\b|\bdimentica\b|\bzapomnij\b"
    r"|(?<!не )забудь|(?<![别不]要?)忘掉|请忘记|忘れて(?!た|い)|잊어"
)
_REMOVES = regex.compile(
    rf"{_ORDER}(?:delete|remove|erase|wipe|scrub|purge|unlearn|clear|scratch|drop|get rid of)\b"
    r"|\b(?:don't|dont|do not|didn't|stop) (?:keep|stor|sav)|\btake (?:it|that) back\b"
    r"|\b(?:losche?|entferne|borra|elimina|supprime|efface|apague|cancella|удали|сотри)\b|删|削除|消して|삭제|지워"
)
_CONFIRMS = regex.compile(r"\bi(?:'ve| have)(?: now)? forgotten\b|^\W*forgotten\b|\bno longer remember\b")
_REMOVED = regex.compile(r"\b(?:forgotten|deleted|removed|erased|gone|no longer|won't (?:mention|bring))\b")
_OF_MEMORY = regex.compile(
    r"\b(?:you know|memor|remember|forgotten|note (?:about|on|that)|that you\b|stored|on file)|n't keep"
)
_AGREES = regex.compile(r"\W*(?:yes|yeah|yep|sure|ok|okay|please|do it|go ahead|ja|oui|si|да)\b[^\n]{0,20}")
# What such requests and replies have, whatever they are about.
_WORDING = key_terms(
    "please forget forgotten delete deleted remove removed erase erased wipe scrub purge unlearn clear scratch drop "
    "get rid take back keep store stored save saved stop remember memory note thing stuff fact know told tell said "
    "mention everything anything file done gone longer rather never okay ok well vergiss bitte olvida favor oublie"
)


def is_request(exchange: Exchange, names_it: NamesIt, *, is_current: bool) -> bool:
    """`is_current` says that if the fact was forgotten from an exchange, it was from this one."""
    prompt, replies = fold(exchange.prompt_text), fold("\n".join(map(text_of, exchange.replies)))
    if is_current and (_ASKS.search(prompt) or _CONFIRMS.search(replies)):
        return True
    asked = phrases(prompt)
    if is_current and names_it(prompt) and (_REMOVED.search(replies) or _REMOVES.search(prompt)):
        return any(share_of(one, names_it) >= 1 / 2 and not states(one) for one in asked)
    if any((_ASKS.search(one) or _FORGET.search(one)) and share_of(one, names_it) >= 1 / 2 for one in asked):
        return True
    # Elsewhere, "remove Berlin" is more likely about an itinerary.
    found = [*filter(_REMOVES.search, asked), *filter(_REMOVED.search, phrases(replies))]
    return any((is_current or _OF_MEMORY.search(one)) and share_of(one, names_it) > 1 / 2 for one in found)


def states(phrase: str) -> bool:
    """As "I have epilepsy" does, which says it afresh."""
    return bool(regex.match(r"\W*(?:\w+ )?(?:i have|i've|i am|i'm|i live|i work|i take)\b", phrase))


def phrases(text: str) -> list[str]:
    return [phrase for start, end in clauses(text) for phrase in regex.split(r",\s", text[start:end])]


def share_of(phrase: str, names_it: NamesIt) -> float:
    """Of its own words, the share that are the fact's. It is small in "delete the Berlin stop from my trip"."""
    words = [token.word for token in tokens(phrase) if token.terms - _WORDING]
    return sum(map(names_it, words)) / len(words) if words else 0


def is_confirmation(exchange: Exchange) -> bool:
    """Such as "yes", once the agent has asked whether it should really forget."""
    return bool(_AGREES.fullmatch(fold(exchange.prompt_text)))


def parts_of(exchange: Exchange, names_it: NamesIt) -> dict[Message, Part]:
    """All of it, unless the person goes on to something else, as in "Forget that. Also, when is the launch?"."""
    prompt = exchange.prompt_text
    starts = [start for start, end in clauses(prompt) if start and cues.changes_topic(prompt[start:end])]
    if not (starts and exchange.prompt):
        return dict.fromkeys(exchange.messages)
    found = concerned(exchange.messages, names_it)
    first = (found.get(exchange.prompt) or [(0, 0)])[0]
    if first[0] < starts[0]:  # all that they said before they went on
        found[exchange.prompt] = [(0, len(prompt[: starts[0]].rstrip())), *(found.get(exchange.prompt) or [])]
    return found


def concerned(messages: list[Message], names_it: NamesIt) -> dict[Message, Part]:
    def is_concerned(clause: str) -> bool:
        return names_it(clause) or any(cue.search(fold(clause)) for cue in (_ASKS, _REMOVED))

    texts = {message: text_of(message) for message in messages}
    spans = {message: [(a, b) for a, b in clauses(text) if is_concerned(text[a:b])] for message, text in texts.items()}
    return {message: found for message, found in spans.items() if found}
