"""What a row needs to be searchable. The whole index lives on the row, so deleting the row erases it."""

import uuid

from django.conf import settings
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from core.search import dates, terms

INDEX_COLUMNS = ("sketch", "terms", "vector", "word_sketches")
# As a row's `vector_model`: it came in bulk, so the slow job gives it its vector and live rows do not wait behind it.
IN_BULK = -1


class SketchField(models.TextField):
    """A string of 0 and 1, stored as bits."""

    def db_type(self, connection: object) -> str:
        return "varbit"


class VectorField(models.TextField):
    """A vector in pgvector's notation. Migrations make it text; `schema.adopt_pgvector` turns it into `halfvec`."""


def search_indexes(name: str, *filtered_on: str) -> list[models.Index]:
    """A large reader's sketches are scanned in the first index alone, if it holds every column of their filter."""
    return [
        models.Index(
            fields=["owner", "vector_model", "terms_version"],
            include=["id", "sketch", *filtered_on],
            name=f"{name}_owner_indexed",
        ),
        GinIndex(
            models.Func("terms", models.Value(" "), function="string_to_array"),
            name=f"{name}_terms",
            gin_pending_list_limit=256,  # kB; every look-up reads the whole pending list
        ),
    ]


class Indexed(models.Model):
    INDEX_COLUMNS = INDEX_COLUMNS

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    # Which embedder made the vector, or 0. With no vector beside it, that embedder refused the text.
    vector_model = models.BigIntegerField(default=0, editable=False)
    terms_version = models.SmallIntegerField(default=0, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    # The sign bits of the vector: a cheap first pass for readers with many rows.
    sketch = SketchField(null=True, editable=False)
    content = models.TextField()
    terms = models.TextField(default="", editable=False)
    vector = VectorField(null=True, editable=False)
    # The sign bits of each word's own vector, for reranking.
    word_sketches = models.BinaryField(null=True)

    class Meta:
        abstract = True

    def set_terms(self) -> None:
        self.terms = " ".join(self.make_terms())
        self.terms_version = terms.VERSION

    def make_terms(self) -> list[str]:
        return terms.terms(self.content)

    def text_to_embed(self) -> str:
        return self.content


class MessagePassage(Indexed):
    """A passage of a message. The concrete model adds `session`, `message` and `part`."""

    seq = models.IntegerField()
    role = models.CharField(max_length=16)
    speaker = models.CharField(max_length=200, blank=True, default="")
    at = models.DateTimeField()

    class Meta(Indexed.Meta):
        abstract = True

    def make_terms(self) -> list[str]:
        notes = [terms.SPEAKER + term for term in terms.terms(self.speaker)]
        notes += [terms.ASKS] if any(mark in self.content for mark in "?？؟") else []
        notes += [terms.TELLS_TIME] if dates.tells_time(self.content) else []
        return super().make_terms() + notes

    def text_to_embed(self) -> str:
        # "I" means the speaker, and a question will use their name.
        return f"{self.speaker}: {self.content}" if self.speaker else self.content
