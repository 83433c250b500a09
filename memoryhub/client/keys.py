"""Reading and naming what an agent sends. A hook needs these before it has loaded anything else."""

import re
from _blake2 import blake2b  # the one in hashlib, without the time that it takes to load OpenSSL
from typing import Any


def string(record: dict[str, Any], name: str) -> str:
    return value if isinstance(value := record.get(name), str) else ""


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def session_key(session_id: str) -> str:
    """The agent's own id for the session, if it is fit to be a key."""
    return session_id if re.fullmatch(r"\w[\w.:@-]{0,199}", session_id, re.A) else digest(session_id)
