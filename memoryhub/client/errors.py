import json
from typing import Any


class MemoryHubError(Exception):
    pass


class Unavailable(MemoryHubError):
    """No usable answer came. A write may or may not have been stored."""


class Refused(MemoryHubError):
    """The server said no. `field` names what was wrong, if one thing was, and the message says how to mend it."""

    def __init__(self, detail: str, status: int = 400, field: str = "") -> None:
        super().__init__(detail)
        self.status, self.field = status, field


def reply_of(url: str, status: int, body: bytes) -> dict[str, Any]:
    """The JSON of a good answer. Any other is raised."""
    try:
        reply = json.loads(body) if status != 204 else {}
    except ValueError:
        reply = None
    if not isinstance(reply, dict) or 300 <= status < 400:
        raise Unavailable(f"{url} answered {status}, but not as MemoryHub does. Check the address.")
    if status >= 500:
        raise Unavailable(f"{url} answered {status}. {reply.get('detail', '')}".strip())
    if status >= 400:
        raise Refused(reply.get("detail") or f"{url} answered {status}.", status, reply.get("field", ""))
    return reply
