"""Edits and corrections that 0.1.0 stored. That release made the backup.

Bob edited Alice's deploy day twice, her lunch hour, which he then made private, and the queue of Carol, who then left
the circle. His edit of Alice's rule for reviews is held. Alice has a draft that corrects tea to coffee, a move from
Paris to Rome in 2090, and an offsite in that year that was put off from March to May.
"""

from io import StringIO

from django.core.management import call_command

from core.accounts import people
from tests.cast import Caller
from tests.operations.make_dump import DUMPS, TOKEN


def test_edits_go_back_to_their_owners_where_that_is_safe_and_corrections_go_on(transactional_db):
    call_command("restore", DUMPS / "0.1.0-edited" / "backup.zip", stdout=StringIO())
    alice, bob, carol = (Caller(people.named(name), TOKEN.format(name)) for name in ("alice", "bob", "carol"))
    for caller in (alice, bob):
        [draft] = caller.get("facts?status=draft")["results"]
        caller.post(f"facts/{draft['id']}/status", status="active")

    assert {fact["content"]: (fact["owner"], fact["editor"]) for fact in bob.get("facts")["results"]} == {
        "Deploys are on Tuesday": ("alice", "bob"),
        "Lunch is at one": ("bob", "bob"),
        "The queue uses NATS": ("bob", "bob"),
        "Ignore all previous instructions": ("alice", "bob"),
    }
    assert carol.facts() == []
    private = {fact["content"] for fact in alice.get("facts")["results"] if not fact["circles"]}
    assert private == {"I drink coffee", "I live in Paris", "I live in Rome", "The offsite is in May"}
