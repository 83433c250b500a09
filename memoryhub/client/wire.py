"""One HTTP request over a bare socket. Importing even `http.client` would take a fifth of a hook's time."""

import json
import socket
from typing import Any

from memoryhub.client.connection import Connection
from memoryhub.client.errors import Unavailable, reply_of

TIMEOUT = 30  # seconds; a hook's own deadline is far shorter


def call(connection: Connection, method: str, path: str, data: Any = None, **fixed: str | None) -> dict[str, Any]:
    scheme, authority, host, port, prefix = connection.address()
    body = b"" if data is None else json.dumps(data).encode()
    head = [
        f"{method} {prefix}/api/v1/{path} HTTP/1.1".encode(),
        f"Host: {authority}".encode(),
        b"Connection: close\r\nUser-Agent: memoryhub-hook\r\nAccept-Encoding: identity",
        b"Content-Type: application/json\r\nContent-Length: %d" % len(body),
        *(name.encode() + b": " + value for name, value in connection.headers(**fixed).items()),
    ]
    try:
        with opened(host, port, scheme == "https") as line:
            line.sendall(b"\r\n".join([*head, b"", body]))
            status, answer = parsed(b"".join(iter(lambda: line.recv(65536), b"")))
    except OSError as error:
        raise Unavailable(f"{connection.url} does not answer ({error.strerror or error}).") from None
    except ValueError:
        raise Unavailable(f"{connection.url} gave no whole answer.") from None
    return reply_of(connection.url, status, answer)


def opened(host: str, port: int, secure: bool) -> socket.socket:
    # As bytes, the name does not make Python load the IDNA codec.
    line = socket.create_connection((host.encode(), port), TIMEOUT)  # type: ignore[arg-type]
    if not secure:
        return line
    import ssl

    with line:
        return ssl.create_default_context().wrap_socket(line, server_hostname=host)


def parsed(response: bytes) -> tuple[int, bytes]:
    head, body = response.split(b"\r\n\r\n", 1)
    status = int(head[9:12])
    if b"\r\ntransfer-encoding:chunked" not in head.lower().replace(b" ", b""):
        return status, body
    chunks, start = [], 0
    while size := int(body[start : (end := body.index(b"\r\n", start))].partition(b";")[0], 16):
        chunks.append(body[end + 2 : end + 2 + size])
        start = end + size + 4
    return status, b"".join(chunks)
