"""Many indexed rows, quickly. Each is half of one real row and half of another, in text and in vectors.

This needs Django: call it from a test, or through `Driver.python`.
"""

import json
import random
from contextlib import contextmanager
from datetime import timedelta
from uuid import uuid4

import numpy as np
from django.db import connection, models, transaction

from core.accounts.models import Person
from core.providers.embedding import unit
from core.search.embedding import TextEmbedding
from facts.models import Fact
from sessions_app.models import Message, Passage, Session

SESSION_TURNS = 20


def add_facts(name, count, like):
    """Give the person `count` private facts, made from the indexed facts of the people named in `like`."""
    owner = Person.objects.get(username=name)
    facts = []
    for number, (seed, columns) in enumerate(_blends(Fact, like, count, "created_at")):
        at = seed.valid_from - timedelta(minutes=number)
        facts.append(Fact(owner=owner, kind=seed.kind, digest=uuid4(), stated_at=at, valid_from=at, **columns))
    _store(facts)


def add_messages(name, count, like):
    """Likewise, messages in private sessions of twenty."""
    owner = Person.objects.get(username=name)
    sessions, messages, passages = [], [], []
    for number, (seed, columns) in enumerate(_blends(Passage, like, count, "owner", "at", "session__key", "seq")):
        seq = number % SESSION_TURNS + 1
        if seq == 1:
            at = seed.at + timedelta(hours=number // SESSION_TURNS)
            sessions.append(Session(owner=owner, keyspace=owner.pk, key=f"made-{uuid4().hex}", last_message_at=at))
        session = sessions[-1]
        session.last_seq = session.extracted_seq = seq
        said = {"owner": owner, "session": session, "seq": seq, "role": seed.role, "speaker": seed.speaker, "at": at}
        messages.append(Message(content=columns["content"], tokens=len(columns["content"]) // 4 + 1, **said))
        passages.append(Passage(message=messages[-1], **said, **columns))
    _store(sessions, messages, passages)


def copy_messages(name, times, people):
    """Copy all of one person's sessions so many times, and deal them out among that many new people."""
    others = Person.objects.bulk_create(Person(username=f"other-{uuid4().hex}", password="!") for _ in range(people))
    with _without_indexes(Passage), connection.cursor() as cursor:
        for model, session in [(Session, "id"), (Message, "session_id"), (Passage, "session_id")]:
            owner = f"(%(others)s::bigint[])[1 + ((uuid_hash({session}) & 65535) + copy * 7919) %% {people}]"
            changed = {column: f"md5({column}::text || copy)::uuid" for column in ("id", "session_id", "message_id")}
            changed |= {"owner_id": owner, "keyspace": owner, "key": "key || '-' || copy"}
            columns = [field.column for field in model._meta.concrete_fields]
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({', '.join(columns)})"
                f" SELECT {', '.join(changed.get(column, column) for column in columns)}"
                f" FROM {model._meta.db_table}, generate_series(1, {times}) copy WHERE owner_id = %(owner)s",
                {"others": [other.pk for other in others], "owner": Person.objects.get(username=name).pk},
            )


@transaction.atomic
def keep_only(name):
    """Leave the message tables as if nobody else had ever written to them."""
    tables, owner = [model._meta.db_table for model in (Session, Message, Passage)], Person.objects.get(username=name)
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"CREATE TEMP TABLE kept_{table} AS SELECT * FROM {table} WHERE owner_id = {owner.pk}")
        cursor.execute(f"TRUNCATE {', '.join(tables)} CASCADE")
        for table in tables:
            cursor.execute(f"INSERT INTO {table} SELECT * FROM kept_{table}")


def settle():
    """What autovacuum would do within minutes."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")


def _blends(model, like, count, *order):
    seeds = list(model._base_manager.filter(owner__username__in=like).exclude(vector=None).order_by(*order))
    vectors = np.array([json.loads(seed.vector) for seed in seeds], np.float32)
    width, chance = (vectors.shape[1] + 7) // 8, random.Random(0)
    for number in range(count):
        a, b = number % len(seeds), chance.randrange(len(seeds))
        meaning = TextEmbedding(0, unit(vectors[a] + vectors[b]), [], vectors[:0], frozenset())
        words = [seeds[one].content.split() for one in (a, b)]
        sketches = [np.frombuffer(seeds[one].word_sketches, np.uint8).reshape(-1, width) for one in (a, b)]
        yield (
            seeds[a],
            {
                "content": " ".join(words[0][: (len(words[0]) + 1) // 2] + words[1][len(words[1]) // 2 :]),
                "vector_model": seeds[a].vector_model,
                "vector": meaning.vector_literal(),
                "sketch": meaning.sketch_literal(),
                "word_sketches": sketches[0][: (len(sketches[0]) + 1) // 2].tobytes()
                + sketches[1][len(sketches[1]) // 2 :].tobytes(),
            },
        )


@transaction.atomic
def _store(*tables):
    for row in tables[-1]:
        row.set_terms()
    for rows in filter(None, tables):
        fields = rows[0]._meta.concrete_fields
        values = [(field.attname, isinstance(field, models.JSONField)) for field in fields]
        sql = f"COPY {rows[0]._meta.db_table} ({', '.join(field.column for field in fields)}) FROM STDIN"
        with connection.cursor() as cursor, cursor.copy(sql) as copy:
            for row in map(vars, rows):
                copy.write_row([json.dumps(row[name]) if is_json else row[name] for name, is_json in values])


@contextmanager
def _without_indexes(model):
    """Building indexes afterwards, and trusting the foreign keys, is several times as fast."""
    with connection.schema_editor() as editor:
        editor.execute("SET LOCAL session_replication_role = replica")
        for index in model._meta.indexes:
            editor.remove_index(model, index)
        yield
        for index in model._meta.indexes:
            editor.add_index(model, index)
