"""Messages that belong to a forgetting but are stored after it. Many agents store a turn only when it is over."""

from functools import cache, partial
from typing import Any
from uuid import UUID

from django.dispatch import receiver
from django.utils import timezone

from core.accounts.actor import Actor
from facts.evidence import cues, requests, tool_calls
from facts.evidence.parts import Part
from facts.evidence.signs import is_about_speaker
from facts.evidence.sources import RECENT
from facts.evidence.wording import key_terms
from facts.forgetting import forget, traces
from facts.models import Fact, Forgetting, Trace
from sessions_app import exchanges, signals, tool_copies
from sessions_app.exchanges import Exchange, text_of
from sessions_app.models import Message, Role, Session


@receiver(signals.copies_arrived)
def scrub_copies(messages: list[Message], ids: set[UUID], **kwargs: Any) -> None:
    facts = Fact.objects.filter(pk__in=ids).exclude(forgetting=None).values_list("forgetting", "pk")
    said = Forgetting.messages.through.objects.filter(message__in=ids).values_list("forgetting", "message")
    for forgetting_id, pk in [*facts, *said]:
        tool_copies.scrub_ids(messages, {pk}, forgetting_id)


@receiver(signals.appended)
def take_late(actor: Actor, session: Session, messages: list[Message], **kwargs: Any) -> None:
    owner_id = actor.person.pk
    since = min(timezone.now() - RECENT, *(message.at for message in messages))
    if not (recent := list(traces.recent(owner_id).filter(created_at__gte=since))):
        return
    digests = cache(lambda text: traces.digests(owner_id, key_terms(text)))

    def names_it(trace: Trace, text: str) -> bool:
        return not digests(text).isdisjoint(trace.terms or ())

    for exchange in exchanges.holding(owner_id, [message.pk for message in messages]):
        new = [message for message in messages if exchange.first_seq <= message.seq <= exchange.last_seq]
        tools = tools_used(new)
        # An exchange does not hold a message that has been erased.
        prompt = exchange.prompt or session.messages.filter(seq=exchange.first_seq).first()
        for trace in recent:
            if going := going_of(trace, exchange, prompt, new, tools, partial(names_it, trace)):
                forget.take_too(owner_id, trace.forgetting, going)
                session.refresh_from_db()


def tools_used(new: list[Message]) -> set[tuple[str, UUID]]:
    """Each of our tools that was called, with each id in its result."""
    results = [message for message in new if message.role == Role.TOOL and message.mentions]
    named = {result: tool_copies.call_of(result)[1].get("name", "") for result in results}
    tools = ("memory_forget", "memory_remember")
    return {(tool, pk) for one, name in named.items() for tool in tools if name.endswith(tool) for pk in one.mentions}


def going_of(
    trace: Trace,
    exchange: Exchange,
    prompt: Message | None,
    new: list[Message],
    tools: set[tuple[str, UUID]],
    names_it: requests.NamesIt,
) -> dict[Message, Part]:
    is_recent = trace.created_at > timezone.now() - RECENT
    if prompt and prompt.pk in trace.prompt_ids:
        going = replies_to(prompt, [reply for reply in exchange.replies if reply in new], names_it) if is_recent else {}
    elif is_recent and (("memory_forget", trace.fact_id) in tools or is_request(trace, exchange, names_it)):
        going = requests.parts_of(exchange, names_it)
        traces.add_request(trace, exchange)
    elif ("memory_remember", trace.fact_id) in tools or said_it_before(trace, exchange, names_it):
        going = dict.fromkeys(exchange.messages)
    else:
        return {}
    return going | dict.fromkeys(tool_calls.revealing(exchange, names_it, names_it) if is_recent else [])


def replies_to(prompt: Message, replies: list[Message], names_it: requests.NamesIt) -> dict[Message, Part]:
    """If only a part of the person's message went, a reply may well be to the rest."""
    if prompt.forgotten_at:
        return dict.fromkeys(replies)
    return requests.concerned(replies, names_it)


def is_request(trace: Trace, exchange: Exchange, names_it: requests.NamesIt) -> bool:
    if requests.is_request(exchange, names_it, is_current=False):
        return True
    if exchange.session_id != trace.asked_in or not requests.is_request(exchange, names_it, is_current=True):
        return False
    # It must be the exchange that was open when the fact was forgotten, or the first one since.
    between = {"seq__gt": trace.asked_at_seq, "seq__lt": exchange.first_seq}
    return not Message.objects.filter(session=exchange.session_id, role=Role.USER, **between).exists()


def said_it_before(trace: Trace, exchange: Exchange, names_it: requests.NamesIt) -> bool:
    """In the session that the fact came from. Said after the forgetting, the same words are new."""
    if exchange.session_id != trace.said_in or exchange.messages[0].at > trace.created_at:
        return False
    is_own = is_about_speaker(exchange.messages[:1]) and not cues.other_people(exchange.prompt_text)
    return is_own and any(names_it(text_of(message)) for message in exchange.messages)
