"""The keyed digests that a forgotten message leaves, and by which one that arrives is known to be the same."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple
from uuid import UUID

from core.accounts.models import ERASED, Person
from core.accounts.tombstones import digest
from core.text.fence import unfenced
from core.text.secrets import redact
from sessions_app import keys
from sessions_app.cuts import without_excerpts
from sessions_app.models import FORGOTTEN, Message, Role, Session
from sessions_app.shapes import MAX_NAME_LENGTH, Incoming, Part, made_safe

# What hooks and transcripts call a turn: see `memoryhub/client/turns.py`. The same text has it in every session.
ID_FROM_TEXT = re.compile(r"[0-9a-f]{16}-\d+(\.\d+)?")
MIN_UNIQUE_ID_LENGTH = 16  # A shorter one may be a counter, which starts again in every session.
MIN_DISTINCTIVE_WORDS = 3
MIN_DISTINCTIVE_BYTES = 15  # for scripts without spaces


class Safe(NamedTuple):
    part: Part
    speaker: str
    secrets: int  # how many were taken out


@dataclass(eq=False)
class Turn:
    owner_id: int
    part: Part
    client_id: str
    speaker: str
    at: datetime | None
    stored: Message | None = None

    @cached_property
    def safe(self) -> Safe:
        """As it is to be stored."""
        (part, in_part), (speaker, in_speaker) = made_safe(self.part), redact(self.speaker)
        return Safe(part, speaker[:MAX_NAME_LENGTH], in_part + in_speaker)

    @cached_property
    def wordings(self) -> set[str]:
        """One for a stored message. For one that arrives, each form in which it may once have been stored."""
        if self.stored:
            return {wording(bare(self.part) if self.stored.is_tool_copy and is_scrubbed(self.part) else self.part)}
        # Unredacted too, since an earlier version may have kept what this one takes out.
        sent, safe = replace(self.part, content=unfenced(self.part.content)), self.safe.part
        forms = [sent, safe, bare(safe)]
        if safe.role == Role.TOOL:
            forms.append(replace(safe, content=without_excerpts(safe.content)))
        return set(map(wording, forms))

    @property
    def is_distinctive(self) -> bool:
        return bool(self.part.tool_calls) or is_distinctive(self.part.content)

    @property
    def has_id_from_text(self) -> bool:
        return bool(ID_FROM_TEXT.fullmatch(self.client_id))

    @property
    def has_counted_id(self) -> bool:
        return len(self.client_id) < MIN_UNIQUE_ID_LENGTH

    @property
    def has_unique_id(self) -> bool:
        return not (self.has_counted_id or self.has_id_from_text)

    @property
    def voice(self) -> str:
        """Who said it, if that tells it from another member's message with the same id and words."""
        if self.part.role == Role.USER:
            return self.speaker
        return self.part.role.value if self.is_distinctive or self.part.tool_call_id else ""

    def by_key(self, session: Session) -> set[UUID]:
        """A group's key may be opened again by another member, and a host may resend in another member's name."""
        sent_by: list[tuple[UUID, int | str]]
        sent_by = [(key, self.owner_id) for key in keys.key_ids(session.key, {session.keyspace, self.owner_id}, [])]
        if session.circles and self.voice:
            sent_by += [(key, self.voice) for key in keys.key_ids(session.key, [session.keyspace], session.circles)]
        return {digest("key", key, self.client_id, sender, said) for key, sender in sent_by for said in self.wordings}

    def by_id(self) -> set[UUID]:
        if not self.client_id or self.has_id_from_text:
            return set()
        return {digest("id", self.owner_id, self.client_id, said) for said in self.wordings}

    def by_time(self) -> set[UUID]:
        """To the minute or the next, since a hook and a transcript give one turn times that are a moment apart."""
        if not self.at:
            return set()
        minutes = [int(self.at.timestamp()) // 60 + off for off in ([0] if self.stored else [-1, 0, 1])]
        return {digest("time", self.owner_id, *pair) for pair in product(minutes, self.wordings)}

    def by_neighbour(self, side: str, neighbour: "Turn") -> set[UUID]:
        return {digest(side, self.owner_id, *pair) for pair in product(self.wordings, neighbour.wordings)}


def stored_turn(message: Message) -> Turn:
    """With all of its text, even if some is forgotten."""
    whole = {name: getattr(message, name) for name in ("content", "tool_calls", "speaker")} | (message.withheld or {})
    part = Part(Role(message.role), whole["content"], whole["tool_calls"], message.tool_call_id)
    return Turn(message.owner_id, part, message.client_id, whole["speaker"], message.at, message)


def incoming_turns(session: Session, sender: Person, incoming: Incoming) -> list[Turn]:
    return [
        Turn(sender.pk, part, "" if number else incoming.id, speaker_of(session, sender, incoming, part), incoming.at)
        for number, part in enumerate(incoming.parts)
    ]


def speaker_of(session: Session, sender: Person, incoming: Incoming, part: Part) -> str:
    in_group = bool(session.circles) and part.role == Role.USER
    return "" if part.role == Role.TOOL else incoming.speaker or (sender.name if in_group else "")


def neighbours(turns: Iterable[Turn]) -> Iterator[tuple[Turn, str, Turn]]:
    """A system prompt is nobody's neighbour: the same one stands before the opening of every session."""
    for first, second in pairwise(turn for turn in turns if turn.part.role != Role.SYSTEM):
        yield first, "before", second
        yield second, "after", first


def is_distinctive(text: str) -> bool:
    """Unlike "yes" and "thank you"."""
    return len(text.encode()) >= MIN_DISTINCTIVE_BYTES or len(text.split()) >= MIN_DISTINCTIVE_WORDS


def wording(part: Part) -> str:
    calls = [(call["id"], call["name"], call["arguments"]) for call in part.tool_calls]
    said = (part.role.value, "".join(part.content.split()), part.tool_call_id, calls)
    return hashlib.sha256(ascii(said).encode()).hexdigest()


def is_scrubbed(part: Part) -> bool:
    texts = [part.content, *(call["arguments"] for call in part.tool_calls)]
    return any(mark in text for text in texts for mark in (FORGOTTEN, ERASED))


def bare(part: Part) -> Part:
    """Without what forgetting may have scrubbed from a tool copy."""
    calls = [call | {"arguments": ""} for call in part.tool_calls]
    return replace(part, content=FORGOTTEN if part.role == Role.TOOL else part.content, tool_calls=calls)
