"""Renaming, finishing, archiving, resuming and erasing a session."""

from collections.abc import Collection
from itertools import islice
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.accounts.labels import SHARED
from core.accounts.models import Scope
from core.errors import Forbidden
from core.events import emit
from core.locks import lock_person
from sessions_app import access, budget, extraction, keys, resends, signals
from sessions_app.copies import Removed, remove_copies
from sessions_app.events import SessionErased
from sessions_app.models import Message, Session, Status

BATCH = 1_000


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
        extraction.queue(session, session.last_seq)
    budget.compact_if_near(session)
    return session


@transaction.atomic
def erase(actor: Actor, handle: str) -> None:
    """Erase what the actor put into a session. It goes whole unless other people's messages remain in it."""
    actor.require(Scope.ERASE)
    lock_person(actor.person.pk)
    session = access.locked(access.find_spoken_in(actor, handle))
    if session.owner_id != actor.person.pk and not session.messages.filter(owner=actor.person).exists():
        raise Forbidden("Only those who opened a session or wrote in it can erase their part of it.", "session")
    withdraw(Session.objects.filter(pk=session.pk), actor.person.pk)
    emit(SessionErased(actor, session=session.pk))


def withdraw(sessions: QuerySet[Session], person_id: int) -> None:
    """The person is locked."""
    ids = list(sessions.order_by("pk").select_for_update(no_key=True).values_list("pk", flat=True))
    others = Message.objects.filter(session__in=ids).exclude(owner=person_id)
    staying = set(others.unerased().values_list("session", flat=True))
    delete(set(ids) - staying, person_id)
    for session in Session.objects.filter(pk__in=staying, owner=person_id):
        resends.block_erased_title(session)
    signals.person_withdrawn.send(None, person_id=person_id, session_ids=staying)
    resends.free_ids(staying, person_id)


def delete(session_ids: Collection[UUID], owner_id: int) -> None:
    messages = Message.objects.filter(session__in=session_ids)
    ids = [*session_ids, *messages.values_list("pk", flat=True)]
    for session in Session.objects.filter(SHARED, pk__in=session_ids).iterator():
        writers = session.messages.values_list("owner", flat=True).distinct()  # who may leave the circle
        tombstones.add_tombstones(keys.key_ids(session.key, [session.keyspace, *writers], session.circles))
    for session in Session.objects.filter(pk__in=session_ids).exclude(title="").iterator():
        resends.block_erased_title(session)
    rows = messages.unerased().order_by("session", "seq").iterator(BATCH)
    while batch := list(islice(rows, BATCH)):
        resends.block(batch)
    messages.only("pk").delete()
    Session.objects.filter(pk__in=session_ids).delete()
    remove_copies(Removed(owner_id, ids))
