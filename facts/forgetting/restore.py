"""Finding what was forgotten, and bringing it back."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.errors import Forbidden, NotFound
from core.events import emit
from core.locks import lock_person
from facts import profile, versions
from facts.events import FactsRestored, audience_of
from facts.forgetting.forget import may_moderate
from facts.models import RESTORE_WINDOW, Forgetting
from sessions_app import message_erasure, signals


def restorable(actor: Actor) -> QuerySet[Forgetting]:
    return Forgetting.objects.visible_to(actor).filter(created_at__gt=timezone.now() - RESTORE_WINDOW)


def find(actor: Actor, **which: Any) -> Forgetting:
    """One of the actor's own or, for staff, one that staff made."""
    forgetting = restorable(actor).filter(**which).first()
    if not forgetting:  # a message can be forgotten from any project, and so restored
        forgetting = restorable(actor.across_projects()).filter(facts=None).filter(**which).first()
    if not forgetting and may_moderate(actor):
        forgetting = restorable(actor.as_moderator()).filter(**which).first()
    if not forgetting:
        raise NotFound("Nothing of that id was forgotten in the last 7 days.", "id")
    return forgetting


@transaction.atomic
def restore(actor: Actor, **which: Any) -> None:
    lock_person(find(actor, **which).owner_id)
    forgetting = find(actor, **which)
    if forgetting.by_staff and not actor.person.is_staff:
        raise Forbidden("Staff forgot this fact, so only staff can restore it.", "id")
    facts = list(versions.all_facts().filter(forgetting=forgetting))

    forgetting.facts.update(forgetting=None)
    versions.reopen_gaps(forgetting.relinked, forgetting.created_at)
    tombstones.remove_tombstones([fact.pk for fact in facts])
    emit(FactsRestored(actor, forgetting.owner_id, facts=[fact.pk for fact in facts], audience=audience_of(*facts)))
    tombstones.remove_tombstones([message.pk for message in message_erasure.restore(forgetting.pk)])
    signals.text_restored.send(None, forgetting_id=forgetting.pk)
    forgetting.traces.all().delete()
    forgetting.delete()
    for fact in facts:
        profile.refresh_for(fact)
