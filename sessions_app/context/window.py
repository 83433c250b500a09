"""Picks the recent messages that fit a budget."""

import json
from dataclasses import dataclass

from django.db.models import QuerySet

from core.errors import Invalid
from core.text.tokens import clip, estimate
from sessions_app.budget import FRAMING_TOKENS, tokens_of
from sessions_app.models import Message, Role

NO_RESULT = "[no result was recorded]"
CUT = "\n[cut to fit]\n"

# A message, then the results of its tool calls. It is kept or dropped whole.
Exchange = list[Message]


@dataclass
class Window:
    exchanges: list[Exchange]
    question: Message | None  # the latest user message
    first_seq: int  # from here on, nothing was dropped
    dropped: bool  # whether messages that no summary covers were left out


def pick(messages: QuerySet[Message], after_seq: int, tokens: int) -> Window:
    messages = messages.exclude(role=Role.SYSTEM)
    # One that held nothing but our own block is stored empty.
    question = messages.filter(role=Role.USER).exclude(content="", forgotten_at=None).order_by("-seq").first()
    after_seq = before_call(messages, after_seq)
    start, whole = reach_back(messages.filter(seq__gt=after_seq), tokens)
    exchanges = group(list(messages.filter(seq__gte=max(start, after_seq + 1)).order_by("seq")))
    asked = [question] if question else None
    if asked and question:
        exchanges = [*(one for one in exchanges if one[0].seq != question.seq), asked]
        exchanges.sort(key=lambda exchange: exchange[0].seq)

    # The question and the latest step must be there, cut if need be. The rest joins them, newest first, while it fits.
    kept = [one for one in exchanges if one is asked or one is exchanges[-1]]
    tokens -= shrink([message for exchange in kept for message in exchange], tokens)
    first_seq = exchanges[-1][0].seq if exchanges else after_seq + 1
    for exchange in reversed(exchanges[:-1]):
        if exchange is not asked:
            if (needed := sum(message.tokens for message in exchange)) > tokens:
                whole = False
                break
            kept.append(exchange)
            tokens -= needed
        first_seq = max(exchange[0].seq, after_seq + 1)
    return Window(sorted(kept, key=lambda exchange: exchange[0].seq), question, first_seq, not whole)


def before_call(messages: QuerySet[Message], seq: int) -> int:
    """A summary may end between a call and its results, which would then be lost for want of their call."""
    following = messages.filter(seq__gt=seq).order_by("seq").values_list("tool_call_id", flat=True)
    if not seq or not (call_id := following.first()):
        return seq
    calls = messages.filter(seq__lte=seq, tool_calls__contains=[{"id": call_id}]).order_by("-seq")
    return (calls.values_list("seq", flat=True).first() or seq + 1) - 1


def reach_back(messages: QuerySet[Message], tokens: int) -> tuple[int, bool]:
    """The seq before which nothing can fit, and whether all lie after it. No text is loaded to find it."""
    used = 0
    for seq, role, size in messages.order_by("-seq").values_list("seq", "role", "tokens").iterator(chunk_size=500):
        used += size
        if used > tokens and role != Role.TOOL:
            return seq, not messages.filter(seq__lt=seq).exists()
    return 0, True


def group(messages: list[Message]) -> list[Exchange]:
    """Vendors refuse a call with no result and a result with no call, and want each result right after its call."""
    exchanges: list[Exchange] = []
    awaited: dict[str, list[tuple[Exchange, int]]] = {}  # some models give several calls one id
    for message in messages:
        if message.role == Role.TOOL:
            if places := awaited.get(message.tool_call_id):
                exchange, place = places.pop(0)
                exchange[place] = message
        elif message.text.strip() or message.tool_calls:
            exchanges.append([message, *(missing_result(call["id"]) for call in message.tool_calls)])
            awaited |= {call["id"]: [] for call in message.tool_calls}
            for place, call in enumerate(message.tool_calls, 1):
                awaited[call["id"]].append((exchanges[-1], place))
    return exchanges


def missing_result(call_id: str) -> Message:
    result = Message(role=Role.TOOL, tool_call_id=call_id, content=NO_RESULT)
    result.tokens = tokens_of(result)
    return result


def shrink(messages: list[Message], tokens: int) -> int:
    """Cut the largest of these copies until together they fit. Returns what they then take."""
    for done, message in enumerate(sorted(messages, key=lambda one: one.tokens)):
        if message.tokens > (share := tokens // (len(messages) - done)):
            cut(message, share)
        tokens -= message.tokens
    if tokens < 0:
        raise Invalid("The latest turn's tool calls do not fit. Raise the budget.", "budget_tokens")
    return sum(message.tokens for message in messages)


def cut(message: Message, tokens: int) -> None:
    for call in message.tool_calls:
        if estimate(call["arguments"]) > tokens // (2 * len(message.tool_calls)):
            call["arguments"] = json.dumps({"note": CUT.strip()})
    text, message.content = message.content, ""
    half = max(tokens - tokens_of(message) - estimate(CUT) - FRAMING_TOKENS // 2, 0) // 2
    # A long prompt often ends with its question, so the middle goes.
    message.content = text if estimate(text) <= 2 * half else clip(text, half) + CUT + clip(text[::-1], half)[::-1]
    message.tokens = tokens_of(message)
