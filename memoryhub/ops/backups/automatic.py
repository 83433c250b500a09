"""The backups that a private database gets before it is migrated."""

import sys
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from core.errors import Problem, StartError
from memoryhub.ops import history, installation
from memoryhub.ops.backups import archive

KEEP = timedelta(days=30)  # Not for ever: what is erased from the database is still in them.
PREFIX = "before-migrating-"


def folder() -> Path:
    return installation.home() / "backups"


def take() -> None:
    if installation.external_database_url() or not history.applied():
        return
    with suppress(OSError):  # Writing the file will then say what is wrong.
        folder().mkdir(mode=0o700, exist_ok=True)
    path = folder() / f"{PREFIX}{timezone.now():%Y%m%d-%H%M%S}.zip"
    print(f"Backing up to {path}...", file=sys.stderr)
    try:
        archive.write(path)
    except Problem as problem:
        raise StartError(f"{problem.detail} Nothing is migrated without a backup: mend that and try again.") from None


def prune() -> None:
    for path in folder().glob(f"{PREFIX}*.zip"):
        if path.stat().st_mtime < time.time() - KEEP.total_seconds():
            path.unlink(missing_ok=True)
