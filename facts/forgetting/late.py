"""Messages that belong to a forgetting but are stored after it. Many agents store a turn only when it is over."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.dispatch import receiver
from django.utils import timezone

from core.accounts.actor import Actor
from facts.evidence import cues, requests
from facts.evidence.signs import is_about_speaker
from facts.evidence.sources import RECENT
from facts.evidence.wording import Statement, key_terms, tokens
from facts.forgetting import forget, traces
from facts.models import Fact, Forgetting, Trace
from sessions_app import exchanges, signals, tool_copies
from sessions_app.exchanges import Exchange
from sessions_app.models import Message, Role, Session


@receiver(signals.copies_arrived)
def scrub_copies(messages: list[Message], ids: set[UUID], **kwargs: Any) -> None:
    facts = Fact.objects.filter(pk__in=ids).exclude(forgetting=None).values_list("forgetting", "pk")
    said = Forgetting.messages.through.objects.filter(message__in=ids).values_list("forgetting", "message")
    for forgetting_id, pk in [*facts, *said]:
        tool_copies.scrub_ids(messages, {pk}, forgetting_id)


@receiver(signals.appended)
def take_late(actor: Actor, session: Session, messages: list[Message], **kwargs: Any) -> None:
    since = min(timezone.now() - RECENT, *(message.at for message in messages))
    if not (found := list(traces.recent(actor.person.pk).filter(created_at__gte=since))):
        return
    taken = False
    for exchange in exchanges.holding(actor.person.pk, [message.pk for message in messages]):
        terms = traces.digests(actor.person.pk, key_terms(exchange.text))
        for trace in found:
            if going := going_of(trace, exchange, terms, messages[0].seq):
                forget.take_too(trace.owner_id, trace.forgetting, dict.fromkeys(going))
                taken = True
    if taken:
        session.refresh_from_db()


def going_of(trace: Trace, exchange: Exchange, terms: set[UUID], first_new_seq: int) -> Collection[Message]:
    wanted = set(trace.terms or ())
    prompt, is_recent = exchange.prompt, trace.created_at > timezone.now() - RECENT
    if prompt and prompt.pk in trace.prompt_ids:
        replies = [reply for reply in exchange.replies if reply.seq >= first_new_seq]
        # If only a part of the person's message went, a reply may well be to the rest.
        return replies + calls_of(trace, exchange) if is_recent and (prompt.forgotten_at or wanted & terms) else []
    is_asked = is_recent and requests.is_request(
        exchange, is_current=is_current(trace, exchange), names_it=bool(wanted & terms)
    )
    return exchange.messages + calls_of(trace, exchange) if is_asked or said_it_before(trace, exchange, terms) else []


def is_current(trace: Trace, exchange: Exchange) -> bool:
    """Whether it was the last one when the fact was forgotten from its session, or is the first one since."""
    if exchange.session_id != trace.asked_in or exchange.last_seq < trace.asked_at_seq:
        return False
    between = {"seq__gt": trace.asked_at_seq, "seq__lt": exchange.first_seq}
    return not Message.objects.filter(session=exchange.session_id, role=Role.USER, **between).exists()


def said_it_before(trace: Trace, exchange: Exchange, terms: set[UUID]) -> bool:
    """Said after the forgetting, the same words are new."""
    if not trace.fact_id or not (wanted := set(trace.terms or ())):
        return False
    results = exchange.rows().filter(role=Role.TOOL, is_tool_copy=True, mentions__contains=[trace.fact_id])
    calls = (tool_copies.call_of(result)[1].get("name", "") for result in results)
    if wanted & terms and any(name.endswith("memory_remember") for name in calls):
        return True
    if exchange.messages[0].at > trace.created_at or cues.other_people(exchange.prompt_text):
        return False
    if exchange.session_id == trace.said_in:
        return bool(wanted & terms) and is_about_speaker(exchange.messages[:1])
    return wanted <= terms and states_it(trace, exchange.prompt_text)


def states_it(trace: Trace, text: str) -> bool:
    """The fact's text may be erased by now, so it is pieced together from the words of this text that it had."""
    wanted = set(trace.terms or ())
    said = tokens(text)
    places = [place for place, token in enumerate(said) if traces.digests(trace.owner_id, token.terms) & wanted]
    kept = [token.word for place, token in enumerate(said) if place in places or token.word in cues.PREPOSITIONS]
    return bool(places and Statement(" ".join(["user", *kept])).stated_in(text))


def calls_of(trace: Trace, exchange: Exchange) -> list[Message]:
    """Its tool calls that have a word of the fact. Our own tools' results have lost the fact already."""
    calls = exchange.rows().filter(role=Role.ASSISTANT).exclude(tool_calls=[])
    said = {one: key_terms(" ".join(call["arguments"] for call in one.original["tool_calls"])) for one in calls}
    return [one for one, terms in said.items() if traces.digests(trace.owner_id, terms) & set(trace.terms or ())]
