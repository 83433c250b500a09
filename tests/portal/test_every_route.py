"""Walks the whole URL table, so that a new page, admin page or API route is checked without being listed here."""

import json
import re

import pytest
from django.contrib.admin import site
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from core.accounts import links
from core.accounts.models import AuditEntry
from core.jobs.models import Job
from facts.forgetting.forget import forget
from facts.models import Fact, Forgetting
from sessions_app.models import Session
from tests.cast import caller
from tests.portal import world
from tests.portal.conftest import Visitor, words

NO_ID = "00000000-0000-0000-0000-000000000000"
FOR_ANYONE = {"/healthz", "/login", "/api/v1/schema", "/api/v1/docs"}
BY_SECRET = {"/link/<str:code>/first-run", "/link/<str:code>/join", "/metrics"}
ODD = ["\0", "", "-1", "9" * 30, "²", "9999-12-31T23:59", "x" * 5000, "%'\"\\{0}\u202e😀"]


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, f"{prefix}{pattern.pattern}")
        else:
            yield f"{prefix}{pattern.pattern}"


def address(route, pk=NO_ID):
    route = re.sub(r"\^|\$|\(\?P<url>\.\*\)", "", re.sub(r"\(\?P<app_label>.*\)", "facts", route))
    return re.sub(r"<[^>]+>", str(pk), re.sub(r"<int:\w+>", "2", route))


def test_a_stranger_is_turned_away_from_every_route(db):
    found = set(routes())
    assert FOR_ANYONE | BY_SECRET | {"/memories", "/admin/facts/fact/", "/api/v1/facts"} <= found
    for route in found - FOR_ANYONE:
        for send in (Client().get, Client().post):
            reply = send(address(route), follow=True)
            refused = (404, 405) if route in BY_SECRET else (401, 405)
            assert reply.status_code in refused or reply.request["PATH_INFO"] == "/login", route


def test_only_staff_get_into_any_admin_route(alice):
    visitor = Visitor(alice)
    for route in routes():
        if route.startswith("/admin/") and route != "/admin/logout/":
            for send in (visitor.get, visitor.post):
                assert send(address(route), follow=True).status_code == 403, route


def test_a_log_in_changes_nothing_without_the_forms_token(staff):
    strict = Visitor(staff, enforce_csrf_checks=True)
    for route in set(routes()) - {"/healthz", "/metrics"}:
        reply = strict.post(address(route))
        if route.startswith("/api/"):
            assert reply.status_code in (401, 405), route
        else:
            assert reply.status_code == 403 and "nothing changed" in words(reply), route


def test_looking_changes_nothing(staff):
    world.fill("stella", "plain")
    visitor, last = Visitor(staff), AuditEntry.objects.latest("pk").pk
    ids = [model.objects.first().pk for model in (Session, Forgetting, Job)]
    ids += [world.main_fact(staff.person).get().pk, staff.person.tokens.first().pk]
    for route in routes():
        for pk in ids if "<uuid" in route else ids[:1]:
            visitor.get(address(route, pk))
    assert not AuditEntry.objects.filter(pk__gt=last).exclude(action="person.export")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_the_furthest_dates_that_the_api_takes_can_be_shown(alice, portal, zone):
    portal.submits("/account/time-zone", time_zone=zone)
    for year in ("0001-01-01T00:00:00Z", "1000-01-01T00:00:00Z", "9000-12-31T23:59:59Z", "9999-12-31T23:59:59Z"):
        for field in ("valid_from", "valid_until"):
            alice.raw("POST", "tools/memory_remember", json.dumps({"content": f"Bees {field} {year}", field: year}))
        said = {"role": "user", "content": "Bees", "at": year}
        alice.raw("POST", "sessions/chat/messages", json.dumps({"messages": [said]}))
    assert Fact.objects.count() >= 3
    for fact in Fact.objects.live():
        portal.reads(f"/memories/{fact.pk}")
        portal.reads(f"/memories/{fact.pk}/edit")
    for path in ("/", "/memories", "/sessions", f"/sessions/{Session.objects.get().pk}"):
        portal.reads(path)


