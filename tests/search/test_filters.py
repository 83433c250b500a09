"""A search reads exactly the rows that the ORM returns for the same queryset."""

from datetime import timedelta
from functools import reduce
from itertools import product
from operator import and_, or_, xor
from random import Random

import pytest
from django.db.models import Count, Exists, F, OuterRef, Q, Window
from django.db.models.functions import Length, RowNumber
from django.db.models.sql import Query
from django.db.models.sql.where import WhereNode

from core.search.queries import conditions
from core.sql import fetch
from facts.models import Fact
from tests.search.conftest import NOW, Shelf, found

ALL = Fact.objects.all()
A, RANKED, ENDING = ALL.filter(project="a"), ALL.filter(rank=1), ALL.filter(valid_until__gt=NOW)
JOINED = ALL.filter(owner__username="reader")


def negated(rows):
    """No method of a queryset negates the root today."""
    rows = rows.all()
    rows.query.where.negated = True
    return rows


QUERYSETS = {
    "all": ALL,
    "or": A | RANKED,
    "or, of ands": A.filter(rank=0) | RANKED.filter(project="b%s"),
    "or, of three with nulls": ENDING | A | RANKED,
    "or, then a filter": (A | RANKED).filter(valid_until=None),
    "or, then an exclusion": (A | RANKED).exclude(valid_until__gt=NOW),
    "or, with everything": A | ALL,
    "or, with nothing": ALL.filter(pk__in=[]) | A,
    "or, with a join": JOINED | A,
    "and, of ors": (A | RANKED) & (ENDING | RANKED),
    "xor": A ^ RANKED,
    "xor, of three with nulls": A ^ RANKED ^ ENDING,
    "exclusion": ALL.exclude(Q(project="a") | Q(valid_until__gt=NOW)),
    "negated and": negated(A.filter(rank=1)),
    "negated or": negated(A | RANKED),
    "none": ALL.none(),
    "none, after or": (A | RANKED).none(),
    "union": A.union(RANKED),
    "union, with repeats": A.union(RANKED, all=True),
    "union, of deferred rows": A.defer("terms").union(RANKED.defer("terms")),
    "union, ordered": A.union(RANKED).order_by("content"),
    "union, sliced": A.union(RANKED).order_by("-content")[:3],
    "union, then none": A.union(RANKED).none(),
    "intersection": A.intersection(RANKED),
    "difference": A.difference(RANKED),
    "slice": ALL.order_by("-content")[2:5],
    "distinct on": ALL.order_by("project", "-content").distinct("project"),
    "join": JOINED.filter(rank=1),
    "join, to many": ALL.filter(supersedes__project="a"),
    "join, excluded": ALL.exclude(supersedes__project="a"),
    "subquery": ALL.filter(Exists(A.filter(superseded_by=OuterRef("pk")))),
    "annotation": ALL.annotate(size=Length("project")).filter(size__gt=F("rank")),
    "aggregate": ALL.annotate(older=Count("supersedes")).filter(older__gt=1),
    "aggregate, with no join": ALL.annotate(ends=Count("valid_until")).filter(ends=1),
    "window": ALL.annotate(nth=Window(RowNumber(), partition_by="project", order_by="content")).filter(nth=1),
    "extra": ALL.extra(where=["rank = %s OR project = 'a'"], params=[1]),
    "extra table": ALL.extra(tables=["accounts_person"], where=["accounts_person.id = owner_id", "username = 'other'"]),
}


@pytest.fixture
def facts(shelf):
    other = Shelf("other")
    cases = product([shelf, other], ["a", "b%s"], [0, 1], [None, NOW - timedelta(1), NOW + timedelta(1)])
    facts = Fact.objects.bulk_create(
        owner.fact(f"Tea {number:02}", project=project, rank=rank, valid_until=until)
        for number, (owner, project, rank, until) in enumerate(cases)
    )
    A.update(superseded_by=facts[-1])


def ids_read(rows):
    """With repeats, if a row meets two of the conditions."""
    statements = [f"SELECT id FROM facts_fact WHERE {condition}" for condition in conditions(rows)]
    return sorted(id for (id,) in fetch(" UNION ALL ".join(statements), {}))


@pytest.mark.parametrize("full_scan", [2000, 1])
def test_a_search_finds_the_rows_of_any_queryset(facts, settings, full_scan):
    settings.SEARCH_FULL_SCAN = full_scan
    for name, rows in QUERYSETS.items():
        expected = {fact.pk: fact.content for fact in rows.all()}
        assert expected or "none" in name, name
        assert ids_read(rows) == sorted(expected), name
        assert sorted(found(rows, "tea", limit=50, lanes=["keyword"])) == sorted(expected.values()), name


def test_filters_nested_at_random(facts):
    chance = Random(0)
    leaves = [Q(project="a"), Q(rank=1), Q(valid_until__gt=NOW), Q(valid_until=None), Q(pk__in=[]), Q()]

    def combined(make, depth):
        return reduce(chance.choice([and_, or_, xor]), [make(depth - 1) for _ in range(chance.randint(1, 3))])

    def condition(depth):
        one = combined(condition, depth) if depth else chance.choice(leaves)
        return ~one if chance.random() < 0.3 else one

    def queryset(depth):
        return combined(queryset, depth) if depth else ALL.filter(condition(chance.randint(0, 1)))

    for _ in range(100):
        rows = queryset(chance.randint(0, 2))
        assert ids_read(rows) == sorted(rows.values_list("pk", flat=True)), rows.query.where


def test_a_readers_own_rows_get_a_condition_to_themselves(alice):
    """Otherwise no index could answer it alone. It depends on the order in which Django keeps a filter's parts."""
    own, shared = conditions(Fact.objects.visible_to(alice.actor).live().filter(project__in=["", "web"]))
    assert own.startswith(f'("facts_fact"."owner_id" = {alice.person.pk}) AND ')
    assert "circles" not in own and "circles" in shared
    assert "'web'" in own and "'web'" in shared


def test_django_has_no_new_way_to_pick_rows():
    """If this fails, see whether the new attribute can leave rows out. If so, `_is_plain_filter` must look at it."""
    known = """
        alias_cols alias_map alias_prefix alias_refcount annotation_select_mask annotations combinator combinator_all
        combined_queries compiler default_cols default_ordering deferred_loading distinct distinct_fields
        empty_result_set_value explain_info external_aliases extra extra_order_by extra_select_mask extra_tables
        filter_is_sticky group_by high_mark low_mark max_depth model order_by select select_for_no_key_update
        select_for_update select_for_update_nowait select_for_update_of select_for_update_skip_locked select_related
        selected standard_ordering subq_aliases subquery table_map used_aliases values_select where
    """
    defaults = {name for name, value in vars(Query).items() if not (callable(value) or hasattr(value, "__get__"))}
    assert {name for name in defaults | vars(Query(Fact)).keys() if name[0] != "_"} == set(known.split())
    assert vars(WhereNode()) == {"children": [], "connector": "AND", "negated": False}
