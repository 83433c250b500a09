"""A rule that is asked of many rows in SQL, and of one in Python, gives one answer."""

from datetime import timedelta
from itertools import product
from uuid import uuid4

from django.utils import timezone

from facts.models import Fact, Status


def test_querysets_and_properties_agree_on_every_combination(alice):
    now = timezone.now()
    before, later = now - timedelta(days=1), now + timedelta(days=1)
    same = {"owner": alice.person, "content": "A fact.", "digest": uuid4(), "stated_at": now, "valid_from": before}
    facts = Fact.objects.bulk_create(
        Fact(**same, status=status, superseded_at=superseded, valid_until=until, circles=circles)
        for status, superseded, until, circles in product(
            Status, (None, before, later), (None, before, later), ([], [1])
        )
    )

    def those(rule):
        return {fact for fact in facts if rule(fact)}

    assert len(Fact.objects.live()) == 8
    assert set(Fact.objects.live()) == those(lambda fact: fact.state == "active")
    assert set(Fact.objects.not_live()) == those(lambda fact: fact.state != "active")
    assert set(Fact.objects.current()) == those(lambda fact: fact.is_current)
    assert set(Fact.objects.past()) == those(lambda fact: fact.status == "active" and not fact.is_current)
    assert set(Fact.objects.shared()) == those(lambda fact: fact.is_shared)
