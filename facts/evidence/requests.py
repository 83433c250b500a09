"""Telling a request to forget, such as "please forget that I have epilepsy", from other talk.

It goes by words alone, since a request may be stored when the fact has been erased.
"""

from collections.abc import Callable

import regex

from core.search.terms import fold
from core.text.sentences import clauses
from facts.evidence import cues
from facts.evidence.parts import Part
from sessions_app.exchanges import Exchange, text_of
from sessions_app.models import Message

Share = Callable[[str], float]  # how much of the fact's wording a text has

# Not "I always forget my keys", "don't forget the milk" or "forget the CSS for now".
_FORGET = r"(?:(?:^|[.,;:!?\n])\W*|\b(?:please|pls|just|you|to|and|now|so|ok) )forget\b(?![^.,;!?]* for now)"
_ASKS = regex.compile(
    rf"{_FORGET}(?: about| all)? (?:that|this|it|what|where|everything|the (?:thing|fact|part|bit)|i)\b"
    r"|\b(?:don't|dont|do not|stop|not to) (?:want you to )?remember|\bfrom your memor(?:y|ies)\b"
    r"|\bvergiss\b(?! nicht)|\bolvida(?:te|lo)?\b|\boublie\b(?! pas)|\besquece\b|\bdimentica\b|\bzapomnij\b"
    r"|(?<!не )забудь|(?<![别不]要?)忘掉|请忘记|忘れて(?!た|い)|잊어"
)
_CONFIRMS = regex.compile(
    r"\bi(?:'ve| have)(?: now)? forgotten\b|^\W*forgotten\b|\bfrom (?:my )?memory\b|\bno longer remember\b"
)
_REMOVES = regex.compile(
    rf"{_FORGET}|\b(?:forgotten|delet|remov|eras|wip|scrub|purg|unlearn|clear|losch|entfern|vergess|olvid|borr|elimin"
    r"|oubli|supprim|effac|apag|cancell|удал|забы|сотр)|\b(?:scratch|drop|get rid of|take (?:it|that) back)\b"
    r"|\b(?:don't|dont|do not|stop) (?:keep|stor|sav)|删|忘|削除|消して|삭제|지워|잊"
)
_AGREES = regex.compile(r"\W*(?:yes|yeah|yep|sure|ok|okay|please|do it|go ahead|ja|oui|si|да)\b[^\n]{0,20}")
MIN_SHARE = 0.6  # of the fact's words, in a request that was not made from the calling session


def is_request(exchange: Exchange, share: Share, *, is_current: bool) -> bool:
    """`is_current` says that if the fact was forgotten from an exchange, it was from this one."""
    prompt, replies = fold(exchange.prompt_text), fold("\n".join(map(text_of, exchange.replies)))
    is_plain = bool(_ASKS.search(prompt) or _CONFIRMS.search(replies))
    if is_current:
        return is_plain or bool(_REMOVES.search(prompt) and share(exchange.text))
    asks = is_plain or regex.search(_FORGET, prompt) or ("memor" in prompt and _REMOVES.search(prompt))
    return bool(asks) and share(exchange.prompt_text) >= MIN_SHARE


def is_confirmation(exchange: Exchange) -> bool:
    """Such as "yes", once the agent has asked whether it should really forget."""
    return bool(_AGREES.fullmatch(fold(exchange.prompt_text)))


def parts_of(exchange: Exchange, share: Share) -> dict[Message, Part]:
    """All of it, unless the person goes on to something else, as in "Forget that. Also, when is the launch?"."""
    prompt = exchange.prompt_text
    if not any(start and cues.changes_topic(prompt[start:end]) for start, end in clauses(prompt)):
        return dict.fromkeys(exchange.messages)
    return concerned(exchange.messages, share)


def concerned(messages: list[Message], share: Share) -> dict[Message, Part]:
    def is_concerned(clause: str) -> bool:
        return bool(share(clause) or any(cue.search(fold(clause)) for cue in (_ASKS, _CONFIRMS)))

    texts = {message: text_of(message) for message in messages}
    spans = {message: [(a, b) for a, b in clauses(text) if is_concerned(text[a:b])] for message, text in texts.items()}
    return {message: found for message, found in spans.items() if found}
