from dataclasses import dataclass

from core.accounts.events import Activity
from core.events import Event


@dataclass
class JobChanged(Event):
    """It was queued, started, moved on or ended."""

    owner_id: int | None


@dataclass(kw_only=True)
class JobRetried(Activity):
    action = "job.retry"
    kind: str
