"""Caps request bodies in front of every interface, before any of them reads one into memory."""

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

import orjson

from core import limits
from core.api import problems

Event = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
Application = Callable[[Event, Receive, Send], Awaitable[None]]


class BodyLimit:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self.application = application

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.application(scope, receive, send)
        if int(dict(scope["headers"]).get(b"content-length", 0)) > limits.BODY_BYTES:
            return await refuse(send)

        # Reading it all here also keeps a slow client from holding a thread, and gives a chunked body its length.
        body = bytearray()
        while True:
            event = await receive()
            if event["type"] == "http.disconnect":
                return None
            body += event.get("body", b"")
            if len(body) > limits.BODY_BYTES:
                return await refuse(send)
            if not event.get("more_body"):
                break
        headers = [pair for pair in scope["headers"] if pair[0] not in (b"content-length", b"transfer-encoding")]
        scope["headers"] = [*headers, (b"content-length", b"%d" % len(body))]
        scope["body"] = bytes(body)
        unread: list[Event] = [{"type": "http.request", "body": scope["body"]}]

        async def replay() -> Event:
            return unread.pop() if unread else await receive()

        return await self.application(scope, replay, send)


async def refuse(send: Send) -> None:
    detail = f"A request body may be {limits.BODY_BYTES >> 20} MB at most. Send it in parts."
    headers = [(b"content-type", problems.CONTENT_TYPE.encode())]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": orjson.dumps(problems.document(413, detail, "body"))})
