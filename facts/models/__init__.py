from facts.models.derived import Profile, Snapshot
from facts.models.episode import Episode
from facts.models.fact import (
    EXPIRED,
    PERSONAL_KINDS,
    SHARED_AND_REVIEWED,
    SUPERSEDED,
    WORK_KINDS,
    Fact,
    FactQuerySet,
    Kind,
    Status,
)
from facts.models.forgetting import RESTORE_WINDOW, Forgetting, Trace
from facts.models.receipt import Receipt

__all__ = [
    "EXPIRED",
    "PERSONAL_KINDS",
    "RESTORE_WINDOW",
    "SHARED_AND_REVIEWED",
    "SUPERSEDED",
    "WORK_KINDS",
    "Episode",
    "Fact",
    "FactQuerySet",
    "Forgetting",
    "Kind",
    "Profile",
    "Receipt",
    "Snapshot",
    "Status",
    "Trace",
]
