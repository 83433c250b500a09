"""Forgetting takes effect at once, and can be undone until it is erased."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from core.accounts.actor import Actor
from core.errors import Forbidden, NotFound
from core.events import emit
from core.locks import lock_person
from core.search import engine
from core.text.secrets import redact
from facts import citations, profile, reading, versions
from facts.events import FactsForgotten, MessageForgotten, audience_of
from facts.models import Fact, Forgetting
from sessions_app import access, message_erasure
from sessions_app.copies import remove_copies
from sessions_app.models import Message, Passage

MAX_MENTIONS = 20


@dataclass
class Reach:
    """What goes when a fact is forgotten."""

    versions: list[Fact]
    messages: QuerySet[Message]


def reach_of(fact: Fact) -> Reach:
    older = [old for old in versions.before([fact]) if old.owner_id == fact.owner_id and not old.forgetting_id]
    cited = Message.objects.filter(facts__in=[fact, *older], owner=fact.owner_id).values("pk")
    return Reach([fact, *older], Message.objects.filter(pk__in=cited))


def other_mentions(actor: Actor, fact: Fact) -> list[Message]:
    """The actor's own messages that say it too but would stay, such as the assistant's echo, in any project."""
    owned = Passage.objects.visible_to(actor.across_projects()).filter(owner=actor.person)
    passages = owned.exclude(message__in=reach_of(fact).messages)
    hits = engine.search(passages, fact.content, limit=MAX_MENTIONS, lanes=["keyword"]).hits
    ids = [hit.row.message_id for hit in hits if citations.says(hit.row.content, fact.content, [actor.person.name])]
    return list(Message.objects.filter(pk__in=ids).select_related("session").order_by("at", "seq"))


def forgettable(actor: Actor, fact_id: UUID, field: str = "id") -> Fact:
    fact = Fact.objects.visible_to(actor).filter(pk=fact_id).first()
    if not fact and may_moderate(actor):
        fact = Fact.objects.visible_to(actor.as_moderator()).filter(pk=fact_id).first()
    if not fact:
        raise reading.no_fact(field)
    if fact.owner_id != actor.person.pk and not may_moderate(actor):
        raise Forbidden("Only its owner, or staff, can forget a shared fact. Deprecate or supersede it.", field)
    return fact


def may_moderate(actor: Actor) -> bool:
    return actor.person.is_staff and not actor.shared_label


@transaction.atomic
def forget(actor: Actor, ids: Collection[UUID], reason: str = "", field: str = "id") -> list[Fact]:
    """Forget all of these facts or, if one may not be, none."""
    for owner_id in sorted({forgettable(actor, pk, field).owner_id for pk in ids}):
        lock_person(owner_id)
    facts = [forgettable(actor, pk, field) for pk in dict.fromkeys(ids)]
    for fact in facts:
        # One of the others may have taken it along as an older version.
        if held := versions.all_facts().select_for_update(no_key=True).filter(pk=fact.pk, forgetting=None).first():
            forget_one(actor, held, redact(reason)[0])
    return facts


def forget_one(actor: Actor, fact: Fact, reason: str) -> None:
    reach = reach_of(fact)
    set_aside(reach, Forgetting(owner_id=fact.owner_id, by_staff=fact.owner_id != actor.person.pk, reason=reason))
    profile.refresh_for(fact)
    ids = [version.pk for version in reach.versions]
    emit(FactsForgotten(actor, fact.owner_id, facts=ids, audience=audience_of(*reach.versions)))


def set_aside(reach: Reach, forgetting: Forgetting) -> None:
    ids = [version.pk for version in reach.versions]
    forgetting.relinked = versions.close_gaps(reach.versions)
    forgetting.save()
    Fact.objects.filter(pk__in=ids).update(forgetting=forgetting)
    forgetting.messages.set(reach.messages.only("pk"))
    message_erasure.blank(reach.messages)
    remove_copies(forgetting.owner_id, ids, [version.content for version in reach.versions])


@transaction.atomic
def forget_message(actor: Actor, handle: str, seq: int) -> Forgetting:
    """Facts that were drawn from the message stay. It may be in any project, as those of `other_mentions` are."""
    actor = actor.across_projects()
    lock_person(actor.person.pk)
    message = Message.objects.visible_to(actor).filter(session=access.find_spoken_in(actor, handle), seq=seq).first()
    if not message:
        raise NotFound("There is no such message.", "seq")
    if message.owner_id != actor.person.pk:
        raise Forbidden("Only its owner can forget a message.", "seq")
    if earlier := message.forgettings.filter(facts=None).first():
        return earlier
    forgetting = Forgetting.objects.create(owner=actor.person)
    forgetting.messages.add(message)
    message_erasure.blank(forgetting.messages.all())
    emit(MessageForgotten(actor, session=message.session_id, seq=seq))
    return forgetting
