"""The kinds of job. Each is declared in an app's `jobs.py`, which the app's `ready` imports."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from core.jobs.models import Job

# Does one slice of work, well within the lease, and returns True if there is more.
Handler = Callable[[Job], bool | None]


@dataclass(frozen=True)
class Kind:
    run: Handler
    slow: bool
    lease: timedelta


kinds: dict[str, Kind] = {}


def handler(kind: str, *, slow: bool, lease_seconds: float = 30) -> Callable[[Handler], Handler]:
    """Slow jobs never take a cluster's last worker, so they cannot hold up indexing."""

    def register(run: Handler) -> Handler:
        kinds[kind] = Kind(run, slow, timedelta(seconds=lease_seconds))
        return run

    return register
