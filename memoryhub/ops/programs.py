"""PostgreSQL's programs: downloaded once from conda-forge into a cache that all of a user's installations share."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

from core.errors import StartError
from memoryhub.client.locks import locked

MAJOR_VERSION = 18
PACKAGES = [f"postgresql={MAJOR_VERSION}", "pgvector"]


def cache() -> Path:
    if chosen := os.environ.get("MEMORYHUB_CACHE"):
        return Path(chosen).expanduser().resolve()
    # Root's own cache is closed to the unprivileged user that runs PostgreSQL for it.
    return Path("/var/cache/memoryhub") if os.geteuid() == 0 else platformdirs.user_cache_path("memoryhub")


def program(name: str) -> Path:
    """The path of one of PostgreSQL's programs, after installing them if they are absent."""
    prefix = cache() / f"postgresql-{MAJOR_VERSION}"
    if not (prefix / "complete").exists():
        _install(prefix)
    return prefix / "bin" / name


def _install(prefix: Path) -> None:
    umask = os.umask(0o022)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with locked(prefix.with_suffix(".lock")) as lock:
            if not (prefix / "complete").exists():
                _download_in_child(prefix, lock)
    except OSError as error:
        raise StartError(
            f"Cannot install PostgreSQL in {prefix.parent} ({error.strerror}): set MEMORYHUB_CACHE to another folder."
        ) from None
    finally:
        os.umask(umask)


def _download_in_child(prefix: Path, lock: int) -> None:
    """A child does the work, so that the solver's memory is given back. It shares the lock, in case it outlives us."""
    print("Downloading PostgreSQL and pgvector (once)...", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        command = [sys.executable, "-P", "-m", "memoryhub.ops.download", str(prefix), scratch, *PACKAGES]
        child = subprocess.run(command, stdout=subprocess.PIPE, text=True, pass_fds=[lock])
    if child.returncode:
        raise StartError(
            f"Could not download PostgreSQL from conda-forge ({child.stdout.strip()}): check the network and try "
            "again, or set MEMORYHUB_DATABASE_URL to an existing PostgreSQL."
        )
    (prefix / "complete").touch()
