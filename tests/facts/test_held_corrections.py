"""A correction that is held as a draft supersedes the old fact when it is approved, if the rule then allows it."""

import pytest

from tests.portal.conftest import Visitor

OLD, NEW = "Deploys are on Friday.", "Deploys are on Monday."


@pytest.fixture
def old(alice):
    return alice.remember(OLD, circles=["backend"])


def held(caller, *older, content=NEW, **arguments):
    return caller.remember(content, supersedes=older, draft=True, **{"circles": ["backend"]} | arguments)


def approve(caller, pk):
    return caller.post(f"facts/{pk}/status", status="active")


def test_review_names_the_old_facts_and_approving_retires_them(alice, bob, old):
    draft = held(bob, old, alice.remember("We ship weekly.", circles=["backend"]))
    assert len(alice.facts()) == 2
    page = Visitor(bob).reads("/review")
    assert f"replaces: {OLD}" in page and "replaces: We ship weekly." in page
    Visitor(bob).submits(f"/review/{draft}/approve")
    assert alice.facts() == [NEW]
    assert alice.get(f"facts/{draft}")["version"] == 2


def test_the_old_fact_may_be_named_in_a_second_call_and_the_draft_reworded(alice, old):
    draft = held(alice)
    reply = alice.tool("memory_remember", content=NEW, circles=["backend"], draft=True, supersedes=[old])
    assert "approves" in reply["not_superseded"][0]["reason"]
    approve(alice, alice.patch(f"facts/{draft}", content="Deploys are on Sunday.")["id"])
    assert alice.facts() == ["Deploys are on Sunday."]


@pytest.mark.parametrize("arguments", [{"circles": []}, {"valid_until": "2090-01-01"}])
def test_approving_does_not_get_round_a_refusal(alice, old, arguments):
    approve(alice, held(alice, old, **arguments))
    assert alice.facts() == [NEW, OLD]


@pytest.mark.parametrize("change", [{"project": "blog"}, {"kind": "preference"}])
def test_the_rule_is_asked_again_on_approval(alice, bob, old, change):
    draft = held(bob, old, project="shop")
    alice.patch(f"facts/{old}", **change)
    assert OLD not in Visitor(bob).reads("/review")
    approve(bob, draft)
    assert alice.facts() == [NEW, OLD]


def test_a_projects_correction_of_a_global_fact_becomes_global_on_approval(alice, old):
    assert approve(alice, held(alice, old, project="shop"))["project"] == ""
    assert alice.facts("project=blog") == [NEW]


def test_it_replaces_the_version_that_stands_by_then(alice, old):
    draft = held(alice, old)
    alice.patch(f"facts/{old}", content="Deploys are on Sunday.")
    approve(alice, draft)
    assert alice.facts() == [NEW]


def test_one_that_was_older_from_the_start_goes_into_history(alice, old):
    draft = held(alice, old, valid_from="2020-01-01")
    assert OLD not in Visitor(alice).reads("/review")
    approve(alice, draft)
    assert (alice.facts(), alice.facts("as_of=2021-01-01")) == ([OLD], [NEW])


def test_approving_again_leaves_an_undone_supersede_undone(alice, old):
    approve(alice, draft := held(alice, old))
    alice.post(f"facts/{old}/undo-supersede")
    alice.post(f"facts/{draft}/status", status="draft")
    approve(alice, draft)
    assert alice.facts() == [NEW, OLD]
