"""The messages that stay but may be about what is forgotten, likeliest first.

Nothing that we can measure tells "pack the metformin" from "what is metformin?", so a person or a model decides.
"""

import math
from collections import Counter
from collections.abc import Iterator

from core.accounts.actor import Actor
from core.search import engine, indexing
from facts.evidence.signs import Signs, is_about_speaker
from facts.evidence.wording import key_terms
from facts.forgetting.reach import Reach
from sessions_app import exchanges
from sessions_app.exchanges import Exchange, passages_of
from sessions_app.models import SPOKEN, Message, Passage

MAX_FACTS = 10  # of one act, that are searched for
MAX_QUERIES = 4
HITS_PER_QUERY = 30
MAX_UNINDEXED = 60
WEIGHTS = {"fact": 1.0, "source": 1.0, "words": 0.3, "speaker": 0.1, "others": -0.15, "own": 0.3}
BONUS_IF_DOUBTFUL = 0.3
MIN_SCORE = 0.25


def offers(reach: Reach, actor: Actor, limit: int) -> list[Message]:
    """Only what the actor may read from where they call, in any project."""
    if reach.by_staff:
        return []
    scores: dict[Message, float] = {}
    for message, score in scored(reach, actor.across_projects()):
        stays = reach.messages.get(message, []) is not None and not message.forgotten_at
        if stays and score >= MIN_SCORE:
            scores[message] = max(score, scores.get(message, 0))
    readable = Message.objects.visible_to(actor.across_projects()).filter(pk__in=[one.pk for one in scores])
    ids = set(readable.values_list("pk", flat=True))
    return sorted((one for one in scores if one.pk in ids), key=lambda one: -scores[one])[:limit]


def scored(reach: Reach, actor: Actor) -> Iterator[tuple[Message, float]]:
    going = [message for message in reach.messages if message.role in SPOKEN]
    if not reach.facts:  # the rest of each message's exchange
        found = exchanges.holding(reach.owner_id, [message.pk for message in going])
        yield from ((message, MIN_SCORE) for exchange in found for message in exchange.messages)
    for fact, signs in list(reach.facts.items())[:MAX_FACTS]:
        said = [passage for source in reach.sources.get(fact, []) for passage in source.passages]
        found = candidates(reach, actor, [fact.content, *said][:MAX_QUERIES])
        yield from ranked(signs, said, found, {(one.session_id, one.first_seq) for one in reach.doubtful})


def candidates(reach: Reach, actor: Actor, queries: list[str]) -> list[Exchange]:
    owned = Passage.objects.visible_to(actor).filter(owner=reach.owner_id)
    hits = [hit for query in queries for hit in engine.search(owned, query, limit=HITS_PER_QUERY).hits]
    # A search by meaning does not find what was stored a moment ago.
    unindexed = indexing.stale(owned).order_by("-at").values_list("message", flat=True)[:MAX_UNINDEXED]
    ids = {hit.row.message_id for hit in hits} | {one.messages[0].pk for one in reach.doubtful}
    return exchanges.holding(reach.owner_id, ids.union(unindexed))


def ranked(
    signs: Signs, said: list[str], found: list[Exchange], doubtful: set[tuple[object, int]]
) -> Iterator[tuple[Message, float]]:
    signs.prepare(found, closely=False)
    terms = {exchange: key_terms(exchange.text) for exchange in found}
    counts = Counter(term for some in terms.values() for term in some)
    wanted = signs.statement.terms | key_terms(" ".join(said))
    for exchange in found:
        can_judge = signs.can_judge(exchange)
        rarity = sum(1 / counts[term] for term in terms[exchange] & wanted)
        signals = {
            "fact": signs.likeness(exchange.passages) * can_judge,
            "source": signs.similarity.between(exchange.passages, said) * can_judge,
            "words": math.log1p(rarity),
            "speaker": signs.statement.is_personal and is_about_speaker(exchange.messages),
            "others": signs.is_about_others(exchange),
        }
        score = sum(WEIGHTS[name] * value for name, value in signals.items())
        score += BONUS_IF_DOUBTFUL * ((exchange.session_id, exchange.first_seq) in doubtful)
        for message in exchange.messages:
            yield message, score + WEIGHTS["own"] * signs.likeness(passages_of(message)) * can_judge
