"""The ranking formula. A row's score is the sum of its signals, each times its weight."""

from collections.abc import Callable

import numpy as np
from django.conf import settings

from memoryhub.search import dates, matching, terms
from memoryhub.search.candidates import Candidates, Flags, Indexes, Numbers
from memoryhub.search.query import Query

Signals = dict[str, Numbers]

WEIGHTS = {
    # The lanes.
    "vector": 0.3,  # how far its cosine stands out among the reader's rows
    "keyword": 0.8,  # BM25, as a share of the best row's
    "trigram": 0.8,  # the same for words that were misspelt or cut short
    "words": 4.0,  # how close a match each word of the query finds among its words
    # For messages only.
    "context_keyword": 1.2,  # BM25 of it together with the messages around it
    "context_words": 11.0,  # `words`, likewise
    "reply": 1.1,  # the message before it is a question that matches the query
    "speaker": 2.5,  # the query names who said it
    "user": 2.5,  # a person said it, not the assistant
    "length": 0.5,  # "Thanks!" is seldom the answer
    "when": 2.0,  # the query asks when, and it mentions a time
    "date": 5.0,  # it was said in or soon after the time that the query names
}
SHORTLIST = 60
K1, B = 0.9, 0.4  # BM25's constants, as usual for short passages
CONTEXT = {-2: 0.3, -1: 0.5, 1: 0.5, 2: 0.3}
SAME = {"vector": 4.0, "words": 0.7, "context_words": 0.7}  # what a row that says just what was asked gets
RRF_K = 60
DAY = 86_400
EPOCH = 946_684_800  # PostgreSQL's


def rank(
    rows: Candidates, query: Query, limit: int, sketches_of: Callable[[Indexes], list[bytes]]
) -> tuple[Indexes, Signals]:
    """The best rows in order, one for each message, with their signals."""
    signals = first_pass(rows, query)
    shortlist = in_order(rows, np.flatnonzero(has_evidence(rows, query)), total(signals))
    # A long message must not fill the shortlist with its passages.
    shortlist = shortlist[nth_of_message(rows, shortlist) < 2][: max(SHORTLIST, 2 * limit)]
    if not len(shortlist):
        return shortlist, {}
    signals = {name: values[shortlist] for name, values in signals.items()}
    if query.meaning and query.fluency and settings.SEARCH_FUSION != "rrf":
        if query.meaning.words:
            signals |= second_pass(rows, query, shortlist, sketches_of(shortlist))
        signals = with_stand_in(signals, np.isnan(rows["cosine"][shortlist]), matching.coverage(rows, query)[shortlist])

    score = np.zeros(len(rows))
    score[shortlist] = total(signals)
    best = in_order(rows, shortlist, score)
    best = best[nth_of_message(rows, best) == 0][:limit]
    places = (best[:, None] == shortlist).argmax(axis=1)
    return best, {name: values[places] for name, values in signals.items()}


def first_pass(rows: Candidates, query: Query) -> Signals:
    """The signals that are cheap enough for every row."""
    rarity = matching.rarities(rows, query)
    exact, respelt = matching.counts(rows, query)
    length = 1 - B + B * rows.lengths / rows.lengths[: rows.sampled].mean()
    keyword, trigram = (bm25(counts, length, rarity) for counts in (exact, respelt))
    best = (keyword + trigram).max() or 1
    signals = {"vector": standing(rows) * query.fluency, "keyword": keyword / best, "trigram": trigram / best}
    if settings.SEARCH_FUSION == "rrf":
        return reciprocal_ranks(rows, signals)
    if rows.are_turns:
        signals |= conversation(rows, query, signals, exact + respelt, rarity)
    return weighted(signals)


def bm25(counts: Numbers, length: Numbers, rarity: Numbers) -> Numbers:
    return (counts / (counts + K1 * length[:, None])) @ rarity


def standing(rows: Candidates) -> Numbers:
    """Cosines as z-scores, so that any model gives the same scale."""
    cosine = rows["cosine"]
    usual = cosine[: rows.sampled][~np.isnan(cosine[: rows.sampled])]
    if len(usual) < 2:
        return np.nan_to_num(cosine) * 10
    return np.nan_to_num((cosine - usual.mean()) / max(usual.std(), 0.02))


