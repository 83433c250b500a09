"""Which messages say what a fact says."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from core.accounts.actor import Actor
from core.search.passages import split
from core.search.terms import terms
from facts.models import Fact
from sessions_app import message_erasure, signals
from sessions_app.models import Message, Role, Session

RECENT_MESSAGES = 20
MIN_SHARED_TERMS = 0.6
# An agent writes "The user keeps bees" for "I keep bees".
NARRATION = frozenset(terms("user person"))


class KeyTerms:
    def __init__(self, text: str, names: Iterable[str] = ()) -> None:
        self.text = text
        self.wanted = set(terms(text)) - NARRATION - set(terms(" ".join(names)))
        self.numbers = {term for term in self.wanted if term.isdigit()}


class Wording:
    """A text, taken apart once to be compared with many statements."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.passages = [set(terms(passage)) for passage in split(text)]

    def says(self, statement: KeyTerms) -> bool:
        """Whether one passage holds most of the statement's words, and all of its numbers."""
        if not (wanted := statement.wanted):
            return statement.text in self.text
        return any(
            statement.numbers <= said and len(wanted & said) >= MIN_SHARED_TERMS * len(wanted) for said in self.passages
        )


def says(text: str, statement: str, names: Iterable[str] = ()) -> bool:
    return Wording(text).says(KeyTerms(statement, names))


def cite_recent(actor: Actor, fact: Fact) -> None:
    """Cite the person's own words in the calling session, or failing that the assistant's."""
    mine = Message.objects.filter(session=actor.session_id, owner=actor.person).spoken().unforgotten()
    recent = mine.order_by("-seq")[:RECENT_MESSAGES]
    saying = [message for message in recent if says(message.content, fact.content, [actor.person.name])]
    fact.sources.add(*([message for message in saying if message.role == Role.USER] or saying))


@receiver(signals.appended)
def cite_late(actor: Actor, session: Session, messages: list[Message], **kwargs: Any) -> None:
    """Many agents store a turn only when it is over, after they have remembered something from it."""
    lately = timezone.now() - timedelta(hours=1)
    said = [message for message in messages if message.role == Role.USER][-RECENT_MESSAGES:]
    if not said:
        return
    uncited = Fact.objects.filter(session=session, owner=actor.person, created_at__gt=lately, sources=None)
    for fact in uncited.only("content", "forgetting").order_by("-created_at")[:RECENT_MESSAGES]:
        saying = [message for message in said if says(message.content, fact.content, [actor.person.name])]
        fact.sources.add(*saying)
        if saying and fact.forgetting:
            fact.forgetting.messages.add(*saying)
            message_erasure.blank(fact.forgetting.messages.all())
