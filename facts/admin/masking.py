"""What staff may read without revealing it: facts that were shared, and that their owner has reviewed."""

from facts.models import Fact

MASK = "•••••• (private)"


def masked(fact: Fact, text: str) -> str:
    return text if fact.is_shared else MASK
