"""The ranking formula. A row's score is the sum of its signals, each times its weight."""

import re

import numpy as np
from django.conf import settings

from core.search import dates
from core.search.candidates import Candidates, Indexes, Numbers
from core.search.matching import Matches, closest_words
from core.search.query import Query

Signals = dict[str, Numbers]

WEIGHTS = {
    # For every model.
    "vector": 0.45,  # how far its cosine stands out among the reader's rows
    "keyword": 0.8,  # BM25, as a share of the best row's
    "trigram": 0.8,  # the same, for words that were misspelt or cut short
    "words": 6.0,  # how close a match each word of the query finds among its words
    "date": 5.0,  # it dates from the time that the query names, or soon after
    # For a model that declares neighbours, as messages do.
    "context_keyword": 1.2,  # BM25 of it together with the messages around it
    "context_words": 10.0,  # `words`, likewise
    "reply": 1.1,  # the message before it is a question that matches the query
    "speaker": 2.5,  # the query names who said it
    "user": 2.5,  # a person said it, and the query is not about what the assistant said
    "opening": 1.0,  # a conversation's first messages say what it is about; later ones take that for granted
    "length": 0.8,  # "Thanks!" is seldom the answer
    "when": 2.0,  # the query asks when, and it mentions a time
}
K1, B = 0.9, 0.4  # BM25's constants, as usual for short passages
CONTEXT_WEIGHTS = {-2: 0.3, -1: 0.5, 1: 0.5, 2: 0.3}  # what a term in the message at each offset counts for
EXACT_MATCH = {"vector": 4.0, "words": 0.7, "context_words": 0.7}  # the values for a row that repeats the query
LENGTH_PENALTY = 0.08  # what a word's best match gains by chance alone when a passage is e times as long
TYPICAL_LENGTH = 100  # bytes of terms
DATE_SCALE = 0.4  # rows without neighbours have fewer signals, so the full boost would act as a filter
KEYWORD_ONLY_GAIN = 2.0  # the extra weight of keywords when there is no second pass
RRF_K = 60
DAY = 86_400
POSTGRES_EPOCH = 946_684_800

_ABOUT_ASSISTANT = re.compile(
    r"(?<!can )(?<!could )\byou (?:\w+ )?(?:\w{2,}[^e\W]ed|said|told|gave|wrote|made)\b|\bdid you\b|你(?:说|推荐|建议)",
    re.IGNORECASE,
)


def first_pass(matches: Matches) -> Signals:
    """The signals that are cheap enough for every row."""
    rows, query = matches.rows, matches.query
    length = 1 - B + B * rows.lengths[:, None] / rows.lengths[: rows.sample_size].mean()
    keyword, trigram = bm25(matches.exact, length, matches.idf), bm25(matches.fuzzy, length, matches.idf)
    best = (keyword + trigram).max() or 1
    lanes = {"vector": z_scores(rows), "keyword": keyword / best, "trigram": trigram / best}
    if settings.SEARCH_FUSION == "rrf":
        return reciprocal_ranks(rows, query, lanes)
    lanes["vector"] *= embedding_confidence(query)
    lanes["date"] = date_proximity(rows["time"], query.spans) * (1 if rows.layout.has_neighbours else DATE_SCALE)
    if not rows.layout.has_neighbours:
        return weighted(lanes)
    # Without the second pass, the keyword lanes carry its weight too. Otherwise the priors would drown them.
    gain = 1 + KEYWORD_ONLY_GAIN * (1 - (query.script_coverage if query.embedding and query.embedding.words else 0))
    context = context_signals(matches, lanes)
    lanes["keyword"], lanes["trigram"] = gain * lanes["keyword"], gain * lanes["trigram"]
    context["context_keyword"] *= gain
    return weighted(lanes | context | priors(matches))


def bm25(counts: Numbers, length: Numbers | float, idf: Numbers) -> Numbers:
    scores: Numbers = (counts / (counts + K1 * length)) @ idf
    return scores


def z_scores(rows: Candidates) -> Numbers:
    """Cosines as z-scores, so that any model gives the same scale."""
    cosine = rows["cosine"]
    sample = cosine[: rows.sample_size][~np.isnan(cosine[: rows.sample_size])]
    if len(sample) < 2:
        return np.nan_to_num(cosine) * 10
    scores: Numbers = np.nan_to_num((cosine - sample.mean()) / max(sample.std(), 0.02))
    return scores


