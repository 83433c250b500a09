"""The web server's address: its options, and the socket that holds it."""

import argparse
import errno
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from core.errors import StartError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default=default_host(), help="address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=port, default=8000, help="port to listen on, 0 for any (default: %(default)s)")


def default_host() -> str:
    return os.environ.get("MEMORYHUB_HOST") or "127.0.0.1"


def port(text: str) -> int:
    if not 0 <= int(text) <= 65535:
        raise ValueError(text)
    return int(text)


def bind(host: str, port: int) -> socket.socket:
    """Claim the address. Connections to it are refused until `listen`."""
    with _explained(host, port):
        listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    return listener


def listen(listener: socket.socket) -> None:
    with _explained(*listener.getsockname()[:2]):
        listener.listen(2048)


def local_address(listener: socket.socket) -> tuple[str, int]:
    """Where this machine reaches the socket."""
    host, port = listener.getsockname()[:2]
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StartError(f"Port {port} is in use: stop what is using it, or choose another with --port.") from None
        raise StartError(f"Cannot listen on {host} port {port} ({error.strerror}): change --host or --port.") from None
