"""`/mcp`. Django's middleware never sees these requests, so the host and the token are checked here."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from typing import Any

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from django.utils.datastructures import CaseInsensitiveMapping

from core.accounts.authentication import authenticate
from core.api import formats, problems
from core.api.body_limit import Application, Event, Receive, Send
from core.errors import Forbidden, Invalid
from memoryhub.client.text import mend_escapes
from memoryhub.gateway.mcp_calls import Caller, problem_for, with_database
from sessions_app.authentication import SESSION_HEADER

PATHS = ("/mcp", "/mcp/")


class McpApp:
    """Answers `/mcp`, on Django's own threads."""

    def __init__(self, threads: Executor) -> None:
        self.threads = threads
        self.server: asyncio.Task[Application] | None = None

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        async def mending() -> Event:
            event = await receive()  # BodyLimit gives the body in one piece.
            if b"\\u" not in event.get("body", b""):
                return event
            return {**event, "body": await asyncio.to_thread(mend_escapes, event["body"])}

        return await self.answer(scope, mending, send)

    async def answer(self, scope: Event, receive: Receive, send: Send) -> None:
        headers = CaseInsensitiveMapping({key.decode(): value.decode("latin-1") for key, value in scope["headers"]})
        try:
            check_site(headers.get("Host", ""), headers.get("Origin"))
            actor = await with_database(self.threads, lambda: authenticate(headers))
            formats.check_values(scope["body"])
        except Exception as error:
            return await refuse(send, problem_for(error))
        self.server = self.server or asyncio.create_task(start_server())
        server = await asyncio.shield(self.server)
        return await server(
            {**scope, "caller": Caller(actor, headers.get(SESSION_HEADER), self.threads)}, receive, send
        )


async def start_server() -> Application:
    """The SDK is slow to import, so a web process loads it on the first call, and off the event loop."""

    def load() -> Callable[[], Awaitable[Application]]:
        from memoryhub.gateway.mcp_server import start

        return start

    return await (await asyncio.to_thread(load))()


def check_site(host: str, origin: str | None) -> None:
    def is_ours(address: str) -> bool:
        return validate_host(split_domain_port(address)[0], settings.ALLOWED_HOSTS)

    if not is_ours(host):
        raise Invalid("This is not the host name in MEMORYHUB_PUBLIC_URL.", "Host")
    if origin is not None and not is_ours(origin.partition("://")[2]):
        raise Forbidden("A page of another site may not call this server.", "Origin")


async def refuse(send: Send, document: dict[str, Any]) -> None:
    response = problems.respond(document)
    headers = [(name.lower().encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})
