"""PostgreSQL stops altogether when it cannot write its log, so writes stop before its disk is quite full."""

import os
from functools import cache
from pathlib import Path

from memoryhub.errors import DiskFull
from memoryhub.runtime import installation

RESERVE = 128 * 1024**2


@cache
def _folder() -> Path | None:
    """None for an external database, whose disk we cannot see."""
    return None if installation.external_database_url() else installation.database_folder(installation.home())


def is_full() -> bool:
    if not (folder := _folder()):
        return False
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize < RESERVE


def require_room() -> None:
    if is_full():
        raise DiskFull
