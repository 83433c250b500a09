"""Where one installation keeps its data, and what the settings need to know of it. Works before Django is set up."""

import os
import secrets
from pathlib import Path
from typing import Any

import dj_database_url
import platformdirs

from core.errors import StartError
from memoryhub.client.locks import locked

DATABASE_NAME = DATABASE_USER = "memoryhub"
DATABASE_PORT = 5432  # Only names the socket file: the private server opens no TCP port.
ENGINE = "django.db.backends.postgresql"
MAX_SOCKET_FOLDER_LENGTH = 103 - len(f"/.s.PGSQL.{DATABASE_PORT}")


def home() -> Path:
    """The folder that holds all of this installation's data, made if it is missing."""
    path = Path(os.environ.get("MEMORYHUB_HOME") or platformdirs.user_data_path("memoryhub")).expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StartError(f"Cannot use {path} ({error.strerror}): set MEMORYHUB_HOME to a folder of yours.") from None
    if not os.access(path, os.W_OK | os.X_OK):
        raise StartError(f"Cannot write to {path}: set MEMORYHUB_HOME to a folder of yours.")
    return path


def secret_key() -> str:
    if key := os.environ.get("MEMORYHUB_SECRET_KEY"):
        return key
    path = home() / "secret-key"
    with locked(path) as descriptor:
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(50))
            os.fsync(descriptor)
        return path.read_text().strip()


def external_database_url() -> str | None:
    return os.environ.get("MEMORYHUB_DATABASE_URL") or None


def database() -> dict[str, Any]:
    """Django's DATABASES["default"]. Drops this process's PG* variables, which libpq would add to every connection."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        del os.environ[name]
    url = external_database_url()
    config = _parse(url) if url else _private_database()
    config.setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
    return config


def database_folder(installation_home: Path) -> Path:
    """The private server's folder. Its mode is what keeps other users from the data and the socket."""
    folder = installation_home / "postgres"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.stat().st_uid != os.geteuid():
        raise StartError(f"{folder} belongs to another user: run MemoryHub as that user, or change MEMORYHUB_HOME.")
    return folder


def socket_folder(folder: Path) -> str:
    """A name for the folder of the private server's socket that libpq accepts: short, and with no comma."""
    plain = str(folder / "data")
    if len(os.fsencode(plain)) <= MAX_SOCKET_FOLDER_LENGTH and "," not in plain:
        return plain
    # The descriptor stays open for the life of the process. Naming the process lets its children use it too.
    alias = Path(f"/proc/{os.getpid()}/fd/{os.open(folder, os.O_RDONLY)}")
    if not alias.exists():
        raise StartError(f"A socket cannot be made in {folder}: set MEMORYHUB_HOME to a shorter path with no comma.")
    return str(alias / "data")


def _private_database() -> dict[str, Any]:
    host = socket_folder(database_folder(home()))
    return {"ENGINE": ENGINE, "NAME": DATABASE_NAME, "USER": DATABASE_USER, "HOST": host, "PORT": DATABASE_PORT}


def _parse(url: str) -> dict[str, Any]:
    # The message leaves the URL out, since it may hold a password.
    unusable = StartError("MEMORYHUB_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")
    try:
        config = dict(dj_database_url.parse(url))
    except ValueError:
        raise unusable from None
    if config["ENGINE"] != ENGINE or not config["NAME"]:
        raise unusable
    return config
