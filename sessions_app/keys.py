"""What stands for a session's key where the key itself must not be kept."""

import re
from collections.abc import Iterable
from uuid import UUID, uuid5

KEY_IDS = UUID("6b1f0c52-8e3d-4a77-b1c9-2f54d0a9e6c3")
HIDDEN = re.compile(r"hidden:([0-9a-f]{32})")


def key_id(keyspace: int | str, key: str) -> UUID:
    """The same before and after the key is hidden."""
    match = HIDDEN.fullmatch(key)
    return UUID(match[1]) if match else uuid5(KEY_IDS, f"{keyspace}/{key}")


def key_ids(key: str, keyspaces: Iterable[int], circles: Iterable[int]) -> set[UUID]:
    """A shared session's key is also its circle's, since any member may be the next to open it."""
    return {key_id(keyspace, key) for keyspace in keyspaces} | {key_id(f"circle {pk}", key) for pk in circles}


def hidden(keyspace: int, key: str) -> str:
    """What a shared session's key becomes if it holds an erased name. The session still answers to the old one.

    It does not depend on the secret key: a group chat that was no longer found would carry on as a private one.
    """
    return f"hidden:{key_id(keyspace, key).hex}"


def is_hidden(key: str) -> bool:
    return bool(HIDDEN.fullmatch(key))
