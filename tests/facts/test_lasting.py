"""What was said both as lasting and as temporary lasts, in either order and whichever way it arrives."""

import json

import pytest

from tests.transfer.samples import memory, take_in

OSLO, END = "I work from Oslo.", "2090-01-01T00:00:00Z"
either_order = pytest.mark.parametrize("order", [1, -1], ids=["lasting first", "temporary first"])


def kind_and_end(caller):
    [fact] = caller.get("facts")["results"]
    return fact["kind"], fact["valid_until"]


@either_order
@pytest.mark.parametrize(("lasting", "temporary"), [(None, "temporary"), ("identity", "temporary"), ("fact", None)])
def test_a_remembered_repeat(alice, order, lasting, temporary):
    for said in [{"kind": lasting}, {"kind": temporary, "valid_until": END}][::order]:
        alice.tool("memory_remember", content=OSLO, **said)
    assert kind_and_end(alice) == (lasting or "fact", None)


def test_a_backdated_repeat_outlasts_a_temporary_fact_but_not_an_end_that_was_stated(alice, bob):
    for caller, kind, end in ((alice, "temporary", None), (bob, "fact", END)):
        caller.remember(OSLO, kind=kind, valid_until=END)
        caller.tool("memory_remember", content=OSLO, valid_from="2020-01-01")
        assert kind_and_end(caller) == ("fact", end)


@either_order
@pytest.mark.parametrize("kind", ["fact", "preference", "convention"])
def test_an_end_does_not_hold_whatever_kind_comes_with_it(alice, order, kind):
    for end in [None, END][::order]:
        alice.tool("memory_remember", content=OSLO, kind=kind, valid_until=end)
    assert kind_and_end(alice) == (kind, None)


@pytest.mark.parametrize("kind", ["fact", "temporary"])
def test_a_repeat_can_move_an_end(alice, kind):
    alice.remember(OSLO, kind=kind, valid_until="2080-01-01")
    alice.tool("memory_remember", content=OSLO, kind=kind, valid_until=END)
    assert kind_and_end(alice) == (kind, END)


def test_a_temporary_repeat_of_a_lasting_fact_retires_no_other(alice):
    alice.remember(OSLO)
    home = alice.remember("I work from home.")
    assert alice.tool("memory_remember", content=OSLO, valid_until=END, supersedes=[home])["superseded"] == []


@either_order
@pytest.mark.parametrize("one_file", [True, False])
def test_an_imported_repeat(alice, order, one_file):
    records = [memory("a", OSLO), memory("b", OSLO, expiration_date=END)][::order]
    for part in [records] if one_file else [records[:1], records[1:]]:
        take_in(alice, "mem0.json", json.dumps(part))
    assert kind_and_end(alice) == ("fact", None)


def test_an_import_outlasts_a_temporary_fact_and_importing_again_undoes_no_edit(alice):
    pk = alice.remember(OSLO, kind="temporary", valid_until=END)
    take_in(alice, "MEMORY.md", f"- {OSLO}\n")
    assert kind_and_end(alice) == ("fact", None)
    alice.patch(f"facts/{pk}", valid_until=END)
    take_in(alice, "MEMORY.md", f"- {OSLO}\n")
    assert kind_and_end(alice) == ("fact", END)
