"""An exchange is a person's message and the replies to it, up to the next such message."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery

from core.search.passages import split
from sessions_app.cuts import GAP
from sessions_app.models import Message, Role

MAX_PASSAGES = 12  # of one message: people say things before or after what they paste, so both ends are kept
END = 2**31 - 1


@dataclass(eq=False)
class Exchange:
    """It holds one owner's spoken messages, with their text as it was before anything was forgotten."""

    session_id: UUID
    first_seq: int
    last_seq: int  # END if the person has said nothing since
    messages: list[Message]

    @property
    def prompt(self) -> Message | None:
        return self.messages[0] if self.messages[0].role == Role.USER else None

    @property
    def prompt_text(self) -> str:
        return text_of(self.prompt) if self.prompt else ""

    @property
    def replies(self) -> list[Message]:
        return [message for message in self.messages if message.role != Role.USER]

    @cached_property
    def text(self) -> str:
        return "\n".join(map(text_of, self.messages))

    @cached_property
    def passages(self) -> list[str]:
        return both_ends([passage for message in self.messages for passage in passages_of(message)])

    @cached_property
    def reply_passages(self) -> list[str]:
        """Those of the prompt, if it has no reply."""
        return [passage for reply in self.replies for passage in passages_of(reply)] or self.passages

    def rows(self) -> QuerySet[Message]:
        """With the tool calls and their results."""
        span = {"session": self.session_id, "seq__range": (self.first_seq, self.last_seq)}
        return Message.objects.unerased().filter(**span, owner=self.messages[0].owner_id).exclude(role=Role.SYSTEM)


def text_of(message: Message) -> str:
    """What was erased of it is blanks, so places in this text are those of its cuts."""
    text: str = message.original["content"]
    return text.replace(GAP, " ")


def passages_of(message: Message) -> list[str]:
    return both_ends(split(text_of(message)))


def both_ends(texts: list[str]) -> list[str]:
    half = MAX_PASSAGES // 2
    return texts[:half] + texts[half:][-half:]


def around(owner_id: int, session_id: UUID, seq: int, before: int = 0, after: int = 0) -> list[Exchange]:
    """The exchange that holds this seq, with as many before and after it."""
    prompts = Message.objects.filter(session=session_id, role=Role.USER).values_list("seq", flat=True)
    starts = sorted(prompts.filter(seq__lte=seq).order_by("-seq")[: before + 1])
    starts = [0, *starts] if len(starts) <= before else starts
    later = list(prompts.filter(seq__gt=seq).order_by("seq")[: after + 1])
    edges = [*starts, *later] if len(later) > after else [*starts, *later, END + 1]
    return load(owner_id, [(session_id, first, end - 1) for first, end in pairwise(edges)])


def holding(owner_id: int, message_ids: Collection[UUID]) -> list[Exchange]:
    prompts = Message.objects.filter(session=OuterRef("session"), role=Role.USER).values("seq")
    rows = Message.objects.filter(pk__in=message_ids, owner=owner_id).annotate(
        first=Subquery(prompts.filter(seq__lte=OuterRef("seq")).order_by("-seq")[:1]),
        following=Subquery(prompts.filter(seq__gt=OuterRef("seq")).order_by("seq")[:1]),
    )
    places = rows.values_list("session", "first", "following")
    return load(owner_id, {(session, first or 0, end - 1 if end else END) for session, first, end in places})


def load(owner_id: int, spans: Iterable[tuple[UUID, int, int]]) -> list[Exchange]:
    found = [Exchange(*span, []) for span in sorted(spans)]
    within = Q(pk=None)
    for one in found:
        within |= Q(session=one.session_id, seq__range=(one.first_seq, one.last_seq))
    said = Message.objects.filter(within, owner=owner_id).spoken().unerased().select_related("session")
    for message in said.order_by("seq"):
        place = (one for one in found if one.session_id == message.session_id and one.first_seq <= message.seq)
        next(one for one in place if message.seq <= one.last_seq).messages.append(message)
    return [one for one in found if one.messages]
