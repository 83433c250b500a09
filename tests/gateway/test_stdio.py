import asyncio
import json
import shlex
import subprocess
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.client.agents import MEMORYHUB, ClaudeCode, environment, repository
from tests.gateway.test_http import remember_search_and_forget, remembering


def started(env, folder, mode="auto"):
    command = StdioServerParameters(command=sys.executable, args=["-m", "memoryhub", "mcp"], env=env, cwd=folder)
    return Client(command, mode=mode)


def test_it_knows_its_project(account, tmp_path):
    env = environment(tmp_path, account.url, account.token)
    shop, blog = (repository(tmp_path / name, f"git@example.com:acme/{name}.git") for name in ("shop", "blog"))

    async def use():
        async with started(env, shop, "legacy") as client:
            assert "memory_remember" in client.instructions
            await remember_search_and_forget(client)
            await client.call_tool("memory_remember", {"content": "Deploys use the zeppelin pipeline"})
        async with started(env, blog) as client:
            assert (await client.call_tool("memory_search", {"query": "deploys"})).structured_content["facts"] == []

    asyncio.run(use())
    assert "zeppelin" in ClaudeCode(env, shop).prompt("Which pipeline do deploys use?")
    assert ClaudeCode(env, blog).prompt("Which pipeline do deploys use?") == ""


def test_it_joins_the_session_of_its_agents_hooks_so_that_forgetting_reaches_the_source(account, tmp_path):
    agent = ClaudeCode(environment(tmp_path, account.url, account.token), tmp_path)
    agent.command = ["sh", "-c", shlex.join(agent.command)]

    async def use():
        async with started(agent.env, tmp_path) as client:
            agent.prompt("Remember that she keeps bees")
            await remember_search_and_forget(client)
            assert not (await client.call_tool("session_scratchpad", {"key": "plan", "value": "Test"})).is_error

    asyncio.run(use())
    agent.reply("Gone.")
    assert "bees" not in str(account.messages(agent.session))


def test_an_agent_that_starts_before_the_server_still_gets_its_tools(account, node, tmp_path):
    env = environment(tmp_path, node.url, account.token)

    async def use():
        async with started(env, tmp_path) as client:
            with pytest.raises(MCPError, match="does not answer"):
                await client.list_tools()
        async with started(env | {"MEMORYHUB_URL": account.url}, tmp_path) as client:
            tools = (await client.list_tools()).tools
        async with started(env, tmp_path) as client:
            assert (await client.list_tools()).tools == tools
            result = await client.call_tool("memory_search", {"query": "bees"})
            assert result.is_error and "does not answer" in result.content[0].text
            node.start()
            await remember_search_and_forget(client)

    asyncio.run(use())


def test_half_an_emoji_is_mended(account, tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    opening = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    env, pipe = environment(tmp_path, account.url, account.token), subprocess.PIPE
    with subprocess.Popen([*MEMORYHUB, "mcp", "--project="], env=env, stdin=pipe, stdout=pipe, text=True) as process:
        for line in (opening, remembering("Keeps bees \ud83d")):
            print(line, file=process.stdin, flush=True)
            assert "result" in json.loads(process.stdout.readline())
    assert process.returncode == 0
    assert [fact["content"] for fact in account.hub.search("bees")] == ["Keeps bees \ufffd"]
