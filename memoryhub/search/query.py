"""A query, cut to size and taken apart for each lane."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from memoryhub.search import dates, terms
from memoryhub.search.embedding import Meaning

# People put the question before or after what they paste, so a long query keeps both of its ends.
LONGEST_TEXT = 800
MOST_TERMS = 96


@dataclass
class Query:
    text: str
    words: list[list[str]]  # the terms of each word
    terms: list[str]  # each once
    spans: list[tuple[float, float]]
    meaning: Meaning | None = None


def parse(text: str, now: datetime, zone: tzinfo) -> Query:
    text = text.strip()
    if len(text) > LONGEST_TEXT:
        text = f"{text[: LONGEST_TEXT // 2]}\n{text[-LONGEST_TEXT // 2 :]}"
    text = text.replace("\0", " ").encode(errors="replace").decode()
    words = terms.words(text)
    distinct = list(dict.fromkeys(term for word in words for term in word))
    if len(distinct) > MOST_TERMS:
        distinct = distinct[: MOST_TERMS // 2] + distinct[-MOST_TERMS // 2 :]
    return Query(text, words, distinct, dates.spans(text, now, zone))