def conversation(rows: Candidates, query: Query, lanes: Signals, counts: Numbers, rarity: Numbers) -> Signals:
    around = rows.beside(counts, list(CONTEXT))
    context = bm25(
        counts + sum(share * near for share, near in zip(CONTEXT.values(), around, strict=True)),
        np.full(len(rows), 0.55),
        rarity,
    )
    match = lanes["keyword"] + lanes["trigram"] + lanes["vector"] / 5
    [reply] = rows.beside(match * rows.count(terms.ASKS), [-1])
    return {
        "context_keyword": context / (context.max() or 1),
        "reply": reply,
        "speaker": matching.named(rows, query),
        "user": rows["by_user"],
        "length": np.log1p(np.minimum(rows.lengths, 200) / 10),
        "when": rows.count(terms.TELLS_TIME) if dates.asks_time(query.text) else np.zeros(len(rows)),
        "date": nearness(rows["at"] / 1e6 + EPOCH, query.spans),
    }


def nearness(said: Numbers, spans: list[tuple[float, float]]) -> Numbers:
    """1 within a span. It fades slowly afterwards, since people tell of things some days after they happen."""
    near = np.zeros(len(said))
    for start, end in spans:
        near = np.maximum(near, np.exp(-np.maximum((start - said) / 2, (said - end) / 7).clip(0, 50 * DAY) / DAY))
    return near


def second_pass(rows: Candidates, query: Query, shortlist: Indexes, sketches: list[bytes]) -> Signals:
    """Late interaction: each query word takes its best match among a row's words, and rare words count more."""
    assert query.meaning
    vectors = query.meaning.word_vectors
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9) / np.float32(vectors.shape[1] ** 0.5)
    best = np.zeros((len(shortlist), len(vectors)))
    sizes = np.array([len(sketch) for sketch in sketches]) // -(-vectors.shape[1] // 8)
    if sizes.any():
        packed = np.frombuffer(b"".join(sketches), np.uint8).reshape(sizes.sum(), -1)
        bits = np.unpackbits(packed, axis=1, count=vectors.shape[1])
        cosines = 2 * (bits.astype(np.float32) @ vectors.T) - vectors.sum(axis=1)
        best[sizes > 0] = np.maximum.reduceat(cosines, (np.cumsum(sizes) - sizes)[sizes > 0])

    rarity = dict(zip(query.terms, matching.rarities(rows, query), strict=True))
    shares = np.array([max((rarity.get(t, 1) for t in terms.terms(word)), default=1) for word in query.meaning.words])
    shares = shares / shares.sum() * query.fluency
    signals = {"words": best @ shares}
    if rows.are_turns:
        signals["context_words"] = np.max(rows.beside(best, [-2, -1, 0, 1], shortlist), axis=0) @ shares
    return weighted(signals)


def with_stand_in(signals: Signals, unembedded: Flags, covered: Numbers) -> Signals:
    """A row that awaits its vector is taken to match in meaning as well as it does in keywords."""
    if unembedded.all() or not unembedded.any():
        return signals
    meaning = {name: signals[name] for name in ("vector", "words", "context_words") if name in signals}
    others = total(meaning)[~unembedded]
    perfect = total(weighted({name: np.array([SAME[name]]) for name in meaning}))
    guess = others.min() + covered * (max(perfect[0], others.max()) - others.min())
    return signals | {"awaiting_vector": np.where(unembedded, np.maximum(guess - total(meaning), 0), 0)}


def reciprocal_ranks(rows: Candidates, lanes: Signals) -> Signals:
    """The alternative fusion: only a row's place in each lane counts."""
    fused = {}
    for lane, values in lanes.items():
        present = ~np.isnan(rows["cosine"]) if lane == "vector" else values > 0
        places = np.sort(-values[present]).searchsorted(-values) + 1
        fused[lane] = present * settings.SEARCH_WEIGHTS.get(lane, 1) / (RRF_K + places)
    return fused


def has_evidence(rows: Candidates, query: Query) -> Flags:
    """Context and priors move a row up, but never bring it in."""
    found: Flags = ~np.isnan(rows["cosine"]) | (matching.coverage(rows, query) > 0) | (matching.named(rows, query) > 0)
    return found


def in_order(rows: Candidates, among: Indexes, score: Numbers) -> Indexes:
    """Best first. Reinforcement and then recency only break ties."""
    ties = [rows["seq"], rows["at"]] if rows.are_turns else [rows["at"], rows["reinforced"]]
    return among[np.lexsort([-key[among] for key in (*ties, score.round(6))])]


def nth_of_message(rows: Candidates, order: Indexes) -> Indexes:
    """For each row, how many passages of its message come before it."""
    grouped = np.argsort(rows.message[order], kind="stable")
    messages = rows.message[order][grouped]
    nth = np.empty_like(order)
    nth[grouped] = np.arange(len(order)) - messages.searchsorted(messages)
    return nth


def total(signals: Signals) -> Numbers:
    summed: Numbers = np.sum(list(signals.values()), axis=0)
    return summed


def weighted(signals: Signals) -> Signals:
    weights = WEIGHTS | settings.SEARCH_WEIGHTS
    return {name: weights[name] * values for name, values in signals.items()}
