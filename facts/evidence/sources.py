"""Which exchange a remembered fact came from. Where and when it was remembered says more than its words do."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.db.models import Max

from core.search import engine
from core.search.similarity import is_english
from facts.evidence import cues
from facts.evidence.signs import Signs, is_about_speaker, pieces
from facts.evidence.wording import Statement, key_terms
from sessions_app import exchanges
from sessions_app.exchanges import Exchange
from sessions_app.models import Message, Passage, Role, Session

RECENT = timedelta(hours=1)
JUST_NOW = timedelta(minutes=5)
EARLIER_EXCHANGES = 10
LATER_EXCHANGES = 3  # of any session, if the call named none
FURTHER_EXCHANGES = 5  # that a search of a long session adds
# Strengths, as `Signs.strength` gives them.
MIN_SIGN = 0.24
MIN_IF_JUST_NOW = 0.32
CLEARLY_SAYS = 0.42
SURELY_SAYS = 0.55
MIN_IF_UNSAID = 0.65
BONUS_IF_SAME_NUMBERS = 0.4
MIN_IF_TOLD = 0.5  # a likeness
PENALTY_IF_IMPERSONAL = 0.5
CLEARLY_BETTER = 0.1
WEIGHT_OF_REPLY, WEIGHT_OF_LENGTH, MAX_WORDS = 0.5, 0.15, 30
MIN_LEAD = 0.05  # over the others, where the embedder cannot judge


@dataclass
class Occasion:
    """One call of `memory_remember`."""

    at: datetime
    session_id: UUID | None
    seq: int | None  # the session's last, at that time. 0.1.0 did not record it.
    project: str  # the fact's
    corrected: Collection[Statement] = ()  # the versions that it superseded


@dataclass
class Source:
    exchanges: list[Exchange]  # two if both the one before the call and the one after clearly say it
    doubtful: list[Exchange]  # current ones that show no sign of it: the agent may have learnt it from a file


def find(signs: Signs, owner_id: int, occasion: Occasion) -> Source:
    if not occasion.session_id:  # with a seq, it had a session, which has been erased
        return among_recent(signs, owner_id, occasion) if occasion.seq is None else Source([], [])
    seq = occasion.seq if occasion.seq is not None else seq_at(occasion.session_id, occasion.at)
    nearby = exchanges.around(owner_id, occasion.session_id, seq, before=EARLIER_EXCHANGES, after=1)
    stored = [one for one in nearby if one.first_seq <= seq]
    # Many agents store a turn only when it is over, after they have remembered something from it.
    later = [one for one in nearby if one.first_seq > seq and one.messages[0].at < occasion.at + RECENT]
    current, earlier = stored[-1:] + later, further_back(signs, owner_id, stored) + stored[:-1]
    signs.prepare([*earlier, *current])
    fit, merit = partial(fit_of, signs), partial(merit_of, signs)
    # The true source may be the one that was erased, and no bystander is to be taken in its place.
    least = SURELY_SAYS if nearby and was_erased(occasion.session_id, seq) else -1
    showing = [one for one in [*earlier, *current] if shows_sign(signs, one, nearby, occasion) and fit(one) >= least]
    showing = [one for one in showing if not gives_old_value(signs, one, occasion)]

    best = max((one for one in current if one in showing), key=merit, default=None)
    rival = max((one for one in reversed(earlier) if one in showing), key=merit, default=None)
    if best and best in later and stored:
        if stored[-1] in showing and is_told_before(signs, stored[-1], best):
            return Source([stored[-1], best], [])
        if is_elsewhere(signs, best) and fit(stored[-1]) >= MIN_SIGN / 2:
            best = None  # the person may well have said it before, and have gone on to a general question
    if (
        rival
        and fit(rival) > MIN_SIGN * signs.can_judge(rival)
        and says_it_better(signs, rival, [best] if best else current)
    ):
        return Source([rival], [])
    return Source([best], []) if best else Source([], current)


def says_it_better(signs: Signs, earlier: Exchange, current: list[Exchange]) -> bool:
    """Sharing more of the fact's names is not enough: the assistant must not have taken it up less."""
    lead = min((fit_of(signs, earlier) - fit_of(signs, one) for one in current), default=1)
    return lead > CLEARLY_BETTER and all(
        taken_up(signs, earlier) > taken_up(signs, one) - CLEARLY_BETTER / 2 for one in current
    )


