"""Renaming, finishing, archiving, resuming and erasing a session."""

from django.db import transaction
from django.db.models import Q

from memoryhub.accounts import audit, tombstones
from memoryhub.accounts.actor import Actor
from memoryhub.accounts.models import Scope
from memoryhub.errors import Forbidden
from memoryhub.locks import lock_person
from sessions_app import access, blanking, budget, echoes, signals
from sessions_app.models import Message, Note, Passage, Session, Status


@transaction.atomic
def update(
    actor: Actor, handle: str, *, title: str | None = None, status: str | None = None, budget_tokens: int | None = None
) -> Session:
    session = access.locked(access.find_writable(actor, handle))
    if title is not None:
        session.title = title
    session.budget_tokens = budget_tokens or session.budget_tokens
    session.status = status or session.status
    session.save()
    if status and status != Status.ACTIVE:
        signals.finished.send(None, session=session)
    budget.compact_if_near(session)
    return session


@transaction.atomic
def erase(actor: Actor, handle: str) -> None:
    """Erase what the actor put into a session. It goes whole unless other people's messages remain in it."""
    actor.require(Scope.ERASE)
    lock_person(actor.person.pk)
    session = access.locked(access.find(actor, handle))
    if session.owner_id != actor.person.pk and not session.messages.filter(owner=actor.person).exists():
        raise Forbidden("Only those who opened a session or wrote in it can erase their part of it.", "session")
    withdraw(session, actor.person.pk)
    audit.record(actor, "session.erase", session=str(session.pk))


def withdraw(session: Session, person_id: int) -> None:
    others = session.messages.exclude(owner=person_id)
    if not others.exclude(forgotten_at__isnull=False, withheld__isnull=True).exists():
        return delete(session)
    blanking.erase(session.messages.filter(owner=person_id))
    session.notes.filter(owner=person_id).delete()
    Session.objects.filter(pk=session.pk, owner=person_id).update(title="")
    return None


def delete(session: Session) -> None:
    ids = [session.pk, *session.messages.values_list("pk", flat=True)]
    tombstones.bury(ids)
    Passage.objects.filter(session=session).delete()
    Message.objects.filter(session=session).only("pk").delete()
    Session.objects.filter(pk=session.pk).delete()
    echoes.scrub(session.owner_id, ids)


def withdraw_everywhere(person_id: int) -> None:
    """The person is locked."""
    spoke_in = Message.objects.filter(owner=person_id).values("session")
    noted_in = Note.objects.filter(owner=person_id).values("session")
    sessions = Session.objects.filter(Q(owner=person_id) | Q(pk__in=spoke_in) | Q(pk__in=noted_in))
    for session in sessions.order_by("pk"):
        withdraw(access.locked(session), person_id)
