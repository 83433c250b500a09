"""Forgetting messages. They are blanked in place and keep their seq. Callers have checked the right to do so."""

from django.db.models import QuerySet
from django.utils import timezone

from sessions_app import budget, passages, resends
from sessions_app.copies import remove_copies
from sessions_app.models import Message

BLANKED = ["content", "speaker", "tool_calls", "withheld", "forgotten_at", "tokens"]


def blank(messages: QuerySet[Message]) -> None:
    """Set the text aside, out of reach of every read, search and summary."""
    rows = list(messages.filter(forgotten_at=None))
    resends.block(rows)
    texts: dict[int, list[str]] = {}
    for message in rows:
        texts.setdefault(message.owner_id, []).append(message.content)
        message.withheld = {"content": message.content, "speaker": message.speaker, "tool_calls": message.tool_calls}
        message.content = message.speaker = ""
        message.tool_calls = [call | {"arguments": "{}"} for call in message.tool_calls]
        message.forgotten_at = timezone.now()
    save(rows)
    ids = [message.pk for message in rows]
    for owner_id, said in texts.items():
        remove_copies(owner_id, ids, said)


def unblank(messages: QuerySet[Message]) -> None:
    rows = list(messages.filter(withheld__isnull=False).select_related("session"))
    for message in rows:
        vars(message).update(message.withheld or {}, withheld=None, forgotten_at=None)
    save(rows)
    passages.index(rows)
    resends.unblock(rows)


def erase(messages: QuerySet[Message]) -> None:
    blank(messages)
    messages.update(withheld=None, client_id="")


def save(rows: list[Message]) -> None:
    for message in rows:
        message.tokens = budget.tokens_of(message)
    Message.objects.bulk_update(rows, BLANKED, batch_size=200)
    budget.text_changed(rows)
