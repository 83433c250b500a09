"""The official client against a real `serve`."""

import asyncio
import json
from contextlib import asynccontextmanager
from itertools import cycle

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from memoryhub.ops.postgres import PrivateServer
from tests.database import connect

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@asynccontextmanager
async def connected(url, token, mode="auto", transport=None, **fixed):
    headers = {"Authorization": f"Bearer {token}"} | {f"Memoryhub-{name}": value for name, value in fixed.items()}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, transport=transport, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def calling(url, token, **options):
    """Makes each call on a new connection. It returns the reply, or the text of a refusal."""

    async def call(name, arguments):
        async with connected(url, token, **options) as client:
            result = await client.call_tool(name, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    return lambda name, **arguments: asyncio.run(call(name, arguments))


async def remember_search_and_forget(client):
    [fact] = (await client.call_tool("memory_remember", {"content": "Keeps bees"})).structured_content["created"]
    found = await client.call_tool("memory_search", {"query": "bees"})
    assert [one["content"] for one in json.loads(found.content[0].text)["facts"]] == ["Keeps bees"]
    assert (await client.call_tool("memory_forget", {"fact_ids": [fact]})).structured_content["forgotten"] == [fact]
    assert (await client.call_tool("memory_search", {"query": "bees"})).structured_content["facts"] == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_it_remembers_searches_and_forgets_across_two_web_processes(account, node, mode):
    ports = cycle([httpx2.URL(account.url).port, node.start().port])

    class InTurn(httpx2.AsyncHTTPTransport):
        async def handle_async_request(self, request):
            request.url = request.url.copy_with(port=next(ports))
            return await super().handle_async_request(request)

    async def use():
        async with connected(account.url, account.token, mode, InTurn()) as client:
            assert "memory_remember" in client.instructions
            await remember_search_and_forget(client)
            with pytest.raises(MCPError, match="no such tool"):
                await client.call_tool("nope", {})

    asyncio.run(use())


def test_a_wrong_token_is_refused(server):
    with pytest.raises(ExceptionGroup) as raised:
        calling(server.url, "mh_wrong")("memory_search", query="bees")
    assert raised.group_contains(MCPError)
    for token in ("mh_wrong", None):
        with server.client(token) as client:
            response = client.post("/mcp", json=LIST, headers=ACCEPT)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert response.json()["field"] == "Authorization"


def test_tools_carry_hints_and_follow_the_scopes(account):
    async def hints(token):
        async with connected(account.url, token) as client:
            tools = (await client.list_tools()).tools
        return {tool.name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint) for tool in tools}

    reading = dict.fromkeys(["memory_read", "memory_search", "session_search"], (True, False))
    writing = {"memory_remember": (False, False), "session_scratchpad": (False, False), "memory_forget": (False, True)}
    assert asyncio.run(hints(account.token)) == reading | writing
    assert asyncio.run(hints(account.read_token)) == reading
    assert "`write` scope" in calling(account.url, account.read_token)("memory_remember", content="Keeps bees")


def test_the_limits_are_those_of_the_api(server, account):
    call, deep = calling(account.url, account.token), []
    for _ in range(40):
        deep = [deep]
    assert "4,000 characters" in call("memory_remember", content="x" * 4001)
    assert "1 MB" in call("memory_search", query="x" * 5 * 2**20)
    assert "32 deep" in call("memory_search", query=deep)
    assert "not shown" in call("memory_forget", fact_ids=["0d3c6f1e-5a52-4c0b-9a0e-6f7d1b2c8e41"])
    assert call("memory_remember", content="Keeps\x00 bees")["created"]
    with server.client(account.token) as client:
        for headers, status in [
            ({}, 200),
            ({"Host": "elsewhere.example"}, 400),
            ({"Origin": "https://elsewhere.example"}, 403),
            ({"Memoryhub-Project": "x" * 501}, 400),
            ({"Memoryhub-Person": "someone"}, 403),
        ]:
            assert client.post("/mcp", json=LIST, headers=ACCEPT | headers).status_code == status
        assert client.post("/mcp", content=b" " * 17 * 2**20).status_code == 413


def test_a_private_fact_stays_out_of_a_group_chat(server, account):
    with server.client(account.service_token) as client:
        client.post("/api/v1/circles", json={"name": "team", "members": ["ann"]}).raise_for_status()
        room = {"key": "room", "circle": "team"}
        client.post("/api/v1/sessions", json=room, headers={"Memoryhub-Person": "ann"}).raise_for_status()
    alone = calling(account.url, account.service_token, Person="ann")
    alone("memory_remember", content="Keeps bees")
    assert alone("memory_search", query="bees")["facts"]
    in_room = calling(account.url, account.service_token, Person="ann", Session="room")
    assert in_room("memory_search", query="bees", session="private")["facts"] == []
    assert calling(account.url, account.service_token, Person="ben")("memory_search", query="bees")["facts"] == []


def test_no_argument_leads_out_of_the_project(account):
    shop, blog = (calling(account.url, account.token, Project=name) for name in ("shop", "blog"))
    [fact] = shop("memory_remember", content="Deploys use the zeppelin pipeline", project="")["created"]
    shop("memory_remember", content="Prefers small deploys", kind="preference")
    account.hub.within(session="chat", project="shop").append({"role": "user", "content": "Deploys are slow"})
    assert len(shop("memory_search", query="deploys")["facts"]) == 2
    assert shop("session_search", query="deploys")["hits"]
    [found] = blog("memory_search", query="deploys", project="shop", session="chat")["facts"]
    assert found["kind"] == "preference"
    assert blog("session_search", query="deploys", project="shop")["hits"] == []
    assert "no such session" in blog("session_search", session="chat")
    assert blog("memory_read", fact_ids=[fact]).startswith("fact_ids:")


def test_many_calls_share_a_few_connections_and_outlive_them(server, account):
    async def crowd():
        async with connected(account.url, account.token) as client:
            results = await asyncio.gather(*(client.call_tool("memory_search", {"query": "bees"}) for _ in range(60)))
        assert not any(result.is_error for result in results)

    ours = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    with connect(PrivateServer(server.home)) as database:
        [before] = database.execute(f"SELECT count(*) {ours}").fetchone()
        asyncio.run(crowd())
        assert database.execute(f"SELECT count(*) {ours}").fetchone()[0] <= before + 2 * 14  # in each web process
        database.execute(f"SELECT pg_terminate_backend(pid) {ours}")
    asyncio.run(crowd())


def remembering(content):
    params = {"name": "memory_remember", "arguments": {"content": content}}
    return json.dumps({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params})


def test_half_an_emoji_is_mended_and_the_request_is_counted(server, account):
    with server.client(account.token) as client:
        headers = ACCEPT | {"Content-Type": "application/json"}
        client.post("/mcp", content=remembering("Bees \ud83d, 🐝, \\ud83d, \udc1d"), headers=headers).raise_for_status()
    assert [fact["content"] for fact in account.hub.search("bees")] == ["Bees \ufffd, 🐝, \\ud83d, \ufffd"]
    with server.client("scraper") as client:
        assert 'request_seconds_count{method="POST",route="mcp",status="200"}' in client.get("/metrics").text
