"""PostgreSQL stops altogether when it cannot write its log, so writes stop before its disk is quite full."""

import os

from django.conf import settings

from core.errors import DiskFull

RESERVE = 128 * 1024**2


def is_full() -> bool:
    if not settings.DATABASE_FOLDER:
        return False
    disk = os.statvfs(settings.DATABASE_FOLDER)
    return disk.f_bavail * disk.f_frsize < RESERVE


def require_space() -> None:
    if is_full():
        raise DiskFull
