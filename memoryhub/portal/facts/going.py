"""What a page lists as going along with the facts that a person chose."""

from collections.abc import Collection

from facts.evidence.parts import Part
from facts.forgetting import forget
from facts.forgetting.reach import Reach
from facts.models import Fact
from sessions_app import scratchpad, titles
from sessions_app.exchanges import text_of
from sessions_app.models import Message


class Going:
    def __init__(self, reach: Reach, chosen: Collection[Fact]) -> None:
        others = [fact for fact in reach.facts if fact not in chosen]
        self.facts = [(fact, "An older version" if fact.superseded_at else "The same memory") for fact in others]
        said = sorted(reach.messages, key=lambda message: (message.at, message.seq))
        listed = [message for message in said if not message.forgotten_at]
        self.messages = [(message, pieces(message, reach.messages[message])) for message in listed]
        copies = forget.removed_by(reach)
        self.titled, self.notes = titles.revealing(copies), scratchpad.revealing(copies)
        self.degraded = reach.similarity.degraded
        self.is_empty = not (self.facts or self.messages or self.titled or self.notes or self.degraded)


def pieces(message: Message, part: Part) -> list[tuple[str, bool]]:
    """Its text in order, with whether each piece goes."""
    text, found, place = text_of(message), [], 0
    if part is None:
        return [(text or ", ".join(f"Called {call['name']}" for call in message.tool_calls), True)]
    for start, end in part:
        found += [(text[place:start], False), (text[max(start, place) : end], True)]
        place = max(place, end)
    return [piece for piece in [*found, (text[place:], False)] if piece[0]]
