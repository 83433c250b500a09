"""Storing imported messages. The person is locked."""

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.errors import Conflict
from memoryhub.transfer.models import Backlog
from memoryhub.transfer.readers.items import Conversation
from memoryhub.transfer.report import Report
from sessions_app import access, capture, extraction, resends
from sessions_app.models import Message, Session, Status


def store_conversation(actor: Actor, conversation: Conversation, report: Report) -> None:
    key = conversation.key
    session = access.look_up(actor, key)
    if session and session.circles:
        raise Conflict("A shared session has this conversation's key, and private history does not go into one.")
    named = session or Session(keyspace=actor.person.pk, key=key)
    unseen = resends.unseen_in(named, conversation.messages)
    seen = {resends.message_id(named, message.id) for message in conversation.messages} - unseen.keys()
    forgotten = len(tombstones.tombstoned(seen))
    report.forgotten += forgotten
    report.known += len(seen) - forgotten
    if not unseen:
        return
    if not session:
        # The title of a conversation that was erased, and has gone on since, retells its erased part.
        title = conversation.title if not forgotten else ""
        session = access.open_session(actor, key, project=conversation.project, title=title)[0]
        session.created_at = min(message.at or session.created_at for message in unseen.values())
        session.status = Status.FINISHED
        report.sessions += 1
    else:
        session = access.locked(session)
    rows = [row for pk, incoming in unseen.items() for row in capture.rows_for(actor, session, pk, incoming)]
    append(session, rows, report)


def append(session: Session, messages: list[Message], report: Report, learnt: int = 0) -> None:
    """Add to a locked session. Those past the first `learnt` wait until the person asks for a model to read them."""
    extraction.queue(session, session.last_seq)  # what was said live is learnt from as usual
    status, before = session.status, session.last_seq
    unread_after = before + learnt if session.extracted_seq == before else session.extracted_seq
    session.extracted_seq = before
    report.redacted += sum(map(capture.make_safe, messages))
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
