"""What goes when facts are forgotten. Working it out changes nothing."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db.models import Func, Q, QuerySet, TextField, Value
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import SHARED
from core.search.similarity import Similarity
from facts import citations, versions
from facts.evidence import overlap, parts, requests, sources, tool_calls
from facts.evidence.carrying_on import carrying_on
from facts.evidence.parts import Part
from facts.evidence.signs import Signs
from facts.evidence.wording import key_terms
from facts.forgetting import twins
from facts.models import Episode, Fact
from sessions_app import exchanges
from sessions_app.exchanges import Exchange
from sessions_app.models import Message, Passage

EXCHANGES_AFTER = 30  # that are read for what carries on. Further on, a session is searched like any other.
MAX_REPLIES = 3  # an agent that writes more is at work on a task, so only its replies about the fact go


@dataclass
class Reach:
    owner: Actor
    by_staff: bool = False  # then only shared rows go
    facts: dict[Fact, Signs] = field(default_factory=dict)
    messages: dict[Message, Part] = field(default_factory=dict)
    held_edits: set[UUID] = field(default_factory=set)  # teammates' drafts, which go unread
    # Where each fact was said, and what stays but is to be offered.
    sources: dict[Fact, list[Exchange]] = field(default_factory=dict)
    doubtful: list[Exchange] = field(default_factory=list)
    similar: list[Fact] = field(default_factory=list)
    has_request: bool = False  # the calling session has the request to forget it
    topic: str = ""  # titles and notes that name this go too
    similarity: Similarity = field(default_factory=Similarity)

    @property
    def owner_id(self) -> int:
        return self.owner.person.pk

    @property
    def fact_ids(self) -> list[UUID]:
        return [*(fact.pk for fact in self.facts), *self.held_edits]

    def take(self, message: Message, part: Part = None) -> None:
        if part != [] and (message.circles or not self.by_staff):
            before = self.messages.get(message, [])
            self.messages[message] = None if None in (part, before) else sorted({*(part or []), *(before or [])})

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if fact.owner_id != self.owner_id:
                self.held_edits.add(fact.pk)
            elif fact not in self.facts:
                fact.owner = self.owner.person
                self.facts[fact] = citations.signs_of(fact, self.similarity)

    def add_with_history(self, facts: Collection[Fact]) -> None:
        self.add(one for one in versions.wordings(facts, self.owner_id) if one.circles or not self.by_staff)


def reach_of(actor: Actor, facts: list[Fact], messages: Collection[Message] = ()) -> Reach:
    """The facts and messages are all one owner's."""
    owner = facts[0].owner if facts else actor.person
    reach = Reach(Actor(owner), by_staff=owner != actor.person)
    reach.add_with_history(facts)
    for fact in facts if not reach.by_staff else []:
        same, similar = twins.alike(fact, reach.facts[fact])
        reach.add_with_history(same)
        reach.similar += similar
    reach.similar = [fact for fact in dict.fromkeys(reach.similar) if fact not in reach.facts]
    for message in messages:
        reach.take(message)
    if Message.objects.filter(owner=owner).exists():
        for fact, signs in reach.facts.items():
            take_sources(reach, fact, signs)
            take_statements(reach, signs)
        if not reach.by_staff:
            take_request(reach, actor)
    return reach


def take_sources(reach: Reach, fact: Fact, signs: Signs) -> None:
    found = {(one.session_id, one.first_seq): one for one in sources_of(reach, fact, signs)}
    found |= {(one.session_id, one.first_seq): one for source in found.values() for one in forks_of(reach, source)}
    reach.sources[fact] = list(found.values())
    for source in reach.sources[fact]:
        take_exchange(reach, signs, source)
        session = exchanges.around(
            reach.owner_id, source.session_id, source.first_seq, sources.EARLIER_EXCHANGES, EXCHANGES_AFTER
        )
        signs.prepare(session, closely=False)
        for exchange, is_sure in carrying_on(signs, source, session):
            if is_sure:
                take_exchange(reach, signs, exchange)
            else:
                reach.doubtful.append(exchange)


def sources_of(reach: Reach, fact: Fact, signs: Signs) -> Iterator[Exchange]:
    stored = citations.stored([fact])[fact.pk]
    cited = exchanges.holding(reach.owner_id, stored)
    signs.prepare(cited)
    for exchange in cited:
        if is_cited_by_chance(signs, exchange, cited):
            reach.doubtful.append(exchange)
        else:
            yield exchange
    # With no source yet, a cited one is looked at afresh too, since its turn may have been stored very late.
    episodes = (citations.uncited() if stored else Episode.objects).filter(fact=fact, owner=reach.owner_id)
    occasions = [citations.occasion_of(episode, fact) for episode in episodes]
    if not occasions and not stored and fact.session_id:  # as an import may bring it
        occasions = [sources.Occasion(fact.created_at, fact.session_id, None, fact.project)]
    for occasion in occasions:
        source = sources.find(signs, reach.owner_id, occasion)
        reach.doubtful += source.doubtful
        yield from source.exchanges


