"""A correction that is dated in the future leaves the old fact live until then. One dated today wins at once."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from facts.forgetting.erase import erase_what_is_due
from facts.models import Forgetting
from tests.cast import caller
from tests.portal.conftest import Visitor
from tests.transfer.samples import exported, take_in

PARIS, ROME, LYON = "I live in Paris.", "I live in Rome.", "I live in Lyon."
TEAM = {"kind": "identity", "circles": ["backend"]}


def day(ahead):
    return str(timezone.localdate() + timedelta(days=ahead))


def timeline(caller, *days):
    """What holds now, and then on each of these days. A plain search must agree with the first."""
    moments = [timezone.now().isoformat(), *map(day, days)]
    found = [caller.search("where do I live", as_of=moment) for moment in moments]
    assert caller.search("where do I live") == found[0]
    return [" ".join(sorted(content.split()[-1].rstrip(".") for content in contents)) for contents in found]


@pytest.fixture
def paris(alice):
    return alice.remember(PARIS, valid_from="2020-01-01", **TEAM)


@pytest.fixture
def rome(alice, paris):
    return alice.remember(ROME, valid_from=day(30), supersedes=[paris], **TEAM)


@pytest.fixture
def wait(monkeypatch):
    now = timezone.now
    return lambda days: monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=days))


def test_the_old_fact_holds_everywhere_until_the_date_and_the_new_one_from_then(alice, rome, wait):
    assert timeline(alice, 29, 30) == ["Paris", "Paris", "Rome"]
    recalled = alice.post("recall", query="Do I live in Rome?", session="chat")
    assert f"{PARIS} (until {day(29)})" in recalled["snapshot"] and ROME not in recalled["snapshot"]
    assert f"[not until {day(30)}, identity] {ROME}" in recalled["text"]
    assert PARIS in str(profile := alice.get("profile")) and ROME not in str(profile)
    wait(31)
    assert timeline(alice) == ["Rome"]
    snapshot = alice.post("recall", query="Hello", session="chat")["snapshot"]
    assert ROME in snapshot and PARIS not in snapshot


def test_a_snapshot_gives_the_convention_that_holds_and_dates_one_that_is_only_planned(alice):
    old = alice.remember("Use npm.", kind="convention")
    alice.remember("Use pnpm.", kind="convention", valid_from=day(9), supersedes=[old])
    alice.remember("Sign commits.", kind="convention", valid_from=day(9))
    snapshot = alice.post("recall", query="Hello")["snapshot"]
    assert "Use npm." in snapshot and "pnpm" not in snapshot and f"Sign commits. (from {day(9)})" in snapshot


def test_an_agent_finds_the_correction_and_can_forget_it_alone(alice, paris, rome):
    agent = alice.inside("later")
    reply = agent.tool("memory_search", query="Rome", limit=1)
    assert ([one["id"] for one in reply["facts"]], [one["id"] for one in reply["upcoming"]]) == ([paris], [rome])
    agent.tool("memory_forget", fact_ids=[rome])
    assert timeline(alice, 30) == ["Paris", "Paris"]
    alice.post(f"facts/{rome}/restore")
    assert timeline(alice, 30) == ["Paris", "Rome"]


def test_forgetting_the_old_fact_leaves_the_plan(alice, paris, rome):
    alice.delete(f"facts/{paris}")
    assert alice.search("where do I live") == [ROME]


@pytest.mark.parametrize(("kind", "first"), [("event", 0), ("event", 10), (None, 10)])
def test_an_event_or_a_plan_that_is_put_off_is_replaced_at_once(alice, kind, first):
    old = alice.remember("The offsite is soon.", kind=kind, valid_from=day(first))
    assert alice.search("offsite") == ["The offsite is soon."]
    alice.remember("The offsite is later.", kind=kind, valid_from=day(20), supersedes=[old])
    assert alice.search("offsite") == ["The offsite is later."]


@pytest.mark.parametrize(
    ("which", "change", "expected"),
    [
        ("paris", {"content": LYON}, ["Lyon", "Lyon", "Rome"]),
        ("paris", {"content": LYON, "valid_from": day(10)}, ["Paris", "Lyon", "Rome"]),
        ("paris", {"tags": ["home"]}, ["Paris", "Paris", "Rome"]),
        ("rome", {"content": LYON}, ["Paris", "Paris", "Lyon"]),
        ("rome", {"valid_from": day(10)}, ["Paris", "Rome", "Rome"]),
        ("rome", {"valid_from": day(0)}, ["Rome", "Rome", "Rome"]),
        ("rome", {"content": LYON, "valid_from": day(60)}, ["Paris", "Paris", "Paris"]),
    ],
)
def test_either_can_be_edited_meanwhile(alice, paris, rome, which, change, expected):
    alice.patch(f"facts/{ {'paris': paris, 'rome': rome}[which] }", **change)
    assert timeline(alice, 20, 40) == expected


@pytest.mark.parametrize(
    ("names", "content", "ahead", "expected"),
    [
        ("paris", LYON, None, ["Lyon", "Lyon", "Rome"]),
        ("paris", LYON, 10, ["Paris", "Lyon", "Lyon"]),
        ("paris", LYON, 50, ["Paris", "Paris", "Paris"]),
        ("rome", LYON, 10, ["Paris", "Lyon", "Lyon"]),
        ("rome", LYON, 30, ["Paris", "Paris", "Lyon"]),
        ("rome", ROME, 50, ["Paris", "Paris", "Paris"]),
        ("rome", LYON, None, ["Lyon", "Lyon", "Lyon"]),
        ("paris rome", LYON, None, ["Lyon", "Lyon", "Lyon"]),
        ("rome", PARIS, None, ["Paris", "Paris", "Paris"]),
        ("paris", ROME, 30, ["Paris", "Paris", "Rome"]),
        ("rome", ROME, 10, ["Paris", "Rome", "Rome"]),
        ("paris", ROME, None, ["Rome", "Rome", "Rome"]),
    ],
)
def test_either_can_be_corrected_again(alice, paris, rome, names, content, ahead, expected):
    ids = [{"paris": paris, "rome": rome}[name] for name in names.split()]
    alice.tool("memory_remember", content=content, supersedes=ids, valid_from=ahead and day(ahead), **TEAM)
    assert timeline(alice, 20, 40) == expected
    assert {paris, rome} <= {one["id"] for one in alice.get(f"facts/{paris}/history")["versions"]}


def test_naming_the_old_fact_in_a_second_call_keeps_the_date(alice, paris):
    alice.remember(ROME, valid_from=day(30), **TEAM)
    alice.tool("memory_remember", content=ROME, supersedes=[paris], **TEAM)
    assert timeline(alice, 30) == ["Paris", "Rome"]


def test_forgetting_a_correction_in_between_brings_back_the_fact_before_it(alice, bob, paris, rome):
    bob.delete(f"facts/{bob.remember(LYON, subject='alice', supersedes=[paris], **TEAM)}")
    assert timeline(alice, 30) == ["Paris", "Rome"]


@pytest.mark.parametrize("change", [{}, {"content": LYON}])
def test_a_fact_cannot_be_put_off_until_after_it_is_replaced(alice, paris, rome, change):
    assert alice.patch(f"facts/{paris}", valid_from=day(40), expect=400, **change)["field"] == "valid_from"


@pytest.mark.parametrize("said_before", [False, True])
def test_a_correction_that_is_put_off_brings_back_the_old_fact_until_then(alice, paris, said_before):
    rome = alice.remember(ROME, **TEAM) if said_before else alice.remember(ROME, supersedes=[paris], **TEAM)
    if said_before:
        alice.tool("memory_remember", content=ROME, supersedes=[paris], **TEAM)
    alice.patch(f"facts/{rome}", valid_from=day(30))
    assert timeline(alice, 30) == ["Paris", "Rome"]


def test_a_correction_that_is_backdated_ends_the_old_fact_then(alice, paris):
    alice.patch(f"facts/{alice.remember(ROME, supersedes=[paris], **TEAM)}", valid_from=day(-10))
    assert timeline(alice, -11, -9) == ["Rome", "Paris", "Rome"]


@pytest.mark.parametrize(
    ("ahead", "expected"),
    [
        (None, ["Lyon", "Lyon", "Rome", "Rome"]),
        (10, ["Paris", "Lyon", "Rome", "Rome"]),
        (50, ["Paris", "Paris", "Rome", "Lyon"]),
    ],
)
def test_a_restored_correction_takes_its_place_among_later_versions(alice, paris, rome, ahead, expected):
    alice.delete(f"facts/{rome}")
    alice.patch(f"facts/{paris}", content=LYON, **({"valid_from": day(ahead)} if ahead else {}))
    alice.post(f"facts/{rome}/restore")
    assert timeline(alice, 20, 40, 60) == expected


def test_erasing_the_correction_leaves_the_old_facts_entry(alice, paris, rome):
    alice.delete(f"facts/{paris}")
    alice.delete(f"facts/{rome}?erase=true")
    alice.post(f"facts/{paris}/restore")
    assert timeline(alice, 30) == ["Paris", "Paris"]


def test_the_old_fact_has_its_own_seven_days(alice, paris, rome):
    alice.delete(f"facts/{rome}")
    Forgetting.objects.update(created_at=timezone.now() - timedelta(days=7))
    alice.delete(f"facts/{paris}")
    erase_what_is_due()
    alice.post(f"facts/{rome}/restore", expect=404)
    alice.post(f"facts/{paris}/restore")


def test_each_is_shared_by_itself_meanwhile(alice, bob, paris, rome):
    alice.post(f"facts/{rome}/share", circles=[])
    assert bob.facts() == [PARIS]
    alice.post(f"facts/{paris}/share", circles=[])
    assert (bob.facts(), timeline(alice, 30)) == ([], ["Paris", "Rome"])


@pytest.mark.parametrize("status", ["deprecated", "draft"])
def test_a_correction_that_is_not_active_retires_nothing_on_its_date(alice, rome, status):
    alice.post(f"facts/{rome}/status", status=status)
    assert timeline(alice, 30) == ["Paris", "Paris"]
    alice.post(f"facts/{rome}/status", status="active")
    assert timeline(alice, 30) == ["Paris", "Rome"]


def test_the_pages_show_both_and_can_undo_it(alice, paris, rome):
    portal = Visitor(alice)
    assert f"{ROME} Identity Upcoming" in portal.reads("/memories")
    assert ROME not in portal.reads(f"/memories?as_of={day(0)}")
    assert "Undo: this stays true" in portal.reads(f"/memories/{paris}")
    portal.submits(f"/memories/{paris}/undo-supersede")
    assert len(alice.search("where do I live", as_of=day(30))) == 2


def test_an_export_keeps_the_date(alice, oscar, rome):
    take_in(oscar, "export.jsonl", exported(alice))
    assert timeline(oscar, 30) == ["Paris", "Rome"]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_a_correction_dated_today_wins_over_this_mornings_fact(db, zone):
    kim = caller("kim")
    Visitor(kim).submits("/account/time-zone", time_zone=zone)
    old = kim.remember(PARIS)
    today = timezone.localdate(timezone=ZoneInfo(zone))
    late = kim.remember(LYON, valid_from=str(today - timedelta(days=1)), supersedes=[old])
    new = kim.remember(ROME, valid_from=str(today), supersedes=[old])
    assert timeline(kim) == ["Rome"]
    assert [one["id"] for one in kim.get(f"facts/{new}/history")["versions"]] == [late, old, new]
