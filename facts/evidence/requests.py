"""Telling a request to forget, such as "please forget that I have epilepsy", from other talk."""

import regex

from core.search.terms import fold
from sessions_app.exchanges import Exchange, text_of
from sessions_app.models import Role

# Not "I forgot my keys" or "don't forget the milk".
_ASKS = regex.compile(
    r"(?<!\b(?:i|we|always|often|never|not|don't|dont|won't|i'll|before i) )\bforget\b"
    r"|\b(?:don't|dont|do not|stop|not to|shouldn't|never) (?:want you to )?(?:remember|stor(?:e|ing))"
    r"|\b(?:from|out of) (?:your )?memor(?:y|ies)\b|\byour memor(?:y|ies)\b"
    r"|\bvergiss\b(?! nicht)|\bolvida(?:te|lo)?\b|\boublie[sz]?\b(?! pas)|\besquec[ae]\b|\bdimentica\b|\bzapomnij\b"
    r"|(?<!не )забудь|(?<![别不]要?)忘[掉记]|忘れて(?!た|い)|잊어"
)
_CONFIRMS = regex.compile(
    r"\b(?:i've|i have|i will|i'll|now|been|is|it's|that's|done,?) (?:now )?(?:forgotten|forget)\b|^\W*forgotten\b"
    r"|\b(?:from|out of) (?:my )?memory\b|\b(?:won't|no longer|not) remember\b"
)
_REMOVES = regex.compile(
    r"\b(?:forgotten|delet|remov|eras|wip|scrub|purg|los?ch|entfern|vergess|olvid|borr|elimin|oubli|supprim|effac|apag"
    r"|cancell|удал|забы|сотр)|\b(?:scratch|drop|get rid of|off the record)\b|删|忘|削除|消して|삭제|지워|잊"
)


def calls_the_tool(exchange: Exchange) -> bool:
    calls = exchange.rows().filter(role=Role.ASSISTANT, is_tool_copy=True)
    return any(call["name"].endswith("memory_forget") for message in calls for call in message.tool_calls)


def is_request(exchange: Exchange, *, is_current: bool, names_it: bool) -> bool:
    """`is_current` says that the fact was forgotten from this exchange, if from any, and `names_it` that it has a key
    term of the fact."""
    prompt, replies = fold(exchange.prompt_text), fold("\n".join(map(text_of, exchange.replies)))
    is_plain = bool(_ASKS.search(prompt) or _CONFIRMS.search(replies)) or calls_the_tool(exchange)
    if is_current:
        return is_plain or (names_it and bool(_REMOVES.search(f"{prompt}\n{replies}")))
    return is_plain and names_it
