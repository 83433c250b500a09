from dataclasses import dataclass
from uuid import UUID

from core.accounts.events import Activity


@dataclass(kw_only=True)
class SharedSessionOpened(Activity):
    action = "session.open"
    session: UUID
    circles: list[int]
    rank: int
    classes: list[str]


@dataclass(kw_only=True)
class SessionErased(Activity):
    action = "session.erase"
    session: UUID
