"""The backups that a private database gets before it is migrated."""

import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.utils import timezone

from core.errors import Problem, StartError
from memoryhub.ops import history, installation
from memoryhub.ops.backups import archive

KEEP = timedelta(days=7)  # No longer than erasure may take: what is erased from the database is still in them.
PREFIX = "before-migrating-"
STAMP = "%Y%m%d-%H%M%S"


def folder() -> Path:
    return installation.home() / "backups"


def take() -> None:
    if installation.external_database_url() or not history.applied():
        return
    with suppress(OSError):  # Writing the file will then say what is wrong.
        folder().mkdir(mode=0o700, exist_ok=True)
    path = folder() / f"{PREFIX}{timezone.now():{STAMP}}.zip"
    print(f"Backing up to {path}...", file=sys.stderr)
    try:
        archive.write(path)
    except Problem as problem:
        raise StartError(f"{problem.detail} Nothing is migrated without a backup: mend that and try again.") from None


def prune() -> None:
    """A draft is what a backup leaves if it is killed."""
    for path in [*folder().glob(f"{PREFIX}*.zip"), *folder().glob(f"{PREFIX}*.draft")]:
        with suppress(FileNotFoundError):  # Another process is pruning too.
            if taken_at(path) <= timezone.now() - KEEP:
                path.unlink()


def taken_at(path: Path) -> datetime:
    """The name has a say, since copying the home gives every file a new time."""
    modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    try:
        named = datetime.strptime(path.name.removeprefix(PREFIX).partition(".")[0], STAMP).replace(tzinfo=UTC)
    except ValueError:
        return modified
    return min(named, modified)
