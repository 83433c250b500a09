"""What staff may read without revealing it: facts that were shared, and that their owner has reviewed."""

from django.db.models import Q

from facts.models import Fact, Status

MASK = "•••••• (private)"
SHARED = ~Q(circles=[]) & ~Q(status=Status.DRAFT)


def is_shared(fact: Fact) -> bool:
    return bool(fact.circles) and fact.status != Status.DRAFT


def masked(fact: Fact, text: str) -> str:
    return text if is_shared(fact) else MASK
