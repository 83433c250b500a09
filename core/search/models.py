"""What a row needs to be searchable. The whole index lives on the row, so deleting the row erases it."""

import uuid
from dataclasses import dataclass
from typing import ClassVar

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


@dataclass(frozen=True)
class Neighbours:
    """For rows that follow one another, as a session's messages do. Each value is the name of a field."""

    group: str  # a UUID, or a foreign key to one: only rows of the same group are neighbours
    position: str  # an integer, from 1: rows at one position are passages of one text, and give one hit
    speaker: str = ""  # text: who said it
    role: str = ""  # text: "user" if a person said it


class Indexed(models.Model):
    INDEX_COLUMNS = INDEX_COLUMNS

    # Each concrete model declares these. No field that they name may be null.
    TIME_FIELD: ClassVar[str]  # what a date in a query is compared with
    TIE_BREAKERS: ClassVar[tuple[str, ...]] = ()  # among equal scores the highest value wins, field by field
    NEIGHBOURS: ClassVar[Neighbours | None] = None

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
        if not self.NEIGHBOURS:
            return terms.terms(self.content)
        markers = [terms.SPEAKER + term for term in terms.terms(self._speaker())]
        markers += [terms.ASKS] if any(mark in self.content for mark in "?？؟") else []
        markers += [terms.TELLS_TIME] if dates.tells_time(self.content) else []
        return terms.terms(self.content) + markers

    def text_to_embed(self) -> str:
        # "I" means the speaker, and a question will use their name.
        speaker = self._speaker()
        return f"{speaker}: {self.content}" if speaker else self.content

    def _speaker(self) -> str:
        return getattr(self, self.NEIGHBOURS.speaker) if self.NEIGHBOURS and self.NEIGHBOURS.speaker else ""
