"""The Python client, and the commands that run beside an agent. Nothing here imports Django."""

from typing import TYPE_CHECKING, Any

from memoryhub.client.errors import MemoryHubError, Refused, Unavailable

if TYPE_CHECKING:
    from memoryhub.client.hub import MemoryHub

__all__ = ["MemoryHub", "MemoryHubError", "Refused", "Unavailable"]


def __getattr__(name: str) -> Any:
    """A hook imports this package on every prompt, and has no time to load the HTTP library."""
    if name != "MemoryHub":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from memoryhub.client.hub import MemoryHub

    return MemoryHub
