"""`/mcp`. Django's middleware never sees these requests, so the host and the token are checked here."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from importlib import import_module
from typing import Any, TypeVar

from django.conf import settings
from django.db import close_old_connections
from django.http.request import split_domain_port, validate_host
from django.utils.datastructures import CaseInsensitiveMapping

from memoryhub.accounts.actor import Actor
from memoryhub.api import formats, problems
from memoryhub.api.body_limit import Event, Receive, Send
from memoryhub.api.doors import SESSION_HEADER, caller, calling_from
from memoryhub.errors import Forbidden, Invalid
from memoryhub.runtime import metrics
from memoryhub.text.cleaning import clean_json, mend_escapes
from memoryhub.tools.registry import Tool

log = logging.getLogger(__name__)
Application = Callable[[Event, Receive, Send], Awaitable[None]]
Result = TypeVar("Result")


class Visit:
    """One request that has been let in."""

    def __init__(self, actor: Actor, session: str | None, threads: Executor) -> None:
        self.actor, self.session, self.threads = actor, session, threads

    async def call(self, tool: Tool, arguments: dict[str, Any]) -> bytes:
        def work() -> bytes:
            self.actor.require(tool.scope)  # before the session is opened
            return formats.dumps(tool.call(calling_from(self.actor, self.session), clean_json(arguments)))

        return await with_database(self.threads, work)


class McpDoor:
    """Answers `/mcp`, on Django's own threads, and passes every other path on."""

    def __init__(self, others: Callable[..., Awaitable[None]], threads: Executor) -> None:
        self.others, self.threads = others, threads
        self.server: asyncio.Task[Application] | None = None

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] not in ("/mcp", "/mcp/"):
            return await self.others(scope, receive, send)
        started = time.perf_counter()

        async def mending() -> Event:
            event = await receive()  # BodyLimit gives the body in one piece.
            if b"\\u" not in event.get("body", b""):
                return event
            return {**event, "body": await asyncio.to_thread(mend_escapes, event["body"])}

        async def counting(event: Event) -> None:
            if event["type"] == "http.response.start":
                metrics.count("mcp", scope["method"], event["status"], started)
            await send(event)

        return await self.answer(scope, mending, counting)

    async def answer(self, scope: Event, receive: Receive, send: Send) -> None:
        headers = CaseInsensitiveMapping({key.decode(): value.decode("latin-1") for key, value in scope["headers"]})
        try:
            check_site(headers.get("Host", ""), headers.get("Origin"))
            actor = await with_database(self.threads, lambda: caller(headers))
            formats.check_values(scope["body"])
        except Exception as error:
            return await refuse(send, problem_for(error))
        self.server = self.server or asyncio.create_task(start_server())
        server = await asyncio.shield(self.server)
        return await server({**scope, "visit": Visit(actor, headers.get(SESSION_HEADER), self.threads)}, receive, send)


async def start_server() -> Application:
    """The SDK is slow to import, so a web process loads it on the first call."""
    module = await asyncio.to_thread(import_module, "memoryhub.tools.mcp_server")
    application: Application = await module.start()
    return application


def check_site(host: str, origin: str | None) -> None:
    def is_ours(address: str) -> bool:
        return validate_host(split_domain_port(address)[0], settings.ALLOWED_HOSTS)

    if not is_ours(host):
        raise Invalid("This is not the host name in MEMORYHUB_PUBLIC_URL.", "Host")
    if origin is not None and not is_ours(origin.partition("://")[2]):
        raise Forbidden("A page of another site may not call this server.", "Origin")


async def with_database(threads: Executor, work: Callable[[], Result]) -> Result:
    def run() -> Result:
        close_old_connections()  # as Django does for a request, so that a restarted database is found again
        return work()

    return await asyncio.get_running_loop().run_in_executor(threads, run)


def problem_for(error: Exception) -> dict[str, Any]:
    if document := problems.describe(error):
        return document
    log.error("An MCP request failed", exc_info=error)
    return problems.document(500, "MemoryHub failed. The server's log says where.")


async def refuse(send: Send, document: dict[str, Any]) -> None:
    response = problems.respond(document)
    headers = [(name.lower().encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})
