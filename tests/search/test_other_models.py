"""Search knows a model only by what it declares. These models exist only here, and share no name with the real ones."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, models

from core.jobs.queue import enqueue
from core.search import prefilter, schema
from core.search.layout import layout_of
from core.search.models import Indexed, Neighbours, search_indexes
from tests.cast import run_jobs
from tests.search.conftest import NOW, found, hits

FILLER = [f"Shelf {number} holds {thing}." for number in range(4) for thing in ("nails", "paint", "rope")]
THREAD = Neighbours(group="thread", position="order", speaker="author", role="author_kind")


@pytest.fixture
def declare():
    def declare(**declarations):
        fields = {
            "posted": models.DateTimeField(default=NOW, db_column="Posted On"),
            "edited": models.DateTimeField(null=True),
            "pinned": models.BooleanField(default=False),
            "stars": models.FloatField(default=0),
            "thread": models.UUIDField(default=uuid4),
            "order": models.SmallIntegerField(default=1),
            "author": models.TextField(default=""),
            "author_kind": models.TextField(default="user"),
        }
        meta = type("Meta", (), {"app_label": "search", "indexes": search_indexes("post", "posted")})
        return type("Post", (Indexed,), {"__module__": __name__, "Meta": meta, **fields, **declarations})

    yield declare
    del apps.all_models["search"]["post"]
    apps.clear_cache()


@pytest.fixture(params=["full scan", "large reader"])
def posts(request, declare, shelf, settings, monkeypatch):
    """Makes the table, with filler and then these rows, and has the worker index them."""
    if request.param == "large reader":
        # So little is read at first that each row must be found by one of the pool's look-ups.
        settings.SEARCH_FULL_SCAN = 5
        monkeypatch.setattr(prefilter, "MAX_NEAREST", 1)
        monkeypatch.setattr(prefilter, "MAX_NEAREST_IN_TIME", 2)

    def posts(*rows, **declarations):
        model = declare(TIME_FIELD="posted", **declarations)
        with connection.schema_editor() as editor:
            editor.create_model(model)
        schema.adopt_pgvector()
        rows = [*({"content": content} for content in FILLER), *rows]
        model.objects.bulk_create(model(owner=shelf.person, **columns) for columns in rows)
        enqueue("index", shelf.person.pk, shelf.person.pk)
        run_jobs()
        return model.objects.filter(owner=shelf.person)

    return posts


def test_keywords_typos_meaning_and_dates(posts):
    rows = posts(
        {"content": "The zeppelin museum closes early."},
        {"content": "My physician prescribed antibiotics."},
        {"content": "I went hiking.", "posted": NOW - timedelta(100)},
        {"content": "I went sailing.", "posted": NOW - timedelta(7)},
    )
    for query, wanted in [
        ("zeppelin", "zeppelin"),
        ("zepplein", "zeppelin"),
        ("what did the doctor give me for the infection?", "antibiotics"),
    ]:
        assert wanted in found(rows, query)[0], query
    for when, wanted in [("in March", "hiking"), ("last week", "sailing")]:
        best = max(hits(rows, f"where did I go {when}?"), key=lambda hit: hit.signals.get("date", 0))
        assert (best.row.content, best.signals["date"]) == (f"I went {wanted}.", 2)
    best = hits(rows, "hiking in March")[0]
    assert best.row.posted == NOW - timedelta(100)
    assert best.signals.keys() == {"vector", "keyword", "words", "date"}


def test_tie_breakers_apply_in_the_declared_order(posts):
    ties = [(False, 0.5, 9), (False, 0.5, 1), (False, 2.5, 50), (True, 0, 99)]
    rows = posts(
        *(
            {"content": "I drink oolong.", "pinned": pinned, "stars": stars, "posted": NOW - timedelta(age)}
            for pinned, stars, age in ties
        ),
        TIE_BREAKERS=("pinned", "stars", "posted"),
    )
    best = [hit.row for hit in hits(rows, "oolong", limit=4)]
    assert [(row.pinned, row.stars, (NOW - row.posted).days) for row in best] == ties[::-1]


@pytest.mark.parametrize("neighbours", [THREAD, Neighbours(group="thread", position="order")])
def test_an_answer_is_found_by_its_neighbour(posts, neighbours):
    thread = uuid4()
    rows = posts(
        {"content": "Biscuit, since he is so round.", "order": 8},
        {"content": "What did you name the puppy?", "thread": thread, "order": 7},
        {"content": "Waffles, since he is so square.", "thread": thread, "order": 8},
        {"content": "Or rectangular.", "thread": thread, "order": 8},
        NEIGHBOURS=neighbours,
    )
    results = hits(rows, "what is the puppy's name?")
    assert {(hit.row.thread, hit.row.order) for hit in results[:2]} == {(thread, 7), (thread, 8)}
    [answer] = [hit for hit in results if (hit.row.thread, hit.row.order) == (thread, 8)]
    assert answer.signals.keys() >= {"reply", "context_keyword", "context_words"}
    assert ("user" in answer.signals) == bool(neighbours.role)


def test_the_speaker_and_the_role_count(posts):
    authors = [("Ada", "user"), ("Grace", "user"), ("Robbie", "bot")]
    rows = posts(
        *({"content": "I took up pottery.", "author": name, "author_kind": kind} for name, kind in authors),
        NEIGHBOURS=THREAD,
    )
    for name in ("Ada", "Grace"):
        assert hits(rows, f"what did {name} take up?")[0].row.author == name
    assert hits(rows, "pottery")[2].row.author == "Robbie"


@pytest.mark.parametrize(
    ("declarations", "complaint"),
    [
        ({}, "declare TIME_FIELD"),
        ({"TIME_FIELD": "missing"}, "Post.missing to be a field"),
        ({"TIME_FIELD": "edited"}, "cannot be null"),
        ({"TIME_FIELD": "stars"}, "of type timestamp"),
        ({"TIME_FIELD": "posted", "TIE_BREAKERS": ("author",)}, "Post.author to be of type"),
        ({"TIME_FIELD": "posted", "NEIGHBOURS": Neighbours("owner", "order")}, "Post.owner to be of type uuid"),
        ({"TIME_FIELD": "posted", "NEIGHBOURS": Neighbours("thread", "order", "missing")}, "Post.missing"),
    ],
)
def test_a_wrong_declaration_says_how_to_mend_it(declare, declarations, complaint):
    with pytest.raises(ImproperlyConfigured, match=complaint):
        layout_of(declare(**declarations))
