"""Where the apps hold the name of a service's end user, apart from what that person owns."""

import re
from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import receiver

from core.accounts.actor import Manager
from core.accounts.authentication import MAX_PROJECT_LENGTH
from core.accounts.end_users import erasing
from core.accounts.events import CircleJoined
from core.accounts.labels import shared_with
from core.accounts.models import ERASED, AuditEntry, Circle, Person, Tombstone
from core.tools.registry import is_ours
from facts.events import FactsHandedOver
from facts.forgetting.erase import erase_owned
from facts.models import Fact, Snapshot
from memoryhub.transfer.models import Upload
from sessions_app import budget, keys, passages, tool_copies
from sessions_app.copies import spelt
from sessions_app.models import Cut, Message, Passage, Role, Session, Withheld

MIN_UNMISTAKABLE_LENGTH = 8
MIN_LENGTH_IN_KEY = 5
MAX_TITLE_LENGTH = 500
PROJECT_COLUMNS = [
    (Session, "project"),
    (Passage, "project"),
    (Fact, "project"),
    (Fact, "origin_project"),
    (Upload, "project"),
]
PERSON_FIELDS = ("owner", "editor", "speaker")
# In a tool's JSON, which a host may have wrapped in JSON of its own or printed as a Python dict.
FIELD = re.compile(
    r"""(?P<head>(?P<quote>\\{0,7}["'])(?P<field>owner|editor|speaker|session|key|title|project)"""
    r"(?P=quote):\s*(?P=quote))"
    r"(?P<value>.{0,4000}?)(?<!\\)(?=(?P=quote))"
)


class Name:
    """An address or an id such as "user-1042" means the person wherever it stands. "7", "may" and "april" do not."""

    def __init__(self, person: Person) -> None:
        self.text, self.spellings = person.name, spelt(person.name)
        self.is_address = "@" in self.text[1:]
        self.is_unmistakable = self.is_address or (
            len(self.text) >= MIN_UNMISTAKABLE_LENGTH and not self.text.isalpha()
        )
        whole = rf"(?<![^\W_])(?i:{any_of(self.spellings)})(?![^\W_])"
        # "ann@example.com" is a part of "jo.ann@example.com", who is somebody else.
        peers = Person.objects.filter(namespace=person.namespace_id, username__icontains=self.text).exclude(
            pk=person.pk
        )
        others = [one for peer in peers.only("username") if re.search(whole, peer.name) for one in spelt(peer.name)]
        self.pattern = re.compile(f"{any_of(others)}|(?P<name>{whole})" if others else f"(?P<name>{whole})")

    def is_in(self, text: str) -> bool:
        return any(found["name"] for found in self.pattern.finditer(text))

    def is_speaker(self, speaker: str) -> bool:
        """An address may come as "Ann <ann@example.com>". But "Ann Lee" is not "ann"."""
        is_all_of_it = speaker.casefold() in map(str.casefold, self.spellings)
        return self.is_in(speaker) and (self.is_address or is_all_of_it)

    def taken_from(self, text: str, mark: str = ERASED) -> str:
        return (
            self.pattern.sub(lambda found: mark if found["name"] else found[0], text) if self.is_unmistakable else text
        )


def any_of(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))


@receiver(erasing)
def erase(manager: Manager, person: Person, **kwargs: Any) -> None:
    erase_owned(manager, person)
    hand_over_sessions(person)
    if person.erased_at:
        return
    name = Name(person)
    sessions = Session.objects.filter(keyspace=person.namespace_id or 0)
    if name.is_unmistakable:
        erase_from_titles(name, sessions)
    else:
        sessions = sessions.filter(open_to(person))
    if name.is_address:  # "acme-corp" may well be other people's project too
        erase_from_projects(name, person)
    if name.is_unmistakable or len(name.text) >= MIN_LENGTH_IN_KEY:
        hide_keys(name, sessions)
    erase_from_speakers(name, sessions)
    erase_from_tool_copies(name, person)
    delete_snapshots(name, person)
    erase_from_log(person)


def hand_over_sessions(person: Person) -> None:
    """Those that remain hold others' messages. An owner always reads a session, as would the name's next holder."""
    for session in Session.objects.filter(owner=person):
        if first := session.messages.unerased().exclude(owner=person).order_by("seq").first():
            Session.objects.filter(pk=session.pk).update(owner=first.owner_id)


def open_to(person: Person) -> Q:
    """The sessions of the circles that they were ever in, and those that they wrote in."""
    joined = [entry.details["circle"] for entry in person.activity.filter(action=CircleJoined.action)]
    circles = Circle.objects.filter(namespace=person.namespace_id, name__in=joined).values_list("pk", flat=True)
    return shared_with(list(circles)) | Q(Exists(Message.objects.filter(session=OuterRef("pk"), owner=person)))


