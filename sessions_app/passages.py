from collections.abc import Iterable, Iterator

from core.jobs.queue import enqueue
from core.search.models import IN_BULK
from core.search.passages import split
from sessions_app.models import SPOKEN, Message, Passage


def index(messages: Iterable[Message], in_bulk: bool = False) -> None:
    """Keywords find these messages as soon as the transaction commits. Their vectors follow by job."""
    passages = [passage for message in messages if message.role in SPOKEN for passage in passages_of(message)]
    for passage in passages if in_bulk else []:
        passage.vector_model = IN_BULK
    Passage.objects.bulk_create(passages, batch_size=2000)
    for owner_id in sorted({passage.owner_id for passage in passages}):
        enqueue("reembed" if in_bulk else "index", owner_id, owner_id)


def passages_of(message: Message) -> Iterator[Passage]:
    copied = {name: getattr(message, name) for name in ("owner_id", "session_id", "seq", "role", "speaker", "at")}
    copied |= {"project": message.session.project, "message_id": message.pk, **message.label.columns}
    for part, text in enumerate(split(message.content) if message.content.strip() else []):
        passage = Passage(content=text, part=part, **copied)
        passage.set_terms()
        yield passage
