"""The tool registry as an MCP server. It keeps nothing between requests, so any web process can answer any of them."""

import asyncio
from importlib.metadata import version
from typing import Any

import mcp_types as types
import orjson
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from core import limits
from core.api.body_limit import Application
from core.tools import schemas
from core.tools.registry import tools
from memoryhub.gateway.mcp_calls import Caller, problem_for
from memoryhub.recall.guidance import GUIDANCE

Context = ServerRequestContext[Any, Any]
running: set[asyncio.Task[None]] = set()  # The event loop holds a task only weakly.


def caller_of(context: Context) -> Caller:
    assert context.request
    caller: Caller = context.request.scope["caller"]
    return caller


async def list_tools(context: Context, params: Any) -> types.ListToolsResult:
    try:
        offered = await caller_of(context).tools()
    except Exception as error:
        raise MCPError(types.INVALID_REQUEST, problem_for(error)["detail"]) from None
    return types.ListToolsResult(tools=[types.Tool.model_validate(schemas.for_mcp(tool)) for tool in offered])


async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
    """A refusal is a result, not a protocol error, so that the model reads how to mend the call."""
    if params.name not in tools:
        raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are: {', '.join(sorted(tools))}.")
    try:
        reply = await caller_of(context).call(tools[params.name], params.arguments or {})
    except Exception as error:
        return types.CallToolResult(content=[types.TextContent(text=problem_for(error)["detail"])], is_error=True)
    text = types.TextContent(text=reply.decode())
    return types.CallToolResult(content=[text], structured_content=orjson.loads(reply))


async def start() -> Application:
    """Serves until the event loop ends."""
    server: Server[Any] = Server(
        "memoryhub",
        version=version("memoryhub"),
        instructions=GUIDANCE,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        # Without this, the SDK lists every tool on each call.
        get_tool_input_schema=lambda name: schemas.parameters(tools[name]) if name in tools else None,
    )
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=limits.BODY_BYTES
    )
    ready = asyncio.Event()

    async def run() -> None:
        async with manager.run():
            ready.set()
            await asyncio.Future()

    running.add(asyncio.create_task(run()))
    await ready.wait()
    return manager.handle_request
