"""A query, cut to size and taken apart for each lane."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, tzinfo

from core.search import dates, terms
from core.search.embedding import TextEmbedding

# People put the question before or after what they paste, so a long query keeps both of its ends.
MAX_QUERY_LENGTH = 800
MAX_TERMS = 96


@dataclass
class Query:
    text: str
    lanes: Collection[str]
    words: list[list[str]]  # the terms of each word
    terms: list[str]  # each once; none if only the vector lane is on
    spans: list[tuple[float, float]]
    embedding: TextEmbedding | None = None
    script_coverage: float = 0.0  # the share of the query that the embedder can read


def parse(text: str, lanes: Collection[str], now: datetime, zone: tzinfo) -> Query:
    text = text.strip()
    if len(text) > MAX_QUERY_LENGTH:
        text = f"{text[: MAX_QUERY_LENGTH // 2]}\n{text[-MAX_QUERY_LENGTH // 2 :]}"
    text = text.replace("\0", " ").encode(errors="replace").decode()
    words = terms.words(text) if "keyword" in lanes or "trigram" in lanes else []
    distinct = list(dict.fromkeys(term for word in words for term in word))
    if len(distinct) > MAX_TERMS:
        distinct = distinct[: MAX_TERMS // 2] + distinct[-MAX_TERMS // 2 :]
    return Query(text, lanes, words, distinct, dates.spans(text, now, zone))


def latin_share(text: str) -> float:
    """Weighed in bytes, since an ideograph says more than a letter."""
    letters = [letter for letter in terms.fold(text) if letter.isalnum()]
    return sum(letter.isascii() for letter in letters) / (len("".join(letters).encode()) or 1)
