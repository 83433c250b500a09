"""The four ways into past sessions: discover, scroll, read and browse."""

from dataclasses import dataclass
from datetime import datetime

from django.db import DEFAULT_DB_ALIAS
from django.db.models import QuerySet

from core.accounts.actor import Actor
from core.errors import NotFound
from core.search import engine, queries
from sessions_app.models import Message, Passage, Session, Status


@dataclass
class Excerpt:
    messages: list[Message]
    left_out: int


def with_sessions(results: engine.Results[Passage]) -> engine.Results[Passage]:
    ids = {hit.row.session_id for hit in results.hits}
    sessions = queries.load(DEFAULT_DB_ALIAS, Session, ["id", "keyspace", "key", "title"], ids) if ids else {}
    results.hits[:] = [hit for hit in results.hits if hit.row.session_id in sessions]
    for hit in results.hits:
        hit.row.session = sessions[hit.row.session_id]
    return results


def discover(
    actor: Actor,
    query: str,
    *,
    limit: int = 10,
    session: Session | None = None,
    project: str = "",
    since: datetime | None = None,
    until: datetime | None = None,
    now: datetime | None = None,
) -> engine.Results[Passage]:
    passages = Passage.objects.visible_to(actor if session else actor.in_project(project))
    if session:
        passages = passages.filter(session=session)
    if since:
        passages = passages.filter(at__gte=since)
    if until:
        passages = passages.filter(at__lt=until)
    return with_sessions(engine.search(passages, query, limit=limit, now=now, zone=actor.person.zone))


def spoken_in(actor: Actor, session: Session) -> QuerySet[Message]:
    return Message.objects.visible_to(actor).filter(session=session).spoken().order_by("seq")


def scroll(actor: Actor, session: Session, around: int, each_side: int) -> list[Message]:
    if around > session.last_seq:
        raise NotFound(f"This session ends at seq {session.last_seq}.", "around")
    messages = spoken_in(actor, session)
    before = messages.filter(seq__lt=around).reverse()[:each_side]
    return [*reversed(list(before)), *messages.filter(seq__gte=around)[: each_side + 1]]


def read(actor: Actor, session: Session, each_end: int) -> Excerpt:
    messages = spoken_in(actor, session).filter(seq__lte=session.last_seq)
    head = list(messages[:each_end])
    tail = list(messages.filter(seq__gt=head[-1].seq).reverse()[:each_end])[::-1] if head else []
    left_out = messages.filter(seq__gt=head[-1].seq, seq__lt=tail[0].seq).count() if tail else 0
    return Excerpt(head + tail, left_out)


def browse(actor: Actor, project: str = "") -> QuerySet[Session]:
    sessions = Session.objects.visible_to(actor.in_project(project))
    return sessions.exclude(status=Status.ARCHIVED).order_by("-last_message_at", "pk")
