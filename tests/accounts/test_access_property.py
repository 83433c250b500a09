"""Random circle graphs, ranks and classes, checked against the access rules as they are stated in docs/concepts.md."""

import random

import pytest

from core.accounts import circles
from core.accounts.actor import Operator
from core.accounts.labels import Label
from core.search import engine
from facts import statements
from facts.models import Fact
from sessions_app import access
from sessions_app.models import Session
from tests.cast import caller

CIRCLES = ["c0", "c1", "c2", "c3", "c4", "c5"]
CLASSES = ["hr", "legal"]
QUERY_BY_LANE = {"vector": "a striped horse", "keyword": "zebracorn", "trigram": "zebracorm"}


def closure(start, contains):
    reach = set(start)
    while more := {inner for outer, inner in contains if outer in reach} - reach:
        reach |= more
    return reach


def covers(circles, rank, classes, contains, fact):
    in_reach = closure(circles, contains) & fact["circles"]
    return bool(in_reach) and rank >= fact["rank"] and classes >= fact["classes"]


def may_read(person, room, contains, fact):
    reads = fact["owner"] == person["name"] or covers(
        person["circles"], person["rank"], person["classes"], contains, fact
    )
    return reads and (not room or covers(room["circles"], room["rank"], room["classes"], contains, fact))


def some(rng, options, most):
    return set(rng.sample(options, rng.randint(0, most)))


def traits(rng):
    return {
        "circles": some(rng, CIRCLES, 2),
        "rank": rng.randint(0, 2),
        "classes": some(rng, CLASSES, rng.randint(0, 2)),
    }


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.fuzz) for seed in range(1, 8))])
def test_every_read_agrees_with_the_rules(db, seed):
    rng = random.Random(seed)
    made = {name: circles.add(Operator(), name) for name in CIRCLES}
    contains = {(rng.choice(CIRCLES), rng.choice(CIRCLES)) for _ in range(5)} | {("c0", "c1"), ("c1", "c0")}
    for outer, inner in contains:
        circles.change(Operator(), made[outer], add_contains=[made[inner]])

    def label(of):
        return Label.of((made[name].pk for name in of["circles"]), of["rank"], of["classes"])

    people = [traits(rng) | {"name": f"p{number}"} for number in range(4)]
    people[0] |= {"circles": {"c0"}, "rank": 2, "classes": set(CLASSES)}
    callers = {
        one["name"]: caller(one["name"], *one["circles"], rank=one["rank"], classes=one["classes"]) for one in people
    }
    facts = {}
    for number in range(24):
        fact = traits(rng) | {"owner": rng.choice(people)["name"]}
        row, _ = statements.prepare(callers[fact["owner"]].person.pk, label(fact), f"A zebracorn, number {number}.")
        row.save()
        facts[str(row.pk)] = fact

    outcomes = set()
    for person in people:
        rooms = [None]
        if person["circles"]:
            circle = {rng.choice(sorted(person["circles"]))}
            rooms.append(
                {"circles": circle, "rank": rng.randint(0, person["rank"]), "classes": person["classes"] - {"hr"}}
            )
        for room in rooms:
            reader, actor = callers[person["name"]], callers[person["name"]].actor
            if room:
                session = Session.objects.create(
                    keyspace=actor.person.pk, key="r", owner=actor.person, **label(room).columns
                )
                reader, actor = reader.inside("r"), access.inside(actor, session)
            expected = {pk for pk, fact in facts.items() if may_read(person, room, contains, fact)}
            outcomes |= {(pk in expected, fact["owner"] == person["name"]) for pk, fact in facts.items()}

            assert {fact["id"] for fact in reader.get("facts?limit=100")["results"]} == expected
            assert {
                fact["id"] for fact in reader.tool("memory_search", query="zebracorn", limit=100)["facts"]
            } == expected
            for lane, query in QUERY_BY_LANE.items():
                hits = engine.search(Fact.objects.visible_to(actor).live(), query, limit=100, lanes=[lane]).hits
                assert {str(hit.row.pk) for hit in hits} == expected, lane
            for pk in facts:
                reader.get(f"facts/{pk}", expect=200 if pk in expected else 404)
                reader.tool("memory_read", fact_ids=[pk], expect=200 if pk in expected else 404)
    assert len(outcomes) == 4, "the graph must both show and hide facts, one's own and others'"
