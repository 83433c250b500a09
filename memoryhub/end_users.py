"""Where the apps hold the name of a service's end user, apart from what that person owns."""

import re
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import receiver

from core.accounts.actor import Manager
from core.accounts.end_users import erasing
from core.accounts.events import CircleJoined
from core.accounts.labels import shared_with
from core.accounts.models import ERASED, AuditEntry, Circle, Person
from facts.events import FactsHandedOver
from facts.forgetting.erase import erase_owned
from sessions_app import budget, keys, passages
from sessions_app.models import Message, Passage, Session


@receiver(erasing)
def erase(manager: Manager, person: Person, **kwargs: Any) -> None:
    erase_owned(manager, person)
    hand_over_sessions(person)
    if not person.erased_at:
        sessions = shared_sessions_of(person)
        erase_from_sessions(person.name, sessions)
        erase_from_speakers(person.name, sessions)
        erase_from_log(person)


def hand_over_sessions(person: Person) -> None:
    """Those that remain hold others' messages. An owner always reads a session, as would the name's next holder."""
    for session in Session.objects.filter(owner=person):
        if first := session.messages.unerased().exclude(owner=person).order_by("seq").first():
            Session.objects.filter(pk=session.pk).update(owner=first.owner_id)


def shared_sessions_of(person: Person) -> QuerySet[Session]:
    """Elsewhere, a short name such as "7" or "ann" means something else."""
    joined = [entry.details["circle"] for entry in person.activity.filter(action=CircleJoined.action)]
    circles = Circle.objects.filter(namespace=person.namespace_id, name__in=joined).values_list("pk", flat=True)
    spoke = Exists(Message.objects.filter(session=OuterRef("pk"), owner=person))
    sessions = Session.objects.filter(keyspace=person.namespace_id or 0)
    return sessions if is_address(person.name) else sessions.filter(shared_with(list(circles)) | Q(spoke))


def is_address(name: str) -> bool:
    return "@" in name[1:]


def whole(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", re.IGNORECASE)


def erase_from_sessions(name: str, sessions: QuerySet[Session]) -> None:
    naming = sessions.filter(Q(key__icontains=name) | Q(title__icontains=name))
    for session in naming.order_by("pk").select_for_update(no_key=True):
        if whole(name).search(session.key):
            session.key = keys.hidden(session.keyspace, session.key)
        session.title = whole(name).sub(ERASED, session.title)
        session.save(update_fields=["key", "title"])


def erase_from_speakers(name: str, sessions: QuerySet[Session]) -> None:
    """Of messages that the host sent in another member's name. "Ann Lee" is not "ann", though."""
    is_theirs = whole(name).search if is_address(name) else whole(name).fullmatch
    naming = Q(speaker__icontains=name) | Q(withheld__speaker__icontains=name)
    changed = []
    for message in Message.objects.filter(naming, session__in=sessions).select_related("session"):
        if is_theirs((message.withheld or {}).get("speaker") or message.speaker):
            message.speaker = message.speaker and ERASED
            message.withheld = message.withheld and message.withheld | {"speaker": ERASED}
            message.tokens = budget.tokens_of(message)
            changed.append(message)
    Message.objects.bulk_update(changed, ["speaker", "withheld", "tokens"], batch_size=200)
    Passage.objects.filter(message__in=changed).delete()
    passages.index(changed)
    budget.text_changed(changed)


def erase_from_log(person: Person) -> None:
    hand_overs = AuditEntry.objects.filter(action=FactsHandedOver.action, person__namespace=person.namespace_id)
    for entry in hand_overs.filter(details__former_owner=person.name):
        entry.details |= {"former_owner": ERASED, "former_owner_id": person.pk}  # A restore repeats the hand-over.
        entry.save(update_fields=["details"])