def is_told_before(signs: Signs, stored: Exchange, later: Exchange) -> bool:
    """The person told it, and in the next exchange only the reply repeats it, in words closer to the fact's."""
    if not signs.can_judge(stored) or signs.statement.coverage(later.prompt_text) or is_elsewhere(signs, stored):
        return False
    told, asked = (signs.likeness([one.prompt_text]) for one in (stored, later))
    return is_about_speaker(stored.messages[:1]) and fit_of(signs, stored) >= CLEARLY_SAYS and told > asked


def is_elsewhere(signs: Signs, exchange: Exchange) -> bool:
    return signs.is_impersonal(exchange) or signs.is_about_others(exchange)


def fit_of(signs: Signs, exchange: Exchange) -> float:
    """Its strength as a source. A correction differs from what it corrects by little but a number."""
    bonus = BONUS_IF_SAME_NUMBERS * has_its_numbers(signs, exchange)
    return signs.strength(exchange) + (bonus or -PENALTY_IF_IMPERSONAL * is_elsewhere(signs, exchange))


def merit_of(signs: Signs, exchange: Exchange) -> float:
    """For a choice among exchanges. People take more words to tell than to ask, and the assistant takes it up."""
    length = math.log(min(len(exchange.prompt_text.split()), MAX_WORDS) or 1)
    return fit_of(signs, exchange) + WEIGHT_OF_REPLY * taken_up(signs, exchange) + WEIGHT_OF_LENGTH * length


def taken_up(signs: Signs, exchange: Exchange) -> float:
    return signs.likeness(exchange.reply_passages)


def has_its_numbers(signs: Signs, exchange: Exchange) -> bool:
    numbers = signs.statement.numbers
    return bool(numbers) and numbers <= key_terms(exchange.text) and not signs.is_about_others(exchange)


def gives_old_value(signs: Signs, exchange: Exchange, occasion: Occasion) -> bool:
    """ "I live in Porto" is very like "User lives in Lisbon", and is not where that was said."""
    said, new = key_terms(exchange.text), signs.statement.terms
    return any(said & (old.terms - new) and said.isdisjoint(new - old.terms) for old in occasion.corrected)


def was_erased(session_id: UUID, seq: int) -> bool:
    """Whether the person's message before this seq, or after it, was."""
    prompts = Message.objects.filter(session=session_id, role=Role.USER).only("forgotten_at", "withheld")
    either = [*prompts.filter(seq__lte=seq).order_by("-seq")[:1], *prompts.filter(seq__gt=seq).order_by("seq")[:1]]
    return any(message.forgotten_at and not message.withheld for message in either)


def further_back(signs: Signs, owner_id: int, stored: list[Exchange]) -> list[Exchange]:
    """An agent may sum a long session up at its end."""
    if len(stored) <= EARLIER_EXCHANGES:
        return []
    passages = Passage.objects.filter(owner=owner_id, session=stored[0].session_id, seq__lt=stored[0].first_seq)
    hits = engine.search(passages, signs.statement.text, limit=FURTHER_EXCHANGES, lanes=["vector", "keyword"]).hits
    return exchanges.holding(owner_id, [hit.row.message_id for hit in hits])


def shows_sign(signs: Signs, exchange: Exchange, nearby: list[Exchange], occasion: Occasion) -> bool:
    statement = signs.statement
    if signs.can_judge(exchange):
        # What the agent found in a file is close to the task, but has names and numbers that the talk does not.
        may_be_found = not statement.is_personal and statement.specifics
        is_unsaid = may_be_found and statement.specifics.isdisjoint(key_terms(exchange.text))
        return signs.strength(exchange) >= (MIN_IF_UNSAID if is_unsaid else MIN_SIGN)
    if statement.coverage(exchange.text):
        return True
    # The fact may be in another language than the talk. One about the person can only have come from the talk.
    if not statement.is_personal or signs.similarity.degraded:
        return False
    # Meaning then tells little, so length must agree with it: people take more words to tell than to ask.
    others = [one for one in nearby if one is not exchange and not signs.can_judge(one)]
    is_closest = all(signs.strength(exchange) > signs.strength(one) + MIN_LEAD for one in others)
    is_longest = all(len(exchange.prompt_text) >= len(one.prompt_text) for one in others)
    return was_open(exchange, occasion) or (is_closest and is_longest)


