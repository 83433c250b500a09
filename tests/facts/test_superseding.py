"""One rule says what may supersede what, whether an agent names the old fact or a chat model does."""

from datetime import timedelta

import pytest
from django.utils import timezone

NPM, PNPM = "Install packages with npm.", "Install packages with pnpm."


def in_project(caller, name):
    return caller.with_headers(**{"Memoryhub-Project": name})


def refused(caller, content, old, **arguments):
    reply = caller.tool("memory_remember", content=content, supersedes=[old], **arguments)
    [refusal] = reply["not_superseded"]
    assert (refusal["id"], reply["superseded"]) == (old, [])
    return refusal["reason"]


def soon():
    return (timezone.now() + timedelta(days=7)).isoformat()


@pytest.mark.parametrize(
    ("old_kind", "kind"), [("convention", "convention"), ("environment", None), ("fact", "experience")]
)
def test_a_projects_way_of_working_leaves_the_global_one_for_other_projects(alice, old_kind, kind):
    old = alice.remember(NPM, kind=old_kind)
    assert "other projects" in refused(in_project(alice, "a"), PNPM, old, kind=kind)
    assert (alice.facts("project=a"), alice.facts("project=b")) == ([PNPM, NPM], [NPM])


@pytest.mark.parametrize("stored_first", [False, True])
def test_any_other_kind_that_supersedes_a_global_fact_becomes_global(alice, stored_first):
    old = alice.remember("My desk is on floor 2.")
    if stored_first:  # as an agent does that finds the old fact in `related`
        alice.remember("My desk is on floor 5.", project="a")
    reply = alice.tool("memory_remember", content="My desk is on floor 5.", project="a", supersedes=[old])
    assert reply["superseded"] == [old]
    again = alice.tool("memory_remember", content="My desk is on floor 5.", project="a", supersedes=[old])
    assert again["created"] == []
    assert alice.facts("project=b") == alice.facts() == ["My desk is on floor 5."]


def test_one_project_does_not_supersede_anothers_fact(alice):
    old = alice.remember("The port is 80.", project="b")
    assert "another project" in refused(alice, "The port is 81.", old, project="a")
    assert alice.facts("project=b") == ["The port is 80."]


@pytest.mark.parametrize("project", ["a", ""])
def test_a_projects_fact_is_superseded_from_there_or_for_all(alice, project):
    old = alice.remember(NPM, kind="convention", project="a")
    alice.remember(PNPM, kind="convention", project=project, supersedes=[old])
    assert alice.facts("project=a") == [PNPM]


@pytest.mark.parametrize("kind", ["temporary", None])
def test_a_temporary_fact_leaves_a_lasting_one_to_hold_again(alice, kind):
    old = alice.remember("I live in Porto.", kind="identity")
    assert "temporary" in refused(alice, "I am staying in Rome.", old, kind=kind, valid_until=soon())
    assert "temporary" in refused(alice, "I am staying in Rome.", old), "sent again without its end"
    assert alice.facts() == ["I am staying in Rome.", "I live in Porto."]


def test_a_temporary_fact_supersedes_a_temporary_one(alice):
    old = alice.remember("I am staying in Rome.", kind="temporary", valid_until=soon())
    alice.remember("I am staying in Milan.", kind="temporary", valid_until=soon(), supersedes=[old])
    assert alice.facts() == ["I am staying in Milan."]


def test_what_describes_a_teammate_is_superseded_only_by_a_fact_about_them(alice, bob):
    shared = {"kind": "preference", "circles": ["backend"]}
    old = alice.remember("I prefer tabs.", **shared)
    assert "another person" in refused(bob, "I prefer spaces.", old, **shared)
    bob.remember("Alice now prefers spaces.", subject="alice", supersedes=[old], **shared)
    assert "I prefer tabs." not in alice.facts()


@pytest.mark.parametrize("first_kind", [None, "temporary"])
def test_a_plain_fact_with_an_end_can_end_a_lasting_one(alice, first_kind):
    old = alice.remember("I work at Acme.")
    said = {"content": "I work at Acme until Friday.", "valid_until": soon()}
    assert "`kind`" in refused(alice, old=old, kind=first_kind, **said)
    assert alice.tool("memory_remember", kind="fact", supersedes=[old], **said)["superseded"] == [old]
    assert alice.facts() == [said["content"]]


