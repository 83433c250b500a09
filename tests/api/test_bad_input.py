import json

import pytest

from facts.models import Episode, Fact
from tests.scan import tables_holding


@pytest.mark.parametrize(
    ("tool", "arguments", "field"),
    [
        ("memory_remember", {}, "content"),
        ("memory_remember", {"content": "  "}, "content"),
        ("memory_remember", {"content": "\x00"}, "content"),
        ("memory_remember", {"content": ["a"]}, "content"),
        ("memory_remember", {"content": "x" * 4001}, "content"),
        ("memory_remember", {"content": "a", "kind": "rumour"}, "kind"),
        ("memory_remember", {"content": "a", "kind": ["fact"]}, "kind"),
        ("memory_remember", {"content": "a", "kind": "temporary"}, "valid_until"),
        ("memory_remember", {"content": "a", "valid_from": "2025-02-30"}, "valid_from"),
        ("memory_remember", {"content": "a", "valid_from": "0001-01-01T00:00+14:00"}, "valid_from"),
        ("memory_remember", {"content": "a", "valid_from": 5}, "valid_from"),
        ("memory_remember", {"content": "a", "valid_from": "2025-02-01", "valid_until": "2025-01-01"}, "valid_until"),
        ("memory_remember", {"content": "a", "tags": "one"}, "tags"),
        ("memory_remember", {"content": "a", "tags": ["ok", {}]}, "tags[1]"),
        ("memory_remember", {"content": "a", "circle": "backend"}, "circle"),
        ("memory_remember", {"content": "a", "supersedes": ["7"]}, "supersedes[0]"),
        ("memory_remember", {"content": "a", "session": "two words"}, "session"),
        ("memory_search", {"query": "a", "limit": 101}, "limit"),
        ("memory_search", {"query": "é" * 600_000}, "query"),
        ("memory_forget", {"fact_ids": []}, "fact_ids"),
        ("session_search", {"around": 3}, "session"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_problem_names_the_field_and_nothing_is_written(alice, tool, arguments, field):
    response = alice.raw("POST", f"tools/{tool}", json.dumps(arguments))
    assert (response.status_code, response["Content-Type"]) == (400, "application/problem+json")
    assert response.json()["field"] == field
    assert not Fact.objects.exists() and not Episode.objects.exists()


def test_a_refused_call_opens_no_session(alice):
    alice.tool("memory_remember", content="a", kind="temporary", session="new", expect=400)
    alice.post("sessions", key="new", circle="backend", expect=201)


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"null", b'"text"', b'{"content": "\xff"}', b'{"content": NaN}', b"[" * 33 + b"]" * 33, b"[" * 10**6],
    ids=lambda body: repr(body[:20]),
)
def test_a_malformed_body_is_a_400(alice, body):
    response = alice.raw("POST", "tools/memory_remember", body)
    assert (response.status_code, response.json()["field"]) == (400, "body")


def test_nul_and_broken_emoji_are_cleaned(alice):
    pk = alice.remember("invoice\x00 paid \ud83d", tags=["a\x00b"], project=None)
    fact = alice.get(f"facts/{pk}")
    assert (fact["content"], fact["tags"]) == ("invoice paid \ufffd", ["ab"])


@pytest.mark.parametrize(
    "path", ["facts?tag=%00", "circles/a%00b", "sessions/a%00b", "facts?limit=x", "facts?colour=red"]
)
def test_a_bad_address_is_a_400(alice, path):
    alice.get(path, expect=400)


def test_a_byte_order_mark_changes_nothing(alice):
    assert alice.raw("POST", "tools/memory_remember", '{"content": "café"}'.encode("utf-8-sig")).status_code == 200
    assert tables_holding("café") == ["facts_fact"]


def test_an_unknown_route_or_method_is_a_problem_document(alice):
    assert "trailing slash" in alice.get("facts/", expect=404)["detail"]
    assert alice.get("tools/memory_search", expect=405)["status"] == 405


def test_commas_and_brackets_inside_text_are_not_values(alice):
    table = {"role": "tool", "tool_call_id": "c", "content": '["a",' * 200_000}
    assert alice.say("chat", *[table] * 3)["accepted"] == 3