def failures(send, path, form):
    """Give each field in turn each odd value, and undo whatever that did."""
    for name in form:
        for value in ODD:
            with transaction.atomic():
                if send(path, form | {name: value}).status_code >= 500:
                    yield path, name, value[:20]
                transaction.set_rollback(True)


@pytest.fixture
def cheap_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.mark.fuzz
def test_odd_input_in_the_portal_is_no_server_error(alice, cheap_passwords):
    alice.say("chat", "I keep bees.")
    fact, visitor = alice.remember("I keep bees."), Visitor(alice, raise_request_exception=False)
    statement = dict.fromkeys(["tags", "project", "subject", "valid_until"], "") | {"content": "Wasps", "kind": "fact"}
    audience = {"circles": "backend", "rank": 0, "classes": ""}
    password = {"password": "no", "again": "no"}
    asked = {
        "/memories": dict.fromkeys(["q", "kind", "circle", "whose", "project", "tag", "state", "as_of", "page"], ""),
        "/memories/readers": audience,
        "/memories/forget": {"id": fact},
        "/sessions": {"q": "", "page": ""},
        f"/sessions/{Session.objects.get().pk}": {"page": ""},
        "/jobs": {"show": ""},
        "/login": {"next": ""},
    }
    posted = {
        "/memories/add": statement | {"circles": "backend"},
        f"/memories/{fact}/edit": statement,
        f"/memories/{fact}/share": audience,
        f"/memories/{fact}/status": {"status": ""},
        "/memories/forget": {"id": fact, "message": NO_ID},
        "/recall": {"query": "bees", "circle": "", "project": "", "budget_tokens": 100},
        "/connect": {"name": "Laptop", "scopes": "read", "days": ""},
        "/account/time-zone": {"time_zone": ""},
        "/account/password": password | {"current": "no"},
        "/account/erase": {"name": ""},
    }
    good = {"password": "correct horse battery", "again": "correct horse battery", "time_zone": ""}
    ways_in = {"/login": {"username": "alice", "password": "no", "next": ""}, links.first_run(): good | {"name": "ada"}}

    def stranger(path, form):
        return Client(raise_request_exception=False).post(path, form)

    tried = [(visitor.get, asked), (visitor.post, posted), (stranger, ways_in)]
    assert [one for send, forms in tried for path, form in forms.items() for one in failures(send, path, form)] == []


@pytest.mark.fuzz
def test_odd_input_in_the_admin_is_no_server_error(staff):
    alice = caller("alice", "backend")
    forget(staff.actor, [alice.remember("Gone.", circles=["backend"])])
    fact = alice.remember("I keep bees.", circles=["backend"])
    alice.say("chat", "I keep bees.")
    visitor = Visitor(staff, raise_request_exception=False)
    circle, person = alice.person.circles.get(name="backend").pk, alice.person.pk
    chooser = {"app_label": "accounts", "model_name": "token", "field_name": "person", "term": "a", "page": 1}
    asked = {"autocomplete/": chooser, f"facts/fact/{fact}/change/": {"_to_field": "id", "_changelist_filters": ""}}
    asked |= {f"{one._meta.app_label}/{one._meta.model_name}/": {"q": ""} for one in site._registry}
    asked["facts/fact/"] |= {"o": "", "p": 1, "audience": "", "kind__exact": "fact"}
    asked["accounts/person/"] |= {"is_active__exact": 1}

    def act(action, row, **answers):
        return {"action": action, "_selected_action": row, "answered": 1, **answers}

    posted = [
        ("accounts/person/add/", {"answered": 1, "name": "ada", "rank": 0, "classes": ""}),
        ("accounts/circle/add/", {"answered": 1, "name": "ops"}),
        ("accounts/token/add/", {"answered": 1, "person": person, "name": "", "scopes": "read", "days": ""}),
        ("accounts/person/", act("offboard", person, heir=staff.person.pk, name="alice")),
        ("accounts/circle/", act("change", circle, add_members=person, add_contains=circle, remove_members=person)),
        ("facts/fact/", act("forget", fact, reason="", index=0, select_across=0)),
    ]
    tried = [(visitor.get, asked.items()), (visitor.post, posted)]
    assert [
        one for send, forms in tried for path, form in forms for one in failures(send, f"/admin/{path}", form)
    ] == []
    assert Fact.objects.live().filter(pk=fact).exists()
