"""The owner's other facts that say the same, or may."""

from django.utils import timezone

from core.accounts.actor import Actor
from core.search import engine
from facts import superseding
from facts.evidence.signs import Signs
from facts.models import Fact, Kind

MAX_SIMILAR = 20
MIN_LIKENESS = 0.55
# They may well hold in one project and not in the next.
PROJECT_KINDS = (Kind.CONVENTION, Kind.ENVIRONMENT)


def alike(fact: Fact, signs: Signs) -> tuple[list[Fact], list[Fact]]:
    """The twins that go with it, and the facts that are only offered."""
    owned = Fact.objects.visible_to(Actor(fact.owner)).filter(owner=fact.owner_id).exclude(pk=fact.pk)
    hits = engine.search(owned, fact.content, limit=MAX_SIMILAR, lanes=["vector", "keyword"]).hits
    found = list(dict.fromkeys([*owned.filter(digest=fact.digest), *(hit.row for hit in hits)]))
    signs.similarity.load(owned.filter(pk__in=[other.pk for other in found]))
    twins = [other for other in found if is_twin(fact, other, signs)]
    return twins, [other for other in found if other not in twins and may_tell(other, signs)]


def is_twin(fact: Fact, other: Fact, signs: Signs) -> bool:
    if other.circles or (other.project != fact.project and other.kind in PROJECT_KINDS):
        return False
    # The same thing happening on another day is another event.
    days = {timezone.localdate(one.valid_from, fact.owner.zone) for one in (fact, other)}
    if Kind.EVENT in (fact.kind, other.kind) and len(days) > 1:
        return False
    other.owner = fact.owner
    return superseding.about(other) == superseding.about(fact) and signs.statement.is_same_as(other.content)


def may_tell(other: Fact, signs: Signs) -> bool:
    if signs.statement.coverage(other.content) == 1:
        return True
    return signs.can_judge_text(other.content) and signs.likeness([other.content]) >= MIN_LIKENESS
