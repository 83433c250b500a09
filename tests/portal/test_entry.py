import time
from datetime import timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from core.accounts import links, people
from core.accounts.actor import Operator
from core.accounts.models import Person
from core.errors import Forbidden, Invalid
from tests.portal.conftest import Visitor, words

PASSWORD = "correct horse battery"
CHOSEN = {"password": PASSWORD, "again": PASSWORD}


def log_in(name, password=PASSWORD, **extra):
    return Client(**extra).post("/login", {"username": name, "password": password})


def test_the_first_run_link_makes_one_admin_and_one_token(db, client):
    link = links.first_run()
    assert "no admin yet" in words(client.get("/login"))
    reply = client.post(link, {"name": "ada", "time_zone": "Asia/Seoul", **CHOSEN}, follow=True)
    assert "mh_" in words(reply) and "memoryhub connect claude-code --url http://testserver" in words(reply)
    assert "mh_" not in words(client.get("/connect"))
    ada = Person.objects.get()
    assert (ada.is_staff, ada.time_zone, ada.tokens.count()) == (True, "Asia/Seoul", 1)

    assert links.first_run() is None
    people.set_active(Operator(), ada, False)
    assert Client().post(link, {"name": "eve", **CHOSEN}).status_code == 404
    assert Client().get(links.first_run()).status_code == 200


def test_the_first_run_takes_over_a_name_only_if_nobody_logs_in_with_it(alice, bob, client):
    links.set_password(bob.actor, PASSWORD)
    link = links.first_run()
    assert "already somebody called bob" in words(client.post(link, {"name": "bob", **CHOSEN}))
    assert "no space or slash" in words(client.post(link, {"name": "Ada Lovelace", **CHOSEN}))
    client.post(link, {"name": "alice", "time_zone": "Mars/Olympus", **CHOSEN})
    assert [person.name for person in Person.objects.filter(is_staff=True)] == ["alice"]


@pytest.mark.parametrize(
    ("password", "again", "reason"),
    [("short", "short", "too short"), ("qwertyuiop", "qwertyuiop", "too common"), (PASSWORD, "other", "differ")],
)
def test_a_poor_password_is_refused_and_does_not_spend_the_link(staff, client, password, again, reason):
    link = links.invite(staff.actor, "ada")
    assert reason in words(client.post(link, {"password": password, "again": again}))
    assert client.post(link, CHOSEN)["Location"] == "/connect"
    assert Client().post(link, CHOSEN).status_code == 404
    assert log_in("ada")["Location"] == "/"


def test_a_link_ends_when_replaced_expired_altered_or_its_person_is_deactivated(alice, staff, client, monkeypatch):
    old, new = links.reset(staff.actor, alice.person), links.reset(staff.actor, alice.person)
    assert [client.get(link).status_code for link in (old, new)] == [404, 200]
    assert client.get(new.replace("/join", "x/join")).status_code == 404
    assert client.get(new.replace("/join", "/first-run")).status_code == 404
    with monkeypatch.context() as patch:
        later = time.time() + links.LIFETIME.total_seconds() + 5
        patch.setattr(time, "time", lambda: later)
        assert client.get(new).status_code == 404
    for active in (False, True):
        people.set_active(Operator(), alice.person, active)
        assert client.get(new).status_code == 404


def test_a_reset_shows_in_the_activity_log_and_ends_other_log_ins(alice, staff, portal):
    link = links.reset(staff.actor, alice.person)
    assert "Made a link that resets your password stella" in portal.reads("/account/activity?by=others")
    Client().post(link, CHOSEN)
    assert portal.get("/").status_code == 302


def test_only_staff_make_links_and_only_for_portal_accounts(alice, bob, staff, service):
    for refused in (lambda: links.invite(alice.actor, "eve"), lambda: links.reset(alice.actor, bob.person)):
        with pytest.raises(Forbidden):
            refused()
    with pytest.raises(Invalid):
        links.reset(staff.actor, service.acting_for("customer").person)


def test_the_link_command_names_the_public_address(alice, settings):
    for public, start in (("", "http://127.0.0.1:8000/link/"), ("https://hub.example", "https://hub.example/link/")):
        settings.PUBLIC_URL, printed = public, StringIO()
        call_command("link", "alice", stdout=printed)
        assert printed.getvalue().startswith(start)


def test_log_in_is_throttled_by_name_and_address_for_a_while(alice, bob):
    for person in (alice, bob):
        links.set_password(person.actor, PASSWORD)
    assert [log_in("alice", "wrong").status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert "Wait 15 minutes" in words(log_in(" alice "))
    assert log_in("bob").status_code == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert log_in("alice").status_code == 302


def test_a_lock_out_spares_other_addresses_and_ends_with_a_reset_link(alice):
    links.set_password(alice.actor, PASSWORD)
    for _ in range(5):
        log_in("alice", "wrong")
    assert log_in("alice", REMOTE_ADDR="192.0.2.1").status_code == 302
    assert log_in("alice").status_code == 429
    Client().post(links.reset(Operator(), alice.person), CHOSEN)
    assert log_in("alice").status_code == 302


def test_log_in_returns_to_the_page_asked_for_but_never_to_another_site(alice, client):
    links.set_password(alice.actor, PASSWORD)
    assert client.get("/memories?q=tea")["Location"] == "/login?next=/memories%3Fq%3Dtea"
    client.post("/login?next=/memories%3Fq%3Dtea", {"username": "alice", "password": "oops", "next": "/?q=tea"})
    assert not any(word in str(list(AccessAttempt.objects.values())) for word in ("tea", "oops"))
    for asked, given in (("/jobs", "/jobs"), ("https://elsewhere.example/", "/")):
        assert client.post("/login", {"username": "alice", "password": PASSWORD, "next": asked})["Location"] == given
    client.post("/logout")
    assert client.get("/").status_code == 302


def test_changing_a_password_needs_the_old_one_and_keeps_this_log_in_alone(alice):
    links.set_password(alice.actor, "the old password")
    alice.person.refresh_from_db()
    here, there = Visitor(alice), Visitor(alice)
    assert "not your password" in here.submits("/account/password", 400, current="a guess", **CHOSEN)
    assert "is changed" in here.submits("/account/password", current="the old password", **CHOSEN)
    assert (here.get("/").status_code, there.get("/").status_code) == (200, 302)
