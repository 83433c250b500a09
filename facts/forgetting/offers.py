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
MAX_SAID = 12
WEIGHTS = {
    "fact": 1.0,  # in meaning
    "source": 1.0,  # in meaning, to the messages that go
    "near words": 1.0,
    "rare words": 0.1,  # shared with the messages that go
    "speaker": 0.15,  # it speaks of the person
    "others": -0.15,  # it speaks of somebody else
    "doubtful": 0.8,  # it comes right after what goes, or the fact was remembered there
    "own": 0.3,  # the message by itself, where the rest is of its exchange
}
MIN_SCORE = 0.3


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
        sessions = {source.session_id for source in reach.sources.get(fact, [])}
        said = [text for message in going if message.session_id in sessions for text in passages_of(message)]
        found = candidates(reach, actor, [fact.content, *said][:MAX_QUERIES])
        yield from ranked(signs, said[:MAX_SAID], found, {(one.session_id, one.first_seq) for one in reach.doubtful})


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
    wanted, similarity = signs.statement.terms | key_terms(" ".join(said)), signs.similarity
    is_source_readable = similarity.can_judge(" ".join(said))
    for exchange in found:
        can_judge, passages = signs.can_judge(exchange), exchange.passages
        # Even in a language that the embedder cannot read, it tells a little. Between two languages it tells nothing.
        is_comparable = similarity.can_judge(exchange.text) == is_source_readable
        signals = {
            "fact": can_judge and similarity.overall([signs.statement.text], passages),
            "source": is_comparable and similarity.overall(said or [signs.statement.text], passages),
            "near words": can_judge and similarity.word_by_word(signs.statement.text, passages),
            "rare words": math.log1p(sum(1 / counts[term] for term in terms[exchange] & wanted))
            * (1 if can_judge else 3),
            "speaker": signs.statement.is_personal and is_about_speaker(exchange.messages),
            "others": signs.is_about_others(exchange),
            "doubtful": (exchange.session_id, exchange.first_seq) in doubtful,
        }
        for message in exchange.messages:
            signals["own"] = can_judge and signs.likeness(passages_of(message))
            yield message, sum(WEIGHTS[name] * value for name, value in signals.items())