def was_open(exchange: Exchange, occasion: Occasion) -> bool:
    """Whether the call came between the person's message and the last reply to it."""
    return exchange.messages[0].at <= occasion.at < exchange.messages[-1].at


def seq_at(session_id: UUID, moment: datetime) -> int:
    last: int = Message.objects.filter(session=session_id, at__lte=moment).aggregate(seq=Max("seq", default=0))["seq"]
    return last


def among_recent(signs: Signs, owner_id: int, occasion: Occasion) -> Source:
    recent = recent_exchanges(owner_id, occasion.at)
    recent = [
        one for one in recent if not occasion.project or one.messages[0].session.project in ("", occasion.project)
    ]
    recent = [one for one in recent if not gives_old_value(signs, one, occasion)]
    signs.prepare(recent)
    before = sorted((one for one in recent if one.messages[0].at <= occasion.at), key=lambda one: one.messages[0].at)
    last = [one for one in before[-1:] if one.messages[0].at > occasion.at - JUST_NOW]
    saying = [one for one in last if clearly_says(signs, one, CLEARLY_SAYS)] or [
        one for one in recent if clearly_says(signs, one, MIN_IF_JUST_NOW if one in last else CLEARLY_SAYS)
    ]
    if saying:
        return Source([max(saying, key=partial(merit_of, signs))], [])
    return Source([], [one for one in last if not signs.can_judge(one)])


def recent_exchanges(owner_id: int, moment: datetime) -> list[Exchange]:
    active = Session.objects.filter(appended_at__gt=moment - RECENT, created_at__lt=moment + RECENT)
    prompts = Message.objects.filter(session__in=active, owner=owner_id, role=Role.USER).values_list("pk", flat=True)
    before = prompts.filter(at__range=(moment - RECENT, moment)).order_by("-at", "-seq")[:EARLIER_EXCHANGES]
    after = prompts.filter(at__gt=moment, at__lt=moment + RECENT).order_by("at", "seq")[:LATER_EXCHANGES]
    return exchanges.holding(owner_id, [*before, *after])


def clearly_says(signs: Signs, exchange: Exchange, min_strength: float) -> bool:
    if any(map(signs.stated_in, exchange.messages)):
        return True
    if signs.is_about_others(exchange) and not cues.uses(cues.SPEAKER, exchange.prompt_text):
        return False
    if not signs.can_judge(exchange):
        shared = signs.statement.terms & key_terms(exchange.text)
        return len(shared) >= 3 or (
            is_about_speaker(exchange.messages[:1]) and signs.statement.coverage(exchange.text) >= 0.5
        )
    if signs.statement.is_personal:
        is_own = is_about_speaker(exchange.messages) or has_its_numbers(signs, exchange)
        is_own = is_own or (min_strength < CLEARLY_SAYS and not is_english(exchange.text))
        return is_own and signs.strength(exchange) >= min_strength
    # To ask about a thing is not to say it.
    told = [text for text in pieces(exchange) if not text.endswith("?")]
    has_its_name = not signs.statement.specifics.isdisjoint(key_terms(" ".join(told)))
    return signs.strength(exchange) >= CLEARLY_SAYS and (has_its_name or signs.likeness(told) >= MIN_IF_TOLD)


def clearest(signs: Signs, exchange: Exchange) -> Message:
    """The person's message if it shows any sign of the fact, and else the reply that shows most."""

    def strength(message: Message) -> float:
        return signs.strength(Exchange(exchange.session_id, message.seq, message.seq, [message]))

    if exchange.prompt and (signs.statement.is_personal or strength(exchange.prompt) >= MIN_SIGN):
        return exchange.prompt
    return max(exchange.messages, key=strength)
