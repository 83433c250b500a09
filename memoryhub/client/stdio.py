"""`memoryhub mcp`: an MCP server on standard input and output that forwards to MemoryHub, within one project."""

import argparse
import json
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from memoryhub.client import files, presence, projects
from memoryhub.client.errors import MemoryHubError
from memoryhub.client.hub import MemoryHub
from memoryhub.client.text import mend_escapes

OFFER_SECONDS = 4  # well inside the time that an agent gives an MCP server to start


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("memoryhub mcp", description="Serve MemoryHub's tools over MCP on stdio.")
    parser.add_argument("--project", help="the project's name, or '' for none (default: that of the current folder)")
    project = parser.parse_args(arguments).project
    project = projects.of_folder(Path.cwd()) if project is None else projects.named(project)
    try:
        with MemoryHub(project=project, retries=1) as hub:
            anyio.run(Forwarder(hub, project).serve)
    except MemoryHubError as error:
        sys.exit(str(error))


def offer() -> dict[str, Any]:
    """The tools and the guidance. An agent asks once, so if the server is away it is given the last that were seen."""
    kept = files.folder() / "tools.json"
    try:
        with MemoryHub(timeout=OFFER_SECONDS, retries=0) as hub:
            listed = hub.request("GET", "tools")
    except MemoryHubError as error:
        return files.load(kept) or {"trouble": str(error)}
    offered = {"tools": listed["mcp"], "guidance": listed["guidance"]}
    with suppress(OSError):
        files.save(kept, offered)
    return offered


async def lines_in() -> AsyncIterator[str]:
    async for line in anyio.wrap_file(sys.stdin.buffer):
        yield mend_escapes(line).decode(errors="replace")


class Forwarder:
    def __init__(self, hub: MemoryHub, project: str) -> None:
        self.hub, self.project = hub, project
        self.offered = offer()

    async def serve(self) -> None:
        server: Server[Any] = Server(
            "memoryhub",
            version=version("memoryhub"),
            instructions=self.offered.get("guidance"),
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
        )
        async with stdio_server(cast(Any, lines_in())) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def list_tools(self, context: Any, params: Any) -> types.ListToolsResult:
        if "trouble" in self.offered:
            self.offered = await anyio.to_thread.run_sync(offer)
        if "trouble" in self.offered:
            raise MCPError(types.INTERNAL_ERROR, self.offered["trouble"])
        return types.ListToolsResult(tools=list(map(types.Tool.model_validate, self.offered["tools"])))

    async def call_tool(self, context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        hub = self.hub.within(session=presence.current(self.project))
        try:
            reply = await anyio.to_thread.run_sync(hub.call, params.name, params.arguments or {})
        except MemoryHubError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        text = types.TextContent(text=json.dumps(reply, ensure_ascii=False, separators=(",", ":")))
        return types.CallToolResult(content=[text], structured_content=reply)
