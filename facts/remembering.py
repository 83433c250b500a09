"""An agent, or a person, states something to be remembered."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4, uuid5

from django.db import transaction

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.accounts.labels import Label, circles_named
from core.accounts.models import Scope
from core.events import emit
from core.jobs.queue import enqueue
from core.locks import lock_person
from core.providers import chat
from core.search import engine
from facts import citations, profile, reading, receipts, statements
from facts.events import FactRemembered
from facts.models import PERSONAL_KINDS, Episode, Fact, Kind, Status

EPISODE_IDS = UUID("b0a7c1f4-2d69-4f35-8c1b-93e5a4d7f206")
RELATED = 5
LATE = "It dates from after your `valid_from`, so yours went into history. To replace it, call again without that."


@dataclass
class Remembered:
    reply: dict[str, Any]  # ids and counts
    related: list[Fact]


def episode_id(actor: Actor, client_id: str, origin: str, digest: UUID) -> UUID:
    """Once an episode's text is erased, its id keeps that text away, and is free for other text."""
    if not client_id:
        return uuid4()
    # A shared session is part of the name, so that no reply made in private is replayed in a group.
    shared = (actor.session_id or actor.circle_id) if actor.shared_label else ""
    pk = uuid5(EPISODE_IDS, f"{actor.person.pk}/{shared}/{origin}/{client_id}")
    erased = Episode.objects.filter(pk=pk, fact=None, session=None, digest__isnull=False)
    return uuid5(pk, str(digest)) if erased.exclude(digest=digest).exists() else pk


def remember(
    actor: Actor,
    content: str,
    *,
    id: str = "",
    kind: str | None = None,
    circles: Collection[str] = (),
    project: str | None = None,
    supersedes: Collection[UUID] = (),
    **details: Any,
) -> Remembered:
    """`details` are the further arguments of `statements.prepare`."""
    digest = tombstones.digest("statement", statements.digest(content))
    pk = episode_id(actor, id, "statement", digest)
    if id and (first := Episode.objects.filter(pk=pk).first()):
        return answer(actor, first)

    session = actor.session_label or Label()
    label = Label(circles_named(actor, circles), session.rank, session.classes)
    project = actor.project_for(project, personal=kind in PERSONAL_KINDS)
    details |= {"kind": kind or Kind.FACT, "project": project}
    fact, redacted = statements.prepare(actor.person.pk, label, content, **details)
    fact.session_id = actor.session_id
    neighbours = Fact.objects.visible_to(actor.in_project(project)).live()
    # A new statement holds new words, which are no typos.
    nearest = engine.search(neighbours, fact.content, limit=RELATED, lanes=["vector", "keyword"])
    related = [hit.row.pk for hit in nearest.hits if hit.relevant]

    with transaction.atomic():
        lock_person(actor.person.pk)
        if id and (first := Episode.objects.filter(pk=pk).first()):
            return answer(actor, first)
        stored, reply = store(actor, fact, supersedes, kind)
        reply |= {"redacted": redacted, "related": [str(other) for other in related if other != stored.pk]}
        place = citations.place_of(actor)
        episode = Episode.objects.create(
            id=pk, owner=actor.person, fact=stored, reply=reply, digest=digest if id else None, **place
        )
        if chat.configured() and reply["created"] and stored.status == Status.ACTIVE:
            enqueue("ingest", episode.pk, actor.person.pk)
        return answer(actor, episode)


def store(actor: Actor, fact: Fact, supersedes: Collection[UUID], kind: str | None) -> tuple[Fact, dict[str, Any]]:
    named = Fact.objects.visible_to(actor).with_history().filter(pk__in=supersedes).order_by("pk")
    targets = list(named.select_for_update(no_key=True))
    if len(targets) < len(set(supersedes)):
        raise reading.no_fact("supersedes")

    repeats = statements.exact_repeats(fact)
    if actor.shared_label:
        # Reinforcing a fact from elsewhere would tell the group that the person had said this in private.
        repeats = repeats.filter(session__in=[actor.session_id]) | repeats.visible_to(actor)
    outcome = statements.store(actor, fact, repeats=repeats.first(), supersedes=targets, kind=kind)
    profile.refresh_for(outcome.fact)

    emit(outcome.event(FactRemembered, actor))
    staying = [old.pk for old in targets if old != outcome.fact and old.pk not in outcome.superseded]
    not_superseded = [{"id": str(pk), "reason": outcome.refusals.get(pk, LATE)} for pk in staying]
    return outcome.fact, outcome.changes | {"not_superseded": not_superseded, "status": outcome.fact.status}


def answer(actor: Actor, episode: Episode) -> Remembered:
    """The reply is stored without text, so a replay shows only those neighbours that are still live and readable."""
    reply = episode.reply
    ids = [UUID(pk) for pk in reply["related"]] if actor.has(Scope.READ) else []
    found = Fact.objects.visible_to(actor).live().in_bulk(ids)
    receipts.leave(actor, "remember", [*map(UUID, reply["created"] + reply["reinforced"]), *found])
    return Remembered(reply, [found[pk] for pk in ids if pk in found])
