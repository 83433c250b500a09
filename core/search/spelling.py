"""The trigram lane: for a word that no row holds, find the reader's own words that may have been meant."""

from typing import Any

from core.search import terms
from core.search.matching import Matches
from core.search.scan import Scan

MAX_UNKNOWN_TERMS = 8
MAX_COMPARED = 300
MAX_CORRECTIONS = 5
MIN_SIMILARITY = 0.4
# Trigrams underrate a fragment of a long word, and two swapped letters in a short one.
FRAGMENT_OR_SWAP_SIMILARITY = 0.7


def unknown_terms(matches: Matches) -> list[str]:
    """The query's words that no row holds and the embedder does not know, so they may be typos."""
    query = matches.query
    counts = matches.document_frequency + matches.is_name
    absent = {term for term, count in zip(query.terms, counts, strict=True) if not count}
    if "trigram" not in query.lanes or not absent:
        return []
    known = terms.terms(" ".join(query.embedding.known_words)) if query.embedding else []
    # A word's first term is the whole of it. Scripts without spaces are already matched in pieces.
    whole_words = dict.fromkeys(word[0] for word in query.words if len(word[0]) >= 4 and word[0].isalnum())
    return [term for term in whole_words if term in absent and term not in known][:MAX_UNKNOWN_TERMS]


def corrections(scan: Scan[Any], matches: Matches) -> dict[str, dict[str, float]]:
    unknown = unknown_terms(matches)
    vocabulary = b" ".join(set(matches.rows.terms.split())).decode() if unknown else ""
    pairs = [(term, other) for term in unknown for other in _similar_words(term, f" {vocabulary} ")]
    if not pairs:
        return {}
    similarities = scan.fetch(
        "SELECT similarity(a, b) FROM unnest(%(a)s::text[], %(b)s::text[]) pairs (a, b)",
        a=[term for term, _ in pairs],
        b=[other for _, other in pairs],
    )
    scored = [
        (_adjusted_similarity(*pair, similarity), *pair)
        for pair, (similarity,) in zip(pairs, similarities, strict=True)
    ]
    found: dict[str, dict[str, float]] = {}
    for similarity, term, other in sorted(scored, reverse=True):
        if similarity >= MIN_SIMILARITY and len(found.setdefault(term, {})) < MAX_CORRECTIONS:
            found[term][other] = similarity
    return found


def _similar_words(term: str, vocabulary: str) -> list[str]:
    """Words that share the term's first two letters or any three in a row: only these are worth comparing."""
    shared: dict[str, int] = {}
    for trigram in {f" {term} "[start : start + 3] for start in range(len(term))}:
        inside = 0
        while inside := vocabulary.find(trigram, inside) + 1:
            word = vocabulary[vocabulary.rfind(" ", 0, inside) + 1 : vocabulary.find(" ", inside)]
            shared[word] = shared.get(word, 0) + 1
    plausible = [word for word, count in shared.items() if count > 1 or _is_swap(term, word)]
    return sorted(plausible, key=lambda word: (-shared[word], word))[:MAX_COMPARED]


def _adjusted_similarity(term: str, other: str, similarity: float) -> float:
    if term in other or _is_swap(term, other):
        return max(similarity, FRAGMENT_OR_SWAP_SIMILARITY)
    return similarity


def _is_swap(term: str, other: str) -> bool:
    return len(term) == len(other) and any(
        other == term[:at] + term[at + 1] + term[at] + term[at + 2 :] for at in range(len(term) - 1)
    )
