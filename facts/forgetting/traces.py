"""Knowing a forgotten fact again without its text."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.jobs.housekeeping import every_minute
from facts.evidence.wording import Statement
from facts.forgetting.reach import Reach
from facts.models import RESTORE_WINDOW, Fact, Forgetting, Trace
from sessions_app.exchanges import Exchange
from sessions_app.models import Role, Session


def digests(owner_id: int, terms: Iterable[str]) -> set[UUID]:
    return {tombstones.digest("term", owner_id, term) for term in terms}


def digest_of_all(owner_id: int, terms: Iterable[str]) -> UUID:
    return tombstones.digest("terms", owner_id, sorted(terms))


def leave(reach: Reach, forgetting: Forgetting, actor: Actor) -> None:
    is_awaited = not reach.by_staff and not reach.has_request
    asked_in = Session.objects.filter(pk=actor.session_id).first() if actor.session_id and is_awaited else None
    common = {
        "owner_id": reach.owner_id,
        "forgetting": forgetting,
        "created_at": forgetting.created_at,
        "asked_in": asked_in and asked_in.pk,
        "asked_at_seq": asked_in.last_seq if asked_in else 0,
        "prompt_ids": [message.pk for message in reach.messages if message.role == Role.USER]
        if reach.facts or reach.has_request
        else [],
    }
    described: list[tuple[UUID | None, UUID | None, set[str]]]
    described = [(fact.pk, fact.session_id, signs.statement.terms) for fact, signs in reach.facts.items()]
    Trace.objects.bulk_create(
        Trace(
            fact_id=fact_id,
            said_in=said_in,
            digest=digest_of_all(reach.owner_id, terms),
            terms=list(digests(reach.owner_id, terms)),
            **common,
        )
        for fact_id, said_in, terms in described or [(None, None, set())]
    )


def add_request(trace: Trace, exchange: Exchange) -> None:
    """The request has been stored, so no other is awaited. Its replies may be yet to come."""
    trace.asked_in = None
    trace.prompt_ids += [exchange.prompt.pk] if exchange.prompt else []
    trace.save(update_fields=["asked_in", "prompt_ids"])


def recent(owner_id: int) -> QuerySet[Trace]:
    return Trace.objects.filter(owner=owner_id, terms__isnull=False)


def forgotten_since_it_was_said(fact: Fact) -> bool:
    """Most of the words would not do: a correction shares those with the fact that it corrects."""
    names = [fact.owner.name]
    if not (terms := Statement(fact.content, names).terms):
        return False
    since = Trace.objects.filter(owner=fact.owner_id, created_at__gte=fact.stated_at)
    if since.filter(digest=digest_of_all(fact.owner_id, terms)).exists():
        return True
    new = digests(fact.owner_id, terms)
    olds = [set(old) for old in since.values_list("terms", flat=True) if old]
    # What 0.1.0 forgot has no trace, but has its text until it is erased.
    waiting = Fact.objects.filter(forgetting__owner=fact.owner_id, forgetting__created_at__gte=fact.stated_at)
    untraced = waiting.filter(forgetting__traces=None).values_list("content", flat=True)
    olds += [digests(fact.owner_id, Statement(old, names).terms) for old in untraced]
    return any(old and (old <= new or new <= old) for old in olds)


@every_minute
def prune() -> None:
    old = Trace.objects.filter(terms__isnull=False, created_at__lt=timezone.now() - RESTORE_WINDOW)
    old.filter(fact_id=None).delete()
    old.update(terms=None, said_in=None, asked_in=None, prompt_ids=[])
