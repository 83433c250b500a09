"""Every model that holds users' text, and how forgetting and erasure clean it. A test fails if one is missing."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Model, Q, Value
from django.dispatch import receiver

from core.jobs.models import UNFINISHED, Job
from facts.forgetting import erase
from facts.models import Fact, Forgetting, Profile, Receipt, Snapshot
from facts.signals import person_erased
from memoryhub.transfer import uploads
from memoryhub.transfer.models import Chunk, Upload
from sessions_app import lifecycle, message_erasure, scratchpad, summary_copies, titles, tool_copies, withholding
from sessions_app.copies import Removed
from sessions_app.models import Cut, Message, Note, Passage, Session, Summary, Withheld
from sessions_app.signals import person_withdrawn, text_removed, text_restored


@dataclass(frozen=True)
class TextStore:
    model: type[Model]
    # A fact or a message was forgotten or erased: remove what this model has of it.
    remove_copies: Callable[[Removed], object] | None = None
    # The forgetting of this id is undone: put back what was removed. Messages are not copies, and come back first.
    restore_copies: Callable[[UUID], object] | None = None
    # A person erases their part of sessions that others still use. The model has an `owner` and a `session`.
    withdraw: Callable[[int, Collection[UUID]], object] | None = None
    # A person is erased. A model has either this, or a parent whose deletion cascades to it.
    erase_owned: Callable[[int], object] | None = None
    parent: type[Model] | None = None


def delete_owned(model: type[Model], field: str) -> Callable[[int], object]:
    return lambda person_id: model._default_manager.filter(**{field: person_id}).delete()


def delete_derived(model: type[Profile | Snapshot]) -> Callable[[Removed], object]:
    return lambda removed: model.objects.filter(fact_ids__overlap=Value(removed.ids)).delete()


def erase_messages(person_id: int, session_ids: Collection[UUID]) -> None:
    message_erasure.erase(Message.objects.filter(session__in=session_ids, owner=person_id), person_id)


def delete_part(model: type[Note | Withheld]) -> Callable[[int, Collection[UUID]], object]:
    return lambda person_id, ids: model.objects.filter(session__in=ids, owner=person_id).delete()


def clear_titles(person_id: int, session_ids: Collection[UUID]) -> None:
    Session.objects.filter(pk__in=session_ids, owner=person_id).update(title="")


def withdraw_everywhere(person_id: int) -> None:
    inside = [store.model for store in TEXT_STORES if store.withdraw and store.model is not Session]
    joined = [model._default_manager.filter(owner=person_id).values("session") for model in inside]
    opened = Session.objects.filter(owner=person_id).values("pk")
    lifecycle.withdraw(Session.objects.filter(pk__in=opened.union(*joined)), person_id)


def delete_jobs(person_id: int) -> None:
    """An import's result names its file. Other unfinished jobs stay: they may serve a shared session."""
    Job.objects.filter(~Q(state__in=UNFINISHED) | Q(kind__in=[uploads.KIND, "learn"]), owner=person_id).delete()


# Cleaned in this order. Jobs come last, as in the order of locks.
TEXT_STORES: list[TextStore] = [
    TextStore(Forgetting, erase_owned=erase.delete_forgettings),
    TextStore(Passage, parent=Message),  # made anew whenever its message's text changes
    TextStore(Cut, parent=Message),  # its quotes are of what its own forgetting holds, and go with that
    TextStore(Withheld, remove_copies=withholding.scrub, withdraw=delete_part(Withheld), parent=Session),
    TextStore(Message, remove_copies=tool_copies.scrub, withdraw=erase_messages, parent=Session),
    TextStore(Note, scratchpad.scrub, scratchpad.restore, withdraw=delete_part(Note), parent=Session),
    # Those that cover a message also go whenever its text changes.
    TextStore(Summary, summary_copies.scrub, summary_copies.restore, parent=Session),
    TextStore(Session, titles.scrub, titles.restore, withdraw=clear_titles, erase_owned=withdraw_everywhere),
    TextStore(Fact, erase_owned=erase.delete_facts),
    TextStore(Profile, remove_copies=delete_derived(Profile), erase_owned=delete_owned(Profile, "person")),
    TextStore(Snapshot, remove_copies=delete_derived(Snapshot), erase_owned=delete_owned(Snapshot, "person")),
    TextStore(Receipt, erase_owned=delete_owned(Receipt, "person")),  # no text, but it tells what they asked about
    TextStore(Upload, erase_owned=uploads.delete_owned),
    TextStore(Chunk, parent=Upload),
    TextStore(Job, erase_owned=delete_jobs),
]


@receiver(text_removed)
def remove_copies(removed: Removed, **kwargs: Any) -> None:
    for store in TEXT_STORES:
        if store.remove_copies:
            store.remove_copies(removed)


@receiver(text_restored)
def restore_copies(forgetting_id: UUID, **kwargs: Any) -> None:
    for store in TEXT_STORES:
        if store.restore_copies:
            store.restore_copies(forgetting_id)


@receiver(person_withdrawn)
def withdraw(person_id: int, session_ids: Collection[UUID], **kwargs: Any) -> None:
    for store in TEXT_STORES:
        if store.withdraw:
            store.withdraw(person_id, session_ids)


@receiver(person_erased)
def erase_owned(person_id: int, **kwargs: Any) -> None:
    for store in TEXT_STORES:
        if store.erase_owned:
            store.erase_owned(person_id)