def erase_from_titles(name: Name, sessions: QuerySet[Session]) -> None:
    for session in sessions.filter(title__icontains=name.text).order_by("pk").select_for_update(no_key=True):
        session.title = name.taken_from(session.title)[:MAX_TITLE_LENGTH]
        session.save(update_fields=["title"])
    for row in Withheld.objects.filter(model="session", session__in=sessions, fields__title__icontains=name.text):
        row.fields["title"] = name.taken_from(row.fields["title"])[:MAX_TITLE_LENGTH]
        row.save(update_fields=["fields"])


def erase_from_projects(name: Name, person: Person) -> None:
    """A project keeps its rows together, private ones too, and does not merge with that of another erased person."""
    for model, column in PROJECT_COLUMNS:
        rows = model._default_manager.filter(owner__namespace=person.namespace_id)
        for project in rows.filter(**{f"{column}__icontains": name.text}).values_list(column, flat=True).distinct():
            renamed = name.taken_from(project, f"(erased-{person.pk})")[:MAX_PROJECT_LENGTH]
            rows.filter(**{column: project}).update(**{column: renamed})


def hide_keys(name: Name, sessions: QuerySet[Session]) -> None:
    for session in sessions.filter(key__icontains=name.text).order_by("pk").select_for_update(no_key=True):
        if name.is_in(session.key):
            session.key = keys.hidden(session.keyspace, session.key)
            session.save(update_fields=["key"])


def erase_from_speakers(name: Name, sessions: QuerySet[Session]) -> None:
    """Of messages that the host sent in another member's name."""
    naming = Q(speaker__icontains=name.text) | Q(withheld__speaker__icontains=name.text)
    changed = []
    for message in Message.objects.filter(naming, session__in=sessions).select_related("session"):
        if name.is_speaker(message.original["speaker"]):
            message.speaker = message.speaker and ERASED
            message.withheld = message.withheld and message.withheld | {"speaker": ERASED}
            changed.append(message)
    save(changed, "speaker")
    Passage.objects.filter(message__in=changed).delete()
    passages.index(changed)


def erase_from_tool_copies(name: Name, person: Person) -> None:
    """Only from the fields that we fill in. The rest is what other people wrote."""
    naming = Q()
    for spelling in name.spellings:
        naming |= Q(content__icontains=spelling) | Q(withheld__content__icontains=spelling)
    results = Message.objects.filter(naming, is_tool_copy=True, role=Role.TOOL, owner__namespace=person.namespace_id)
    ids = [one.pk for one in results.iterator() if is_named_in(name, one) and is_our_result(one)]
    changed = list(Message.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True))
    for message in changed:
        message.content = without_name(name, message.content)
        if message.withheld:
            message.withheld["content"] = without_name(name, message.withheld["content"])
    save(changed, "content")
    for cut in Cut.objects.filter(message__in=changed, part__has_key="quotes"):  # or they would no longer match
        cut.part["quotes"] = [without_name(name, quote) for quote in cut.part["quotes"]]
        cut.save(update_fields=["part"])


def is_named_in(name: Name, result: Message) -> bool:
    return bool(without_name(name, result.original["content"]) != result.original["content"])


def is_our_result(result: Message) -> bool:
    """One that holds one of our ids is ours, whatever its server was called."""
    known = (model._default_manager.filter(pk__in=result.mentions) for model in (Fact, Message, Session, Tombstone))
    return any(rows.exists() for rows in known) or is_ours(tool_copies.call_of(result)[1].get("name", ""))


def without_name(name: Name, result: str) -> str:
    def cleaned(found: re.Match[str]) -> str:
        if found["field"] in PERSON_FIELDS:
            return found["head"] + ERASED if name.is_speaker(found["value"]) else found[0]
        return found["head"] + name.taken_from(found["value"])

    return FIELD.sub(cleaned, result)


def save(messages: list[Message], column: str) -> None:
    for message in messages:
        message.tokens = budget.tokens_of(message)
    Message.objects.bulk_update(messages, [column, "withheld", "tokens"], batch_size=200)
    budget.text_changed(messages)


def delete_snapshots(name: Name, person: Person) -> None:
    """They say whom a fact is from and who edited it, and are made again when they are next asked for."""
    naming = Q(text__contains=f"from {name.text}") | Q(text__contains=f"edited by {name.text}")
    if name.is_unmistakable:
        naming |= Q(project__icontains=name.text)
    Snapshot.objects.filter(naming, person__namespace=person.namespace_id).delete()


def erase_from_log(person: Person) -> None:
    hand_overs = AuditEntry.objects.filter(action=FactsHandedOver.action, person__namespace=person.namespace_id)
    for entry in hand_overs.filter(details__former_owner=person.name):
        entry.details |= {"former_owner": ERASED, "former_owner_id": person.pk}  # A restore repeats the hand-over.
        entry.save(update_fields=["details"])
