"""Which exchange a remembered fact came from. Where and when it was remembered says more than its words do."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Max

from facts.evidence.signs import Signs, is_about_speaker, pieces
from facts.evidence.wording import key_terms
from sessions_app import exchanges
from sessions_app.exchanges import Exchange
from sessions_app.models import Message, Role, Session

RECENT = timedelta(hours=1)
EARLIER_EXCHANGES = 10
LATER_EXCHANGES = 3  # of any session, if the call named none
MAX_SESSIONS = 5
# Strengths, as `Signs.strength` gives them.
MIN_SIGN = 0.24
CLEARLY_SAYS = 0.42
MIN_IF_TOLD = 0.5  # a likeness
CLEARLY_BETTER = 0.1
# Where the embedder cannot judge, an exchange must stand out from the others by this much.
MIN_LEAD = 0.02


@dataclass
class Occasion:
    """One call of `memory_remember`."""

    at: datetime
    session_id: UUID | None
    seq: int | None  # the session's last, at that time. 0.1.0 did not record it.
    project: str  # the fact's


@dataclass
class Source:
    exchange: Exchange | None
    doubtful: list[Exchange]  # current ones that show no sign of it: the agent may have learnt it from a file


def find(signs: Signs, owner_id: int, occasion: Occasion) -> Source:
    if not occasion.session_id:
        return Source(among_recent(signs, owner_id, occasion), [])
    seq = occasion.seq if occasion.seq is not None else seq_at(occasion.session_id, occasion.at)
    nearby = exchanges.around(owner_id, occasion.session_id, seq, before=EARLIER_EXCHANGES, after=1)
    stored = [one for one in nearby if one.first_seq <= seq]
    # Many agents store a turn only when it is over, after they have remembered something from it.
    current = stored[-1:] + [one for one in nearby if one.first_seq > seq and one.messages[0].at < occasion.at + RECENT]
    earlier = stored[:-1]
    signs.prepare([*earlier, *current])
    best = max(current, key=signs.strength, default=None)
    if not best:
        return Source(None, [])
    rival = max(reversed(earlier), key=signs.strength, default=None)
    if rival and signs.strength(rival) > signs.strength(best) + CLEARLY_BETTER and shows_sign(signs, rival, nearby):
        return Source(rival, [])
    return Source(best, []) if shows_sign(signs, best, nearby) else Source(None, current)


def shows_sign(signs: Signs, exchange: Exchange, nearby: list[Exchange]) -> bool:
    if signs.can_judge(exchange):
        return signs.strength(exchange) >= MIN_SIGN
    if signs.statement.coverage(exchange.text):
        return True
    others = [signs.strength(one) for one in nearby if one is not exchange]
    return not signs.similarity.degraded and signs.strength(exchange) > max(others, default=0) + MIN_LEAD


def seq_at(session_id: UUID, moment: datetime) -> int:
    last: int = Message.objects.filter(session=session_id, at__lte=moment).aggregate(seq=Max("seq", default=0))["seq"]
    return last


def among_recent(signs: Signs, owner_id: int, occasion: Occasion) -> Exchange | None:
    recent = recent_exchanges(owner_id, occasion.at)
    recent = [
        one for one in recent if not occasion.project or one.messages[0].session.project in ("", occasion.project)
    ]
    signs.prepare(recent)
    return max((one for one in recent if clearly_says(signs, one)), key=signs.strength, default=None)


def recent_exchanges(owner_id: int, moment: datetime) -> list[Exchange]:
    active = Session.objects.filter(appended_at__gt=moment - RECENT, created_at__lt=moment + RECENT)
    prompts = Message.objects.filter(session__in=active, owner=owner_id, role=Role.USER).values_list("pk", flat=True)
    before = prompts.filter(at__range=(moment - RECENT, moment)).order_by("-at", "-seq")[:EARLIER_EXCHANGES]
    after = prompts.filter(at__gt=moment, at__lt=moment + RECENT).order_by("at", "seq")[:LATER_EXCHANGES]
    return exchanges.holding(owner_id, [*before, *after])


def clearly_says(signs: Signs, exchange: Exchange) -> bool:
    if any(map(signs.stated_in, exchange.messages)):
        return True
    if signs.is_about_others(exchange):
        return False
    if not signs.can_judge(exchange):
        return len(signs.statement.terms & key_terms(exchange.text)) >= 3
    if signs.statement.is_personal:
        return is_about_speaker(exchange.messages) and signs.strength(exchange) >= CLEARLY_SAYS
    # To ask about a thing is not to say it.
    told = [text for text in pieces(exchange) if not text.endswith("?")]
    return signs.strength(exchange) >= CLEARLY_SAYS and signs.likeness(told) >= MIN_IF_TOLD


def clearest(signs: Signs, exchange: Exchange) -> Message:
    """The person's message if it shows any sign of the fact, and else the reply that shows most."""

    def strength(message: Message) -> float:
        return signs.strength(Exchange(exchange.session_id, message.seq, message.seq, [message]))

    if exchange.prompt and (signs.statement.is_personal or strength(exchange.prompt) >= MIN_SIGN):
        return exchange.prompt
    return max(exchange.messages, key=strength)
