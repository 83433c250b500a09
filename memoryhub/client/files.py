"""What the client keeps on this machine, where its owner alone can read it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO


def folder() -> Path:
    """Found from HOME alone, since Codex passes little else on to an MCP server."""
    return Path.home() / ".memoryhub"


def made(path: Path) -> Path:
    """This subfolder of `folder()`, created if it is missing."""
    for place in (folder(), path):
        place.mkdir(mode=0o700, exist_ok=True)
    return path


@contextmanager
def replacing(path: Path, mode: int = 0o600, *, flush: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the name only once it is whole, even if this process is killed. With `flush`, even if the power
    fails. Backups and exports are written this way too."""
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.draft")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            yield file
            file.flush()
            os.fchmod(file.fileno(), mode)
            if flush:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: bytes, mode: int = 0o600, *, flush: bool = False) -> None:
    with replacing(path, mode, flush=flush) as file:
        file.write(content)


def save(path: Path, value: dict[str, Any]) -> None:
    made(path.parent)
    write(path, json.dumps(value).encode())


def load(path: Path) -> dict[str, Any]:
    """Empty if the file is missing or damaged."""
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}
