"""Which tool calls of an exchange give away what is forgotten, such as a search for recipes for diabetics."""

from collections.abc import Callable, Iterator

from sessions_app.exchanges import Exchange, text_of
from sessions_app.models import Message, Role


def revealing(
    exchange: Exchange, has_words: Callable[[str], bool], in_result: Callable[[str], bool]
) -> Iterator[Message]:
    """A call goes with its whole message, and takes its result."""
    going = set()
    rows = exchange.rows().exclude(role=Role.USER).select_related("session").order_by("seq")
    for message in rows.iterator():
        is_result = message.role == Role.TOOL and not message.is_tool_copy
        if calls := {call["id"] for call in message.original["tool_calls"] if has_words(call["arguments"])}:
            going |= calls
            yield message
        # A result of our own tools loses the fact alone, as all tool copies do.
        elif is_result and (message.tool_call_id in going or in_result(text_of(message))):
            yield message
