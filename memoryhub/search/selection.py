"""From signals to an order: score every row, look closer at the best, and keep one passage of each message."""

from collections.abc import Callable

import numpy as np
from django.conf import settings

from memoryhub.search import matching, ranking
from memoryhub.search.candidates import Candidates, Indexes, Numbers
from memoryhub.search.query import Query
from memoryhub.search.ranking import Signals, total

SHORTLIST = 60


def choose(
    rows: Candidates, query: Query, limit: int, sketches_of: Callable[[Indexes], list[bytes]]
) -> tuple[Indexes, Signals]:
    """The best rows in order, with their signals."""
    signals = ranking.first_pass(rows, query)
    listed = shortlist(rows, query, signals, max(SHORTLIST, 2 * limit))
    if not len(listed):
        return listed, {}
    signals = {name: values[listed] for name, values in signals.items()}
    if query.meaning and settings.SEARCH_FUSION != "rrf":
        if query.meaning.words and query.fluency:
            signals |= ranking.second_pass(rows, query, listed, sketches_of(listed))
        signals |= ranking.stand_in(rows, query, listed, signals)

    score = np.zeros(len(rows))
    score[listed] = total(signals)
    best = _in_order(rows, listed, score, passages_each=1)[:limit]
    return best, {name: values[listed.searchsorted(best)] for name, values in signals.items()}


def shortlist(rows: Candidates, query: Query, signals: Signals, size: int) -> Indexes:
    # Context and priors move a row up, but never bring it in.
    evidence = ~np.isnan(rows["cosine"]) | (signals["keyword"] + signals["trigram"] + matching.named(rows, query) > 0)
    among = np.flatnonzero(evidence)
    lanes = signals["vector"] + signals["keyword"] + signals["trigram"]
    # The second pass will add to what the lanes found. It also needs the best matches as context, whoever said them.
    likely = _in_order(rows, among, total(signals) + lanes, passages_each=2)[:size]
    return np.union1d(likely, _in_order(rows, among, lanes, passages_each=2)[: size // 2])


def _in_order(rows: Candidates, among: Indexes, score: Numbers, passages_each: int) -> Indexes:
    """Best first, with at most so many passages of one message. Reinforcement and then recency only break ties."""
    ties = ["seq", "at"] if rows.are_turns else ["at", "reinforced"]
    order = among[np.lexsort([*(-rows[name][among] for name in ties), -score[among].round(6)])]
    grouped = np.argsort(rows.message[order], kind="stable")
    messages = rows.message[order][grouped]
    nth = np.empty_like(order)
    nth[grouped] = np.arange(len(order)) - messages.searchsorted(messages)
    return order[nth < passages_each]
