import json
import re

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import get_resolver

from core.accounts import tokens
from core.accounts.actor import Operator
from core.accounts.models import Scope, Token
from tests.cast import Caller

OPEN = {"schema", "docs"}


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, path)
        elif path.startswith("api/v1/") and (path := path.removeprefix("api/v1/")) not in OPEN:
            view = pattern.callback.view_class
            yield from (
                (method.upper(), path) for method in ("get", "post", "put", "patch", "delete") if hasattr(view, method)
            )


def filled(path, **values):
    values = {"id": "00000000-0000-0000-0000-000000000000", "session": "chat", "seq": 1, "name": "backend"} | values
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda match: str(values[match[1]]), path)


def test_every_route_refuses_a_missing_or_revoked_token_and_a_missing_scope(alice):
    revoked = Caller(alice.person, tokens.issue(Operator(), alice.person))
    tokens.revoke(Operator(), Token.objects.get(digest=tokens.digest(revoked.token)))
    by_scope = [Caller(alice.person, tokens.issue(Operator(), alice.person, scopes=[scope])) for scope in Scope.values]
    assert len(list(routes())) > 40
    for method, path in routes():
        assert Client().generic(method, f"/api/v1/{filled(path)}").status_code == 401, path
        assert revoked.raw(method, filled(path)).status_code == 401, path
        refused = [
            b" scope" in (reply := one.raw(method, filled(path))).getvalue() and reply.status_code == 403
            for one in by_scope[:3]
        ]
        assert refused.count(False) <= 1, (method, path)


def test_no_route_gives_an_outsider_anything(alice, oscar):
    alice.post("sessions", key="chat", circle="backend", title="Zebra plans")
    alice.say("chat", "Zebra message.")
    fact = alice.remember("Zebra fact.", circles=["backend"])
    session, job = alice.get("sessions/chat")["id"], alice.get("jobs")["results"][0]["id"]
    forgetting = alice.delete(f"sessions/chat/messages/{alice.say('chat', 'Zebra secret.')['last_seq']}")["id"]
    bodies = {
        "messages": {"messages": [{"role": "user", "content": "Hello."}]},
        "share": {"circles": []},
        "status": {"status": "archived"},
        "scratchpad": {"values": {"a": 1}},
        "context": {"style": "openai"},
    }
    for method, path in routes():
        if "<" in path:
            pk = {"jobs": job, "forgotten": forgetting}.get(path.split("/")[0], fact)
            body = json.dumps(bodies.get(path.split("/")[-1], {}))
            response = oscar.raw(method, filled(path, id=pk, session=session), body)
            assert response.status_code in ((403, 404) if "name>" in path else (404,)), (method, path)
        elif method == "GET":
            assert b"Zebra" not in oscar.raw(method, path).getvalue(), path


def test_the_schema_is_valid_and_the_docs_load_nothing_from_elsewhere(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", str(tmp_path / "schema.yaml"))
    assert "/api/v1/tools/memory_search" in Client().get("/api/v1/schema").json()["paths"]
    page = Client().get("/api/v1/docs").content.decode()
    assert "swagger-ui" in page and "https://" not in page


@pytest.mark.parametrize("style", ["openai", "anthropic"])
def test_the_four_memory_tools_are_described_briefly(alice, style):
    tools = [tool.get("function", tool) for tool in alice.get("tools")[style]]
    tools = [tool for tool in tools if tool["name"].startswith("memory_")]
    assert len(tools) == 4
    assert all("Skip" in tool["description"] for tool in tools)
    assert len("".join(re.findall(r'"description": "(.*?)"', json.dumps(tools))).encode()) < 1500


def test_a_token_is_offered_only_the_tools_that_it_may_call(alice):
    reader = Caller(alice.person, tokens.issue(Operator(), alice.person, scopes=["read"]))
    assert [tool["name"] for tool in reader.get("tools")["anthropic"]] == [
        "memory_read",
        "memory_search",
        "session_search",
    ]
