"""From signals to an order: score every row, look closer at the best, and keep one passage of each message."""

from collections.abc import Callable

import numpy as np
from django.conf import settings

from core.search import ranking
from core.search.candidates import Candidates, Indexes, Numbers
from core.search.matching import Matches
from core.search.ranking import Signals, total

MIN_SHORTLIST = 60


def choose(matches: Matches, limit: int, sketches_of: Callable[[list[bytes]], list[bytes]]) -> tuple[Indexes, Signals]:
    """The best rows in order, with their signals."""
    rows, query, signals = matches.rows, matches.query, ranking.first_pass(matches)
    shortlisted = shortlist(matches, signals, max(MIN_SHORTLIST, 2 * limit))
    if not len(shortlisted):
        return shortlisted, {}
    signals = {name: values[shortlisted] for name, values in signals.items()}
    if query.embedding and settings.SEARCH_FUSION != "rrf":
        if query.embedding.words and query.script_coverage:
            signals |= ranking.second_pass(matches, shortlisted, sketches_of(rows.ids(shortlisted)))
        signals |= ranking.impute_missing_vectors(matches, shortlisted, signals)

    score = np.zeros(len(rows))
    score[shortlisted] = total(signals)
    best = _in_order(rows, shortlisted, score, per_message=1)[:limit]
    places = shortlisted.searchsorted(best)
    return best, {name: values[places] for name, values in signals.items()}


def shortlist(matches: Matches, signals: Signals, size: int) -> Indexes:
    rows = matches.rows
    # Context and priors move a row up, but never bring it in.
    evidence = ~np.isnan(rows["cosine"]) | (signals["keyword"] + signals["trigram"] + matches.speaker_named > 0)
    among = np.flatnonzero(evidence)
    lanes = signals["vector"] + signals["keyword"] + signals["trigram"]
    # The second pass will add to what the lanes found. It also needs the best matches as context, whoever said them.
    likely = _best(rows, among, total(signals) + lanes, size)
    return np.array(sorted({*likely.tolist(), *_best(rows, among, lanes, size // 2).tolist()}), np.intp)


def _best(rows: Candidates, among: Indexes, score: Numbers, size: int) -> Indexes:
    """Sorting every row is slow, so this tries the better ones first."""
    if len(among) > 2 * size:
        scores = score[among]
        better = _in_order(rows, among[scores >= np.partition(scores, -2 * size)[-2 * size]], score, per_message=2)
        if len(better) >= size:
            return better[:size]
    return _in_order(rows, among, score, per_message=2)[:size]


def _in_order(rows: Candidates, among: Indexes, score: Numbers, per_message: int) -> Indexes:
    """Best first, with at most so many passages of one message."""
    ties = reversed(rows.layout.tie_breakers)  # lexsort takes the most significant key last
    order = among[np.lexsort([*(-rows.columns[name][among] for name in ties), -score[among].round(6)])]
    messages = rows.message[order]
    grouped = np.argsort(messages, kind="stable")
    messages = messages[grouped]
    nth = np.empty_like(order)
    nth[grouped] = np.arange(len(order)) - messages.searchsorted(messages)
    return order[nth < per_message]
