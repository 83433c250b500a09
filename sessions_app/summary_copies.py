"""Summaries that hold what is forgotten. Ours are written again. An agent's own is withheld, since only it can."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from sessions_app import budget, withholding
from sessions_app.copies import Removed
from sessions_app.models import Message, Session, Summary, Withheld

FIELDS = ("through_seq", "content", "rescued", "tokens_saved", "created_at")


def withhold_covering(messages: Iterable[Message], forgetting_id: UUID | None) -> None:
    earliest = budget.earliest_seqs(messages)
    withheld = Withheld.objects.filter(model="summary", session__in=earliest)
    withholding.withhold_too(
        forgetting_id, [row for row in withheld if row.fields["through_seq"] >= earliest[row.session_id]]
    )
    for session_id in sorted(set(by_agents().filter(session__in=earliest).values_list("session", flat=True))):
        withhold_from(session_id, earliest[session_id], forgetting_id)


def revealing(removed: Removed) -> list[Summary]:
    """An agent writes its summary from its whole context, so it may hold what no message of the session says."""
    if not removed.texts:
        return []
    spoke = Exists(Message.objects.filter(session=OuterRef("session"), owner=removed.owner_id))
    summaries = by_agents().filter(spoke).order_by("session", "through_seq").iterator()
    return [summary for summary in summaries if removed.is_revealed_by(summary.content, summary.session_id)]


def scrub(removed: Removed) -> None:
    for summary in revealing(removed):
        withhold_from(summary.session_id, summary.through_seq, removed.forgetting_id)


def by_agents() -> QuerySet[Summary]:
    return Summary.objects.filter(written_by="agent")


def withhold_from(session_id: UUID, seq: int, forgetting_id: UUID | None) -> None:
    """Each summary was built on the one before it."""
    for session in Session.objects.filter(pk=session_id).select_for_update(no_key=True):
        later = session.summaries.filter(through_seq__gte=seq)
        for fields in later.filter(written_by="agent").values("epoch", *FIELDS):
            epoch, fields["created_at"] = str(fields.pop("epoch")), fields["created_at"].isoformat()
            withholding.withhold(forgetting_id, Summary, session.pk, session.owner_id, epoch, fields)
        budget.drop_summaries(session, later)


def restore(forgetting_id: UUID) -> None:
    for row in withholding.released(Summary, forgetting_id):
        for session in Session.objects.filter(pk=row.session_id).select_for_update(no_key=True):
            session.summaries.create(epoch=int(row.key), written_by="agent", **row.fields)
            stand_ins = session.summaries.filter(epoch__gt=int(row.key)).exclude(written_by="agent")
            budget.drop_summaries(session, stand_ins)
