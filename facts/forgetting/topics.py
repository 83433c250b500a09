"""All that a person has on a topic, for them to choose what to forget."""

from dataclasses import dataclass
from functools import partial

from core.accounts.actor import Actor
from core.search import engine
from facts.evidence import tool_calls
from facts.evidence.wording import names
from facts.forgetting import offers
from facts.forgetting.reach import Reach, reach_of
from facts.models import Fact
from sessions_app import cuts, exchanges
from sessions_app.models import Message, Passage

MAX_FACTS = 20
MAX_MESSAGES = 100
MAX_OFFERED = 20


@dataclass
class Found:
    """Closest first. `naming` are the facts and messages that have all of the topic's words."""

    facts: list[Fact]
    reach: Reach | None  # of the facts that name it
    messages: list[Message]  # of which something would stay
    naming: set[Fact | Message]
    is_cut: bool
    degraded: list[str]


def find(actor: Actor, topic: str) -> Found:
    names_it = partial(names, topic=topic)
    owned = Fact.objects.visible_to(actor).filter(owner=actor.person)
    results = engine.search(owned, topic, limit=MAX_FACTS)
    facts = [hit.row for hit in results.hits if hit.relevant or names_it(hit.row.content)]
    naming = [fact for fact in facts if names_it(fact.content)]
    reach = reach_of(actor, naming) if naming else None

    hits = engine.search(Passage.objects.visible_to(actor).filter(owner=actor.person), topic, limit=MAX_MESSAGES).hits
    ids = [hit.row.message_id for hit in hits if hit.relevant or names_it(hit.row.content)]
    ids += [message.pk for message in offers.offers(reach, actor, MAX_OFFERED)] if reach else []
    found = exchanges.holding(actor.person.pk, ids)
    stored = {message.pk: message for exchange in found for message in exchange.messages if not message.forgotten_at}
    going = reach.messages if reach else {}
    messages = [stored[pk] for pk in dict.fromkeys([*ids, *stored]) if pk in stored]
    rests = {one: cuts.without(one.original, {"spans": going[one]})["content"] for one in messages if going.get(one)}
    messages = [one for one in messages if one not in going or one in rests]

    calls = [one for exchange in found for one in tool_calls.revealing(exchange, names_it, names_it)]
    calls = [one for one in calls if one not in going and one not in messages and not one.forgotten_at]

    ticked: set[Fact | Message] = {*naming, *calls, *(one for one in messages if names_it(rests.get(one, one.content)))}
    is_cut = len(facts) == MAX_FACTS or len(hits) == MAX_MESSAGES <= len(ids)
    return Found(facts, reach, messages + calls, ticked, is_cut, results.degraded)
