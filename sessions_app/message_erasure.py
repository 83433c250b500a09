"""Forgetting messages, whole or in part. They keep their seq. Callers have checked the right to do so."""

from collections import defaultdict
from collections.abc import Collection
from functools import reduce
from uuid import UUID

from django.utils import timezone

from sessions_app import budget, cuts, passages, resends, summary_copies
from sessions_app.copies import Removed, remove_copies
from sessions_app.models import Cut, Message, MessageQuerySet, Passage

CHANGED = ["content", "speaker", "tool_calls", "withheld", "forgotten_at", "tokens", "client_id"]


def apply(new: Collection[Cut]) -> None:
    """Put what the cuts name out of reach of every read, search and summary. They are all of one forgetting."""
    rows = locked({cut.message_id for cut in new})
    new = [cut for cut in new if cut.message_id in rows]
    erased = set()
    for cut in new:
        message = rows[cut.message_id]
        message.withheld = message.original if cut.forgetting_id else cuts.without(message.original, cut.part)
        if not cut.forgetting_id and not cut.part:
            erased.add(message.pk)
    Cut.objects.bulk_create([cut for cut in new if cut.forgetting_id], batch_size=2000)
    Cut.objects.filter(message__in=erased).delete()
    for forgetting_id in {cut.forgetting_id for cut in new}:
        summary_copies.withhold_covering(rows.values(), forgetting_id)
    show_what_is_left(rows.values(), erased)


def restore(forgetting_id: UUID) -> list[Message]:
    """Returns the messages that have all their text again. What another forgetting hides stays hidden."""
    undone = Cut.objects.filter(forgetting_id=forgetting_id)
    rows = locked(set(undone.values_list("message", flat=True))).values()
    undone.delete()
    show_what_is_left(rows)
    whole = [message for message in rows if not message.withheld and not cuts.has_gaps(message.content)]
    resends.unblock(whole)
    return whole


def make_final(forgetting_ids: Collection[UUID]) -> None:
    waiting = Cut.objects.filter(forgetting_id__in=forgetting_ids)
    final = [Cut(message_id=cut.message_id, part=cut.part) for cut in waiting.order_by("pk")]
    resends.block(list(Message.objects.filter(pk__in=waiting.filter(part={}).values("message"))))  # 0.1.0 did not
    waiting.delete()
    apply(final)


def erase(messages: MessageQuerySet, owner_id: int) -> None:
    rows = list(messages.unerased())
    resends.block(rows)
    texts = [(message.original["content"], message.session_id) for message in rows]
    apply([Cut(message_id=message.pk) for message in rows])
    remove_copies(Removed(owner_id, [message.pk for message in rows], texts))


def overwrite(texts: dict[UUID, cuts.Text], waiting: list[Cut]) -> None:
    """Give messages the text that an erasure left of them, with the cuts that wait on that text."""
    rows = [message for message in locked(texts).values() if message.original != texts[message.pk]]
    ids = {message.pk for message in rows}
    Cut.objects.filter(message__in=ids).delete()
    kept = [cut for cut in waiting if cut.message_id in ids]
    Cut.objects.bulk_create(
        Cut(forgetting_id=cut.forgetting_id, message_id=cut.message_id, part=cut.part) for cut in kept
    )
    for message in rows:
        message.withheld = texts[message.pk]
    summary_copies.withhold_covering(rows, None)
    show_what_is_left(rows)


def locked(ids: Collection[UUID]) -> dict[UUID, Message]:
    """Two people may each forget a fact that the same tool result holds."""
    rows = Message.objects.unerased().filter(pk__in=ids).select_related("session").order_by("pk")
    return {message.pk: message for message in rows.select_for_update(no_key=True, of=["self"])}


def show_what_is_left(rows: Collection[Message], erased: Collection[UUID] = ()) -> None:
    parts = defaultdict(list)
    for cut in Cut.objects.filter(message__in=[message.pk for message in rows]).order_by("pk"):
        parts[cut.message_id].append(cut.part)
    changed = []
    for message in rows:
        was, waiting = (message.content, message.tool_calls), parts[message.pk]
        left = reduce(cuts.without, waiting, message.original)
        vars(message).update(left, content=cuts.shown(left["content"]), withheld=message.withheld if waiting else None)
        is_blank = message.pk in erased or not all(waiting)
        message.forgotten_at = (message.forgotten_at or timezone.now()) if is_blank else None
        message.client_id = "" if message.pk in erased else message.client_id
        message.tokens = budget.tokens_of(message)
        if was != (message.content, message.tool_calls):
            changed.append(message)
    Message.objects.bulk_update(rows, CHANGED, batch_size=200)
    Passage.objects.filter(message__in=[message.pk for message in changed]).delete()
    passages.index(changed)
    budget.text_changed(changed)
