"""A correction that names an upcoming one, and has a later date, follows it."""

import pytest

from tests.facts.test_upcoming import LYON, PARIS, ROME, TEAM, day, timeline
from tests.transfer.samples import exported, take_in

OSLO = "I live in Oslo."
DAYS = (20, 40, 70)


@pytest.fixture
def ids(alice):
    paris = alice.remember(PARIS, valid_from="2020-01-01", **TEAM)
    return {"paris": paris, "rome": alice.remember(ROME, valid_from=day(30), supersedes=[paris], **TEAM)}


@pytest.fixture
def steps(alice, ids):
    return ids | {"lyon": alice.remember(LYON, valid_from=day(60), supersedes=[ids["rome"]], **TEAM)}


def cities(caller):
    return " ".join(timeline(caller, *DAYS))


@pytest.mark.parametrize(("names", "city"), [("rome", "Lyon"), ("paris rome", "Lyon"), ("rome", "Paris")])
def test_each_holds_in_its_turn(alice, ids, names, city):
    alice.remember(f"I live in {city}.", valid_from=day(60), supersedes=[ids[name] for name in names.split()], **TEAM)
    assert cities(alice) == f"Paris Paris Rome {city}"


@pytest.mark.parametrize(
    ("name", "change", "expected"),
    [
        ("rome", {"content": OSLO}, "Paris Paris Oslo Lyon"),
        ("rome", {"valid_from": day(10)}, "Paris Rome Rome Lyon"),
        ("lyon", {"content": OSLO}, "Paris Paris Rome Oslo"),
        ("lyon", {"valid_from": day(80)}, "Paris Paris Rome Rome"),
        ("lyon", {"valid_from": day(10)}, "Paris Lyon Lyon Lyon"),
    ],
)
def test_each_can_be_edited(alice, steps, name, change, expected):
    alice.patch(f"facts/{steps[name]}", **change)
    assert cities(alice) == expected


@pytest.mark.parametrize(
    ("name", "ahead", "expected"),
    [
        ("paris", 10, "Paris Oslo Oslo Lyon"),
        ("paris", 65, "Paris Paris Paris Oslo"),
        ("rome", 30, "Paris Paris Oslo Lyon"),
        ("rome", 65, "Paris Paris Rome Oslo"),
        ("lyon", 10, "Paris Oslo Oslo Oslo"),
    ],
)
def test_each_can_be_corrected(alice, steps, name, ahead, expected):
    alice.remember(OSLO, valid_from=day(ahead), supersedes=[steps[name]], **TEAM)
    assert cities(alice) == expected


def test_one_in_between_can_be_taken_out_and_put_back(alice, steps):
    path = f"facts/{steps['rome']}"
    alice.post(f"{path}/status", status="deprecated")
    assert cities(alice) == "Paris Paris Paris Lyon"
    alice.post(f"{path}/status", status="active")
    assert cities(alice) == "Paris Paris Rome Lyon"
    alice.delete(path)
    assert cities(alice) == "Paris Paris Paris Lyon"
    alice.patch(f"facts/{steps['lyon']}", content=OSLO)
    alice.post(f"{path}/restore")
    assert cities(alice) == "Paris Paris Rome Oslo"


def test_an_export_keeps_them(alice, oscar, steps):
    take_in(oscar, "export.jsonl", exported(alice))
    assert cities(oscar) == "Paris Paris Rome Lyon"