def test_a_plain_fact_corrects_a_global_setup_for_every_project(alice):
    old = alice.remember("My laptop runs Ubuntu.", kind="environment")
    in_project(alice, "a").remember("My laptop now runs Fedora.", kind="fact", supersedes=[old])
    assert alice.facts("project=b") == ["My laptop now runs Fedora."]


def test_a_projects_way_of_working_stays_in_it_whatever_else_it_names(alice):
    older = [alice.remember(NPM, kind="convention"), alice.remember("The lockfile is package-lock.json.")]
    for _ in range(2):
        reply = in_project(alice, "a").tool("memory_remember", content=PNPM, supersedes=older)
        assert len(reply["not_superseded"]) == 2
        assert alice.facts("project=b") == ["The lockfile is package-lock.json.", NPM]


def test_a_correction_that_became_global_is_judged_by_its_project_when_sent_again(alice):
    older = [alice.remember("The blog's port is 81.", project="b"), alice.remember("The default port is 80.")]
    for _ in range(2):
        alice.tool("memory_remember", content="The default port is 82.", project="a", supersedes=older)
        assert alice.facts("project=b") == ["The default port is 82.", "The blog's port is 81."]


def test_saying_a_correction_again_reinforces_it_though_it_became_global(alice):
    project = in_project(alice, "a")
    new = project.remember("My desk is on floor 5.", supersedes=[alice.remember("My desk is on floor 2.")])
    assert project.tool("memory_remember", content="My desk is on floor 5.")["reinforced"] == [new]
    project.remember("My desk is on floor 5.", valid_until=soon())
    assert alice.get(f"facts/{new}")["valid_until"] is None, "one project cannot end it for the others by repeating it"


def test_a_projects_statement_does_not_merge_into_a_global_fact_that_was_said_elsewhere(alice):
    bower = alice.remember("Install packages with bower.", kind="convention")
    everywhere = alice.remember(NPM, kind="convention", supersedes=[bower])
    project = in_project(alice, "a")
    project.remember(NPM, kind="convention")
    alice.remember("Install packages with bun.", kind="convention", supersedes=[everywhere])
    assert NPM in project.facts()


def test_a_late_correction_of_a_global_fact_does_not_go_into_history_behind_one_projects(alice):
    older = [
        alice.remember("My desk is on floor 2.", valid_from="2020-01-01T00:00:00Z"),
        alice.remember("My desk is on floor 7.", project="a"),
    ]
    late = {"content": "My desk is on floor 5.", "project": "a", "valid_from": "2021-01-01T00:00:00Z"}
    [refusal] = alice.tool("memory_remember", supersedes=older, **late)["not_superseded"]
    assert (refusal["id"], "said later" in refusal["reason"]) == (older[1], True)
    assert alice.facts("project=b") == [late["content"]]


def test_undoing_gives_a_correction_its_project_back(alice):
    older = [alice.remember("The port is 80."), alice.remember("The proxy is on port 80.")]
    project = in_project(alice, "a")
    new = project.remember("The shop is on port 81.", supersedes=older)
    project.remember("The shop is on port 82.", supersedes=[new])
    alice.post(f"facts/{older[0]}/undo-supersede")
    assert alice.facts("project=b") == ["The shop is on port 82.", "The port is 80."], "it still replaces the other"
    alice.post(f"facts/{older[1]}/undo-supersede")
    assert alice.facts("project=b") == ["The proxy is on port 80.", "The port is 80."]
    assert "The shop is on port 82." in project.facts()


@pytest.mark.parametrize("follows_a_global_version", [False, True])
def test_a_late_statement_becomes_global_only_to_fill_a_gap_in_history(alice, follows_a_global_version):
    first = [alice.remember("The port is 79.", valid_from="2020-01-01T00:00:00Z")] if follows_a_global_version else []
    current = alice.remember("The port is 80.", supersedes=first)
    alice.remember("The port is 8080.", project="a", valid_from="2021-01-01T00:00:00Z", supersedes=[current])
    then = {name: alice.search("port", project=name, as_of="2022-01-01T00:00:00Z") for name in "ab"}
    assert then == {"a": ["The port is 8080."], "b": ["The port is 8080."] * follows_a_global_version}
