"""Forgetting takes effect at once, and can be undone until it is erased. `reach.py` says what goes."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, partial
from itertools import groupby
from uuid import UUID

from django.db import transaction
from django.db.models import Count

from core.accounts.actor import Actor
from core.errors import Forbidden, NotFound
from core.events import emit
from core.locks import lock_person
from core.providers import chat
from core.text.secrets import redact
from facts import profile, reading, versions
from facts.events import FactsForgotten, MessageForgotten, audience_of
from facts.evidence.parts import Part, text_in
from facts.evidence.wording import key_terms, names, stem
from facts.forgetting import offers, sorting, traces
from facts.forgetting.reach import Reach, reach_of
from facts.models import Fact, Forgetting
from sessions_app import access, message_erasure, resends
from sessions_app.copies import Removed, remove_copies
from sessions_app.exchanges import text_of
from sessions_app.models import SPOKEN, Cut, Message, Passage


def forgettable(actor: Actor, fact_id: UUID, field: str = "id") -> Fact:
    fact = Fact.objects.visible_to(actor).filter(pk=fact_id).first()
    if not fact and may_moderate(actor):
        fact = Fact.objects.visible_to(actor.as_moderator()).filter(pk=fact_id).first()
    if not fact:
        raise reading.no_fact(field)
    if fact.owner_id != actor.person.pk and not may_moderate(actor):
        raise Forbidden("Only its owner, or staff, can forget a shared fact. Deprecate or supersede it.", field)
    return versions.as_edited(fact)


def may_moderate(actor: Actor) -> bool:
    return actor.person.is_staff and not actor.shared_label


def forgettable_messages(actor: Actor, ids: Collection[UUID], field: str = "message_ids") -> list[Message]:
    """They may be in any project, as offered ones are."""
    found = list(Message.objects.visible_to(actor.across_projects()).filter(pk__in=ids).select_related("session"))
    if len(found) < len(set(ids)):
        raise NotFound("There is no such message.", field)
    if any(message.owner_id != actor.person.pk for message in found):
        raise Forbidden("Only its owner can forget a message.", field)
    return found


def plan(actor: Actor, ids: Collection[UUID], message_ids: Collection[UUID] = (), field: str = "id") -> list[Reach]:
    """What forgetting these would take, for each owner."""
    facts = sorted((forgettable(actor, pk, field) for pk in dict.fromkeys(ids)), key=lambda fact: fact.owner_id)
    by_owner = {owner_id: list(theirs) for owner_id, theirs in groupby(facts, key=lambda fact: fact.owner_id)}
    messages = {actor.person.pk: forgettable_messages(actor, message_ids)} if message_ids else {}
    return [reach_of(actor, by_owner.get(pk, []), messages.get(pk, [])) for pk in by_owner | messages]


def chosen_by_model(actor: Actor, ids: Collection[UUID], field: str = "id") -> list[UUID]:
    """The offered messages that a chat model, if there is one, would forget too. Call it before taking a lock."""
    reaches = plan(actor, ids, field=field) if chat.configured() else []
    asked = [(list(reach.facts), offers.offers(reach, actor, sorting.MAX_MESSAGES)) for reach in reaches]
    return [message.pk for facts, offered in asked for message in sorting.revealing(facts, offered)]


@transaction.atomic
def forget(
    actor: Actor,
    ids: Collection[UUID],
    reason: str = "",
    *,
    message_ids: Collection[UUID] = (),
    topic: str = "",
    field: str = "id",
) -> dict[Forgetting, Reach]:
    """Forget all of these or, if one may not be, none. It is one entry for each owner."""
    for owner_id in sorted({actor.person.pk, *(forgettable(actor, pk, field).owner_id for pk in ids)}):
        lock_person(owner_id)
    done = {}
    for reach in plan(actor, ids, message_ids, field) or [Reach(Actor(actor.person))] * bool(topic):
        reach.topic = topic
        forgetting = Forgetting(owner_id=reach.owner_id, by_staff=reach.by_staff, reason=redact(reason)[0])
        set_aside(reach, forgetting)
        traces.leave(reach, forgetting, actor)
        for fact in reach.facts:
            profile.refresh_for(fact)
        if reach.facts:
            audience = audience_of(*reach.facts)
            emit(FactsForgotten(actor, reach.owner_id, facts=[fact.pk for fact in reach.facts], audience=audience))
        else:
            for message in reach.messages:
                emit(MessageForgotten(actor, session=message.session_id, seq=message.seq))
        done[forgetting] = reach
    return done


def what_went(forgetting: Forgetting) -> Reach:
    reach = Reach(Actor(forgetting.owner), forgetting.by_staff)
    reach.add(versions.all_facts().filter(forgetting=forgetting).order_by("-version", "created_at"))
    cuts = Cut.objects.filter(forgetting_id=forgetting.pk, message__forgettings=forgetting).select_related("message")
    for one in cuts.order_by("message__at", "message__seq"):
        if not one.part or "spans" in one.part:
            reach.take(one.message, [(start, end) for start, end in one.part["spans"]] if one.part else None)
    return reach


def set_aside(reach: Reach, forgetting: Forgetting) -> None:
    rows = versions.all_facts().filter(pk__in=reach.fact_ids)
    forgetting.relinked = versions.close_gaps(list(rows.order_by("pk").select_for_update(no_key=True)))
    forgetting.save()
    rows.update(forgetting=forgetting)
    cut(forgetting, reach.messages)
    remove_copies(removed_by(reach, forgetting.pk))


def take_too(owner_id: int, forgetting: Forgetting | None, messages: dict[Message, Part]) -> None:
    """Add messages to an earlier forgetting. If that has been erased, so are they."""
    rows = Message.objects.unerased().filter(pk__in=[message.pk for message in messages])
    if new := {
        message: messages[message] for message in (rows.exclude(forgettings=forgetting) if forgetting else rows)
    }:
        cut(forgetting, new)
        remove_copies(
            Removed(owner_id, [message.pk for message in new], texts_of(new), forgetting.pk if forgetting else None)
        )


def cut(forgetting: Forgetting | None, messages: dict[Message, Part]) -> None:
    if forgetting:
        forgetting.messages.add(*messages)
    resends.block(messages)
    pk = forgetting.pk if forgetting else None
    parts = {message.pk: {} if part is None else {"spans": part} for message, part in messages.items()}
    message_erasure.apply(
        [Cut(forgetting_id=pk, message_id=message_id, part=part) for message_id, part in parts.items()]
    )


def removed_by(reach: Reach, forgetting_id: UUID | None = None) -> Removed:
    ids = [*reach.fact_ids, *(message.pk for message in reach.messages)]
    if reach.by_staff:  # copies by text may be the owner's private notes
        return Removed(reach.owner_id, ids, forgetting_id=forgetting_id)
    going: dict[UUID, set[str]] = defaultdict(set)
    for message, part in reach.messages.items() if reach.facts else ():
        going[message.session_id] |= key_terms(text_in(message, part)) if message.role in SPOKEN else set()
    for fact, signs in reach.facts.items():
        going[fact.session_id or fact.pk] |= signs.statement.terms

    @cache
    def staying(session_id: UUID) -> set[str]:
        passages = Passage.objects.filter(session=session_id).exclude(message__in=list(reach.messages))
        return {stem(term) for terms in passages.values_list("terms", flat=True) for term in terms.split()}

    def paraphrases(text: str, session_id: UUID) -> bool:
        around = (going[session_id], partial(staying, session_id))
        return names(text, reach.topic) or any(signs.is_given_away_by(text, *around) for signs in reach.facts.values())

    texts = [*((fact.content, None) for fact in reach.facts), *texts_of(reach.messages)]
    texts += [(reach.topic, None)] if reach.topic else []
    return Removed(reach.owner_id, ids, texts, forgetting_id, paraphrases)


def texts_of(messages: dict[Message, Part]) -> list[tuple[str, UUID | None]]:
    whole = [(0, None)]
    return [(text_of(one)[start:end], one.session_id) for one, part in messages.items() for start, end in part or whole]


@transaction.atomic
def forget_message(actor: Actor, handle: str, seq: int) -> Forgetting:
    """Facts that were drawn from the message stay."""
    anywhere = actor.across_projects()
    lock_person(actor.person.pk)
    found = Message.objects.visible_to(anywhere).filter(session=access.find_spoken_in(anywhere, handle), seq=seq)
    if not (message := found.first()):
        raise NotFound("There is no such message.", "seq")
    forgettable_messages(actor, [message.pk], "seq")
    alone = Forgetting.objects.filter(facts=None).annotate(count=Count("messages")).filter(count=1)
    if earlier := alone.filter(pk__in=message.forgettings.all()).first():
        return earlier
    [forgetting] = forget(actor, [], message_ids=[message.pk])
    return forgetting
