"""Facts that 0.1.0 stored: one cites three messages for their words, one cites none, and one is forgotten."""

from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.db.models import F
from django.utils import timezone

from core.accounts import people
from core.jobs import housekeeping
from facts.models import Episode, Fact, Forgetting
from sessions_app.models import Message
from tests.cast import Caller, run_jobs
from tests.forgetting.talk import erase, left
from tests.operations.make_dump import DUMPS, TOKEN
from tests.scan import tables_holding


@pytest.mark.parametrize("cited_again", [False, True])
def test_they_are_forgotten_by_their_exchanges(transactional_db, cited_again):
    call_command("restore", DUMPS / "0.1.0-cited" / "backup.zip", stdout=StringIO())
    alice = Caller(people.named("alice"), TOKEN.format("alice"))
    berlin, diabetes = (Fact.objects.get(content__contains=word) for word in ("Berlin", "diabetes"))
    assert (berlin.sources.count(), diabetes.sources.count()) == (3, 0)
    Forgetting.objects.update(created_at=timezone.now())
    if cited_again:
        for rows, field in ((Episode, "created_at"), (Message, "at")):
            rows.objects.update(**{field: F(field) - timedelta(hours=2)})
        housekeeping.tick()
        run_jobs()
        assert (berlin.sources.get().content, diabetes.sources.get().seq) == ("I live in Berlin", 2)

    erase(alice, berlin.pk)
    erase(alice, diabetes.pk)
    assert (len(left(alice, "berlin")), len(left(alice, "cooking")), tables_holding("diabet")) == (2, 1, [])
    alice.post(f"forgotten/{Forgetting.objects.get().pk}/restore")
    assert left(alice, "bees") == ["I keep bees."]