def embedding_confidence(query: Query) -> float:
    """In a script that the embedder cannot read, it only orders rows that keywords cannot tell apart."""
    return max(query.script_coverage**2, 0.01)


def context_signals(matches: Matches, lanes: Signals) -> Signals:
    nearby = matches.rows.neighbour_values(matches.counts, list(CONTEXT_WEIGHTS))
    around = nearby.transpose(1, 2, 0) @ list(CONTEXT_WEIGHTS.values())
    context = bm25(matches.counts + around, 0.55, matches.idf)
    match = lanes["keyword"] + lanes["trigram"] + lanes["vector"] / 5
    reply = matches.rows.neighbour_values((match * matches.asks)[:, None], [-1]).ravel()
    return {"context_keyword": context / (context.max() or 1), "reply": reply}


def priors(matches: Matches) -> Signals:
    rows, query = matches.rows, matches.query
    return {
        "speaker": matches.speaker_named,
        "user": rows["by_user"] * (not _ABOUT_ASSISTANT.search(query.text)),
        "opening": (rows["position"] <= 2) * 1.0,
        "length": np.log1p(np.minimum(rows.lengths, 200) / 10),
        "when": matches.tells_time * dates.asks_time(query.text),
    }


def date_proximity(times: Numbers, spans: list[tuple[float, float]]) -> Numbers:
    """1 within a span. It fades slowly afterwards, since people tell of things some days after they happen."""
    seconds, near = times / 1e6 + POSTGRES_EPOCH, np.zeros(len(times))
    for start, end in spans:
        near = np.maximum(near, np.exp(-np.maximum((start - seconds) / 2, (seconds - end) / 7).clip(0, 50 * DAY) / DAY))
    return near


def second_pass(matches: Matches, shortlist: Indexes, sketches: list[bytes]) -> Signals:
    """Late interaction: each query word takes its best match among a row's words, and rare words count more."""
    rows, query = matches.rows, matches.query
    assert query.embedding
    best = closest_words(query.embedding.word_vectors, sketches)
    word_weights = matches.word_weights(query.embedding.words) * embedding_confidence(query)
    if not rows.layout.has_neighbours:
        return weighted({"words": best @ word_weights})
    best -= LENGTH_PENALTY * np.log(np.maximum(rows.lengths[shortlist, None] / TYPICAL_LENGTH, 1))
    around = rows.neighbour_values(best, [-2, -1, 0, 1], shortlist).max(axis=0)
    return weighted({"words": best @ word_weights, "context_words": around @ word_weights})


def impute_missing_vectors(matches: Matches, shortlist: Indexes, signals: Signals) -> Signals:
    """A row that awaits its vector is taken to match in meaning as well as it does in keywords."""
    waiting = np.isnan(matches.rows["cosine"][shortlist])
    if waiting.all() or not waiting.any():
        return {}
    names, confidence = [name for name in EXACT_MATCH if name in signals], embedding_confidence(matches.query)
    semantic = total({name: signals[name] for name in names})
    exact = total(weighted({name: np.array([EXACT_MATCH[name] * confidence]) for name in names}))
    low, high = semantic[~waiting].min(), max(semantic[~waiting].max(), exact[0])
    estimate = low + matches.coverage()[shortlist] * (high - low)
    return {"awaiting_vector": waiting * np.maximum(estimate - semantic, 0)}


def reciprocal_ranks(rows: Candidates, query: Query, lanes: Signals) -> Signals:
    """The alternative fusion: only a row's rank in each lane counts."""
    fused = {}
    for lane, values in lanes.items():
        present = ~np.isnan(rows["cosine"]) if lane == "vector" else values > 0
        ranks = np.sort(-values[present]).searchsorted(-values) + 1
        weight = settings.SEARCH_WEIGHTS.get(lane, 1) * (embedding_confidence(query) if lane == "vector" else 1)
        fused[lane] = present * weight / (RRF_K + ranks)
    return fused


def weighted(signals: Signals) -> Signals:
    weights = WEIGHTS | settings.SEARCH_WEIGHTS
    return {name: weights[name] * values for name, values in signals.items()}


def total(signals: Signals) -> Numbers:
    summed: Numbers = np.sum(list(signals.values()), axis=0)
    return summed