def is_cited_by_chance(signs: Signs, exchange: Exchange, cited: list[Exchange]) -> bool:
    """Citations that 0.1.0 made by shared words also come with its exports."""
    if any(map(signs.stated_in, exchange.messages)) or not overlap.says(exchange.text, signs.statement.text):
        return False
    rivals = [one for one in cited if one.session_id == exchange.session_id]
    return signs.is_about_others(exchange) or exchange is not max(rivals, key=signs.strength)


def forks_of(reach: Reach, source: Exchange) -> list[Exchange]:
    """The same exchange in other sessions, as when an agent forks one."""
    said = source.prompt.passages.first() if source.prompt else None
    if not said or not (wanted := [term for term in said.terms.split() if term[0].isalnum()]):
        return []
    copies = with_terms(reach, wanted).filter(content=said.content).exclude(session=source.session_id)
    found = exchanges.holding(reach.owner_id, list(copies.values_list("message", flat=True)))
    return [one for one in found if one.text == source.text or one.messages[0].at == source.messages[0].at]


def take_exchange(reach: Reach, signs: Signs, exchange: Exchange) -> None:
    part = None
    if prompt := exchange.prompt:
        # Where the message plainly states another version, that one tells which part goes.
        stating = (other for other in [signs, *reach.facts.values()] if other.stated_in(prompt))
        reach.take(prompt, part := parts.part_of(next(stating, signs), prompt))
    said = parts.text_in(prompt, part) if prompt else ""
    is_mixed = part is not None or len(exchange.replies) > MAX_REPLIES
    for reply in exchange.replies:
        reach.take(reply, parts.part_of(signs, reply, "" if part is None else said) if is_mixed else None)

    # In the midst of a task, one shared word may be chance, and the person's words are those of the task.
    terms = signs.statement.terms | (key_terms(said) if part or not is_mixed else set())
    enough = min(2, len(terms)) if is_mixed else 1
    for message in tool_calls.revealing(
        exchange, lambda text: bool(terms & key_terms(text)), lambda text: len(terms & key_terms(text)) >= enough > 0
    ):
        reach.take(message)


def take_statements(reach: Reach, signs: Signs) -> None:
    statement = signs.statement
    ids = set(Message.objects.filter(owner=reach.owner_id, cuts__isnull=False).spoken().values_list("pk", flat=True))
    for terms in statement.search_terms():
        found = with_terms(reach, terms).values_list("message", "role", "content").iterator()
        ids |= {pk for pk, role, content in found if statement.stated_in(content, role)}
    stating = [message.pk for message in Message.objects.filter(pk__in=ids).iterator() if signs.stated_in(message)]
    for exchange in exchanges.holding(reach.owner_id, stating):
        if exchange.prompt and exchange.prompt.pk in stating:
            take_exchange(reach, signs, exchange)
        for reply in (reply for reply in exchange.replies if reply.pk in stating):
            reach.take(reply, parts.part_of(signs, reply))


def with_terms(reach: Reach, terms: list[str]) -> QuerySet[Passage]:
    listed = Func("terms", Value(" "), function="string_to_array", output_field=ArrayField(TextField()))
    passages = Passage.objects.filter(owner=reach.owner_id).alias(listed=listed).filter(Q(listed__contains=terms))
    return passages.filter(SHARED) if reach.by_staff else passages


def take_request(reach: Reach, actor: Actor) -> None:
    """The request to forget it, as far as that is stored. For the rest, see `late.py`."""
    terms = {term for signs in reach.facts.values() for term in signs.statement.terms}

    def names_it(text: str) -> bool:
        return not terms.isdisjoint(key_terms(text))

    last = exchanges.around(reach.owner_id, actor.session_id, exchanges.END, before=1) if actor.session_id else []
    current = last if last and requests.is_confirmation(last[-1]) else last[-1:]
    found = [one for one in current if requests.is_request(one, names_it, is_current=True)]
    # One that has its reply may be an earlier request, for something else.
    found = [one for one in found if not any(message.forgotten_at for message in one.messages)]
    reach.has_request = bool(found)
    recent = sources.recent_exchanges(reach.owner_id, timezone.now()) if terms else []
    for exchange in found + [one for one in recent if requests.is_request(one, names_it, is_current=False)]:
        for message, part in requests.parts_of(exchange, names_it).items():
            reach.take(message, part)
        for message in tool_calls.revealing(exchange, names_it, names_it):
            reach.take(message)
