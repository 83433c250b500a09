from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from django.db import connection

from core.accounts import people
from core.accounts.actor import Operator
from core.search import embedding, engine, indexing, passages, schema
from facts.models import Fact
from sessions_app.models import Message, Passage, Session

NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)  # a Wednesday


class Shelf:
    """One person's rows, written straight to the tables."""

    def __init__(self, name):
        self.person = people.add(Operator(), name)
        self.facts = Fact.objects.filter(owner=self.person)
        self.passages = Passage.objects.filter(owner=self.person)

    def fact(self, content, **columns):
        columns = {"digest": uuid4(), "stated_at": NOW, "valid_from": NOW} | columns
        fact = Fact(owner=self.person, content=content, **columns)
        fact.set_terms()
        return fact

    def know(self, *contents, embed=True, **columns):
        facts = Fact.objects.bulk_create(self.fact(content, **columns) for content in contents)
        if embed:
            indexing.refresh(self.facts, 10_000)
        return facts

    def talk(self, *turns, days_ago=0, embed=True, step=1):
        """A turn is a text, or a dict of a message's columns."""
        session = Session.objects.create(owner=self.person, keyspace=self.person.pk, key=uuid4().hex)
        for number, turn in enumerate(turns):
            columns = {"role": "user", "at": NOW - timedelta(days_ago), "seq": 1 + number * step}
            columns |= {"owner": self.person, "session": session} | (
                turn if isinstance(turn, dict) else {"content": turn}
            )
            message = Message.objects.create(tokens=1, **columns)
            for part, text in enumerate(passages.split(message.content)):
                passage = Passage(message=message, part=part, **columns | {"content": text})
                passage.set_terms()
                passage.save()
        if embed:
            indexing.refresh(self.passages, 10_000)


def hits(rows, query, limit=10, **options):
    return engine.search(rows, query, limit=limit, now=NOW, **options).hits


def found(rows, query, **options):
    return [hit.row.content for hit in hits(rows, query, **options)]


@pytest.fixture(autouse=True)
def no_reused_embedding():
    embedding.forget_last()


@pytest.fixture
def shelf(db):
    return Shelf("reader")


@pytest.fixture
def without_pgvector(db):
    """For this test's transaction, the database is as `migrate` leaves one that cannot have the extension."""
    with connection.cursor() as cursor:
        for model in (Fact, Passage):
            cursor.execute(f"ALTER TABLE {model._meta.db_table} ALTER vector TYPE text")
        cursor.execute("DROP EXTENSION vector")
    schema._with_vectors.clear()
    yield
    schema._with_vectors.clear()


@pytest.fixture
def endpoint(provider, settings):
    settings.EMBEDDING_BASE_URL, settings.EMBEDDING_MODEL = provider.url, "scripted"
    return provider
