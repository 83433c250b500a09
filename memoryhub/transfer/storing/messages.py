"""Storing imported messages. The person is locked."""

from uuid import UUID

from core.accounts.actor import Actor
from core.errors import Conflict
from memoryhub.transfer.models import Backlog
from memoryhub.transfer.readers.items import Conversation
from memoryhub.transfer.report import Report
from sessions_app import access, capture, extraction, resends
from sessions_app.models import Message, Session, Status
from sessions_app.resends import Seen
from sessions_app.turns import incoming_turns


def store_conversation(actor: Actor, conversation: Conversation, report: Report) -> None:
    key = conversation.key
    session = access.look_up(actor, key)
    if session and session.circles:
        raise Conflict("A shared session has this conversation's key, and private history does not go into one.")
    named = access.locked(session) if session else Session(keyspace=actor.person.pk, key=key, owner=actor.person)
    sent = [incoming_turns(named, actor.person, incoming) for incoming in conversation.messages]
    fates = resends.sort_out(named, actor.person, sent)
    count_seen(fates, report)
    unseen = {pk: turns for pk, turns in zip(fates, sent, strict=True) if isinstance(pk, UUID)}
    if not unseen:
        return
    if not session:
        # The title of a conversation that was erased, and has gone on since, retells its erased part.
        title = "" if Seen.FORGOTTEN in fates else conversation.title
        session = access.open_session(actor, key, project=conversation.project, title=title, pk=named.pk)[0]
        session.created_at = min(turns[0].at or session.created_at for turns in unseen.values())
        session.status = Status.FINISHED
        report.sessions += 1
    else:
        session = named
    rows = [row for pk, turns in unseen.items() for row in capture.rows_for(session, pk, turns)]
    report.redacted += sum(turn.safe.secrets for turns in unseen.values() for turn in turns)
    append(session, rows, report)


def count_seen(fates: list[UUID | Seen], report: Report) -> None:
    report.forgotten += fates.count(Seen.FORGOTTEN)
    report.known += fates.count(Seen.STORED)


def append(session: Session, messages: list[Message], report: Report, learnt: int = 0) -> None:
    """Add to a locked session. Those past the first `learnt` wait until the person asks for a model to read them."""
    extraction.queue(session, session.last_seq)  # what was said live is learnt from as usual
    status, before = session.status, session.last_seq
    unread_after = before + learnt if session.extracted_seq == before else session.extracted_seq
    session.extracted_seq = before
    capture.store(session, messages, learn=False, in_bulk=True)
    report.messages += len(messages)
    if status != Status.ACTIVE:
        Session.objects.filter(pk=session.pk).update(status=status)
    if unread_after < session.last_seq:
        just_before = Backlog.objects.filter(session=session, last_seq=unread_after, requested=False)
        if not (unread_after and just_before.update(last_seq=session.last_seq)):
            Backlog.objects.create(
                owner_id=messages[0].owner_id, session=session, after_seq=unread_after, last_seq=session.last_seq
            )
