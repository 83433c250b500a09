from datetime import timedelta

import pytest
from django.utils import timezone

from core import limits
from core.accounts import authentication, circles, people, tokens
from core.accounts.actor import Operator
from core.accounts.models import Token
from core.errors import Forbidden
from tests.cast import Caller, caller
from tests.scan import tables_holding


def test_a_token_is_stored_hashed_and_lacks_erase_by_default(alice):
    secret = tokens.issue(Operator(), alice.person)
    assert tables_holding(secret) == []
    assert "erase" in Caller(alice.person, secret).delete("me", expect=403)["detail"]


def test_an_expired_or_revoked_token_is_refused(alice):
    expired = tokens.issue(Operator(), alice.person, expires_at=timezone.now() - timedelta(seconds=1))
    Caller(alice.person, expired).get("facts", expect=401)
    alice.get("facts")
    tokens.revoke(alice.actor, Token.objects.get(digest=tokens.digest(alice.token)))
    alice.get("facts", expect=401)


def test_deactivating_ends_tokens_for_good(alice):
    people.set_active(Operator(), alice.person, False)
    people.set_active(Operator(), alice.person, True)
    alice.get("facts", expect=401)


def test_only_staff_make_tokens_for_others_and_it_shows_in_their_log(alice, bob, staff):
    for person, service in ((bob.person, False), (alice.person, True)):
        with pytest.raises(Forbidden):
            tokens.issue(alice.actor, person, service=service)
    tokens.issue(staff.actor, bob.person)
    assert bob.person.activity.filter(action="token.add", actor=staff.person).exists()


def test_a_change_of_membership_or_clearance_holds_from_the_next_request(alice, bob):
    pk = alice.remember("Deploys are on Friday.", circles=["backend"])
    alice.post(f"facts/{pk}/share", circles=["backend"], rank=1)
    assert bob.facts() == []
    people.set_clearance(Operator(), bob.person, 1, [])
    assert len(bob.facts()) == 1
    circles.change(Operator(), circles.named("backend"), remove_members=[alice.person, bob.person])
    assert (len(alice.facts()), bob.facts()) == (1, [])
    alice.patch(f"facts/{pk}", content="Changed.", expect=403)


def test_a_write_only_token_reads_nothing_from_the_replies(alice):
    pk = alice.remember("The report is due on the 3rd.")
    writer = Caller(alice.person, tokens.issue(Operator(), alice.person, scopes=["write"]))
    assert writer.tool("memory_remember", content="The report is due on the 8th.")["related"] == []
    assert writer.patch(f"facts/{pk}", tags=["work"]) is None


def test_a_personal_token_cannot_name_someone_else(alice, bob):
    assert alice.with_headers(**{"Memoryhub-Person": "bob"}).get("facts", expect=403)["field"] == "Memoryhub-Person"


def test_a_service_must_name_its_end_user_and_reaches_no_one_else(service, alice):
    alice.remember("I keep bees.", circles=["member"])
    assert service.get("facts", expect=400)["field"] == "Memoryhub-Person"
    theirs = service.with_headers(**{"Memoryhub-Person": "alice"})
    theirs.remember("I play chess.")
    theirs.tool("memory_remember", content="Hello.", circles=["member"], expect=403)
    assert theirs.facts() == ["I play chess."]
    assert caller("rival", service=True).acting_for("alice").facts() == []
    later = Caller(service.person, tokens.issue(Operator(), service.person, service=True))
    assert later.acting_for("alice").facts() == ["I play chess."]


def test_end_users_of_one_token_do_not_share_receipts(service):
    service.post("circles", name="room", members=["ann", "ben"])
    ann, ben = service.acting_for("ann"), service.acting_for("ben")
    pk = ann.remember("Lunch is at noon.", circles=["room"])
    ben.tool("memory_forget", fact_ids=[pk], expect=404)


def test_a_service_manages_its_own_people_and_circles(service, alice):
    service.post("circles", name="backend", members=["ann"])
    reply = service.post("circles", name="leads", members=["ben"], contains=["backend"])
    assert reply["gained"] == {"backend": ["ben"], "leads": ["ben"]}
    assert service.patch("circles/leads", remove_contains=["backend"])["lost"] == {"backend": ["ben"]}
    assert alice.get("circles/backend")["members"] == ["alice"]
    service.get("circles/member", expect=404)

    assert service.patch("people/ann", time_zone="Asia/Seoul", rank=2)["time_zone"] == "Asia/Seoul"
    assert service.patch("people/new", time_zone="../etc", expect=400)["field"] == "time_zone"
    assert [person["name"] for person in service.get("people")["results"]] == ["ben", "ann"]
    service.patch("people/ann", active=False)
    service.acting_for("ann").get("facts", expect=403)


def test_only_staff_manage_portal_circles(alice, staff):
    alice.post("circles", name="mine", expect=403)
    alice.patch("circles/backend", add_members=["stella"], expect=403)
    alice.get("people", expect=403)
    staff.post("circles", name="ops", members=["alice", "nobody"], expect=404)
    staff.get("circles/ops", expect=404)
    assert staff.patch("circles/member", add_contains=["backend"], expect=400)["field"] == "contains"


def test_one_person_is_slowed_down_and_others_are_not(alice, bob, monkeypatch):
    counts = authentication.requests_in(0)
    monkeypatch.setattr(authentication, "requests_in", lambda second: counts)
    counts[alice.person.pk] = limits.REQUESTS_PER_SECOND - 1
    alice.get("status")
    assert "1,000 requests" in alice.get("status", expect=429)["detail"]
    bob.get("status")
