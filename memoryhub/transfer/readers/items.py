"""What the readers find in a file. Each item knows its place there, for the report."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from core.errors import Problem
from sessions_app.shapes import Incoming


class Unfit(Exception):
    """The file as a whole cannot be imported. The message says why, and what to do."""


@dataclass(frozen=True)
class Options:
    person: str = ""
    project: str = ""  # for memories, which name none, and for transcripts from another machine
    mem0_user: str = ""
    local: bool = True  # whether the folders that a transcript names are on this machine


@dataclass
class Item:
    place: str

    @property
    def weight(self) -> int:
        """Roughly what storing it costs, in characters of text."""
        return 0


ROW = 1_000  # the weight of a row without text


@dataclass
class Damaged(Item):
    reason: str

    @classmethod
    def of(cls, place: str, problem: Problem) -> Self:
        return cls(place, f"`{problem.field}`: {problem.detail}" if problem.field else problem.detail)


@dataclass
class Remark(Item):
    text: str


@dataclass
class Conversation(Item):
    """Some or all of a session's messages."""

    key: str
    messages: list[Incoming]
    title: str = ""
    project: str = ""

    @property
    def weight(self) -> int:
        return 5 * ROW + sum(ROW + len(part.content) for message in self.messages for part in message.parts)


@dataclass
class ImportedMemory(Item):
    """A memory that another program kept."""

    content: str
    # What else it is known by, so that once forgotten it stays so when the file rewords it or moves it.
    alias: str
    revises: bool = False  # whether new words under a known alias replace the old ones
    details: dict[str, Any] = field(default_factory=dict)  # further arguments of `statements.prepare`
    created_at: datetime | None = None

    @property
    def weight(self) -> int:
        return ROW + len(self.content)
