from dataclasses import dataclass

from core.accounts.events import Activity
from core.events import Event


@dataclass
class FactsImported(Event):
    """One batch of an import that may still be going on."""

    owner_id: int


@dataclass(kw_only=True)
class Exported(Activity):
    action = "person.export"
    style: str
    facts: int
    messages: int


@dataclass(kw_only=True)
class Imported(Activity):
    action = "person.import"
    facts: int
    sessions: int
    messages: int


@dataclass(kw_only=True)
class LearningRequested(Activity):
    action = "import.learn"
    stretches: int
