"""Is a row about the query at all? Scores only compare rows with each other, so this goes by raw evidence."""

import numpy as np
import regex
from django.conf import settings

from core.search.candidates import Flags, Indexes
from core.search.common_words import WEAK_CHARACTERS, WEAK_WORDS
from core.search.matching import Matches

# Shares of the query that a row's keywords cover.
HIGH_COVERAGE = 0.6  # enough, whatever the embedder thinks
LOW_COVERAGE = 0.14  # enough where the embedder cannot judge, and elsewhere it lowers the threshold
# How far the threshold for the cosine is lowered.
DISCOUNT_IF_COVERED = 0.1
DISCOUNT_IF_PERSONAL = 0.05  # a prompt that speaks of its writer is likelier to need their memory

_IDENTIFIER = regex.compile(r"(?=.{4})[a-z]+\d\w*|\d{5,}")
_FIRST_PERSON = regex.compile(
    r"(?i)\b(?:i|me|my|we|our|ich|mein\w*|je|mon|yo|mi|я|мо[йяеи]|[나내저제]|우리)\b|[我私僕]"
)
_KANA_GRAMMAR = regex.compile(r"\p{Hiragana}+")


def judge(matches: Matches, among: Indexes) -> Flags:
    rows, query = matches.rows, matches.query
    present = np.minimum(matches.counts[among], 1)
    weights = matches.idf * [_informativeness(term) for term in query.terms]
    covered = present @ weights / (weights.sum() or 1)
    names_identifier = present[:, [bool(_IDENTIFIER.fullmatch(term)) for term in query.terms]].any(axis=1)

    cosine = rows["cosine"][among]
    no_cosine = np.isnan(cosine) | (query.script_coverage < 0.5)
    threshold = settings.EMBEDDING_THRESHOLD - DISCOUNT_IF_PERSONAL * bool(_FIRST_PERSON.search(query.text))
    close = cosine + DISCOUNT_IF_COVERED * (covered >= LOW_COVERAGE) >= threshold
    likely = np.where(no_cosine, covered >= LOW_COVERAGE, close)
    relevant: Flags = likely | (covered >= HIGH_COVERAGE) | names_identifier
    return relevant


def _informativeness(term: str) -> float:
    if term in WEAK_WORDS or not WEAK_CHARACTERS.isdisjoint(term) or _KANA_GRAMMAR.fullmatch(term):
        return 0.01
    return 0.4 if len(term) == 1 else 1
