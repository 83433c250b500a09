"""Each limit, through REST and MCP, with the web process under a memory cap."""

import json

import psutil
import pytest

from core import limits
from tests.faults.storm import victims

pytestmark = pytest.mark.fault

HEADROOM = 300 * 1024**2
MESSAGE = {"role": "user", "content": "a"}
TOO_LONG = "a" * (limits.MESSAGE_BYTES + 1)
SWELLING = {
    "deep": b"[" * 15_000_000,
    "lists": b"[" + b"[]," * 5_000_000 + b"[]]",
    "strings": b"[" + b'"ab",' * 3_000_000 + b"1]",
    "unclosed": b'["' + b'\\",' * 5_000_000,
}
MCP = {"Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def api(server):
    with server.client(server.token) as api:
        api.headers["Content-Type"] = "application/json"
        api.post("/api/v1/tools/memory_remember", json={"content": "I keep bees."}).raise_for_status()
        api.post("/mcp", json=over_mcp("memory_search", query="bees"), headers=MCP).raise_for_status()
        [web] = victims(server, "web")
        cap = web.memory_info().data + HEADROOM
        web.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        yield api
        assert web.is_running()
        assert len(api.get("/api/v1/facts").json()["results"]) == 1
        assert api.get("/api/v1/sessions").json()["results"] == []


def over_mcp(name, **arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    "path, body, named",
    [
        ("tools/memory_remember", {"content": "a" * 4001}, "4,000"),
        ("tools/memory_search", {"query": TOO_LONG}, "1 MB"),
        ("tools/session_search", {"query": TOO_LONG}, "1 MB"),
        ("recall", {"query": TOO_LONG}, "1 MB"),
        ("sessions/s/messages", {"messages": [MESSAGE | {"content": TOO_LONG}]}, "1 MB"),
        ("sessions/s/messages", {"messages": [MESSAGE] * 1001}, "1,000"),
        ("sessions/s/messages", {"messages": [MESSAGE] * 100_000}, "1,000"),
        ("episodes", {"messages": [MESSAGE] * 1001}, "1,000"),
        ("sessions/s/messages", {"messages": [MESSAGE | {"extra": nested(33)}]}, "32"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_rest_names_the_limit(api, path, body, named):
    response = api.post(f"/api/v1/{path}", json=body)
    assert response.status_code == 400
    assert named in response.json()["detail"]


@pytest.mark.parametrize(
    "call, named",
    [
        (over_mcp("memory_remember", content="a" * 4001), "4,000"),
        (over_mcp("memory_search", query=TOO_LONG), "1 MB"),
        (over_mcp("memory_remember", content="a", tags=nested(33)), "32"),
    ],
    ids=["fact", "query", "nesting"],
)
def test_mcp_names_the_limit(api, call, named):
    assert named in api.post("/mcp", json=call, headers=MCP).text


@pytest.mark.parametrize("path", ["/api/v1/tools/memory_remember", "/mcp"])
@pytest.mark.parametrize("body", SWELLING.values(), ids=SWELLING)
def test_json_that_would_swell_in_memory_is_refused(api, path, body):
    assert api.post(path, content=body, headers=MCP).status_code in (400, 413)


@pytest.mark.parametrize("path", ["/api/v1/sessions/s/messages", "/mcp", "/login"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused_by_every_interface(api, path, chunked):
    chunks = [bytes(1024**2)] * 17
    response = api.post(path, content=iter(chunks) if chunked else b"".join(chunks))
    assert (response.status_code, "16 MB" in response.text) == (413, True)
