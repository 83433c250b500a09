from dataclasses import dataclass, field
from uuid import UUID

from core.accounts.events import Activity
from core.accounts.labels import Label
from facts.models import Fact


@dataclass(kw_only=True)
class FactEvent(Activity):
    # The labels under which others read the facts, before the change or after it.
    audience: set[Label] = field(metadata={"logged": False})


@dataclass(kw_only=True)
class StatementStored(FactEvent):
    created: list[UUID]
    superseded: list[UUID]
    reinforced: list[UUID]


def audience_of(*facts: Fact) -> set[Label]:
    return {fact.label for fact in facts if fact.is_shared}


class FactRemembered(StatementStored):
    action = "fact.remember"


class FactLearnt(StatementStored):
    action = "fact.learn"


@dataclass(kw_only=True)
class FactEdited(FactEvent):
    action = "fact.edit"
    fact: UUID
    version: UUID | None = None  # none for a change in place


@dataclass(kw_only=True)
class EditHeld(Activity):
    action = "fact.hold"
    fact: UUID
    version: UUID


@dataclass(kw_only=True)
class FactShared(FactEvent):
    action = "fact.share"
    fact: UUID
    circles: list[int]
    rank: int
    classes: list[str]


@dataclass(kw_only=True)
class StatusSet(FactEvent):
    action = "fact.status"
    fact: UUID
    status: str


@dataclass(kw_only=True)
class SupersedeUndone(FactEvent):
    action = "fact.undo_supersede"
    fact: UUID


@dataclass(kw_only=True)
class FactsForgotten(FactEvent):
    action = "fact.forget"
    facts: list[UUID]


@dataclass(kw_only=True)
class FactsRestored(FactEvent):
    action = "fact.restore"
    facts: list[UUID]


@dataclass(kw_only=True)
class FactsErased(Activity):
    action = "fact.erase"
    facts: list[UUID]


@dataclass(kw_only=True)
class FactRevealed(Activity):
    action = "fact.reveal"
    fact: UUID


@dataclass(kw_only=True)
class MessageForgotten(Activity):
    action = "message.forget"
    session: UUID
    seq: int


@dataclass(kw_only=True)
class FactsHandedOver(Activity):
    action = "person.hand_over"
    former_owner: str
    facts: int


@dataclass(kw_only=True)
class PersonErased(Activity):
    action = "person.erase"
    facts: int
