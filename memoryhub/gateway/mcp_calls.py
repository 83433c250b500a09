"""The part of an MCP request that runs on Django's threads."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, TypeVar

from django.db import close_old_connections

from core.accounts.actor import Actor
from core.api import formats, problems
from core.text.cleaning import clean_json
from core.tools.registry import Tool, offered_to
from memoryhub.gateway.calls import call_tool
from sessions_app.access import calling_from, inside_if_open

log = logging.getLogger(__name__)
Result = TypeVar("Result")


class Caller:
    """One request that has been let in."""

    def __init__(self, actor: Actor, session: str | None, threads: Executor) -> None:
        self.actor, self.session, self.threads = actor, session, threads

    async def tools(self) -> list[Tool]:
        return await with_database(self.threads, lambda: offered_to(inside_if_open(self.actor, self.session)))

    async def call(self, tool: Tool, arguments: dict[str, Any]) -> bytes:
        def work() -> bytes:
            self.actor.require(tool.scope)  # before the session is opened
            return formats.dumps(call_tool(calling_from(self.actor, self.session), tool, clean_json(arguments)))

        return await with_database(self.threads, work)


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
