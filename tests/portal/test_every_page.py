import re
from urllib.parse import urlsplit

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, resolve
from django.utils.html import escape

from core.accounts.models import AuditEntry
from core.jobs.models import Job
from facts.models import Episode, Fact, Forgetting
from memoryhub.portal.transfer import urls as transfer_urls
from sessions_app.models import Session
from tests.cast import run_jobs
from tests.portal import world
from tests.portal.conftest import Visitor, words

OPEN = {"login", "logout", "first-run", "join"}
PARTS = {"readers", "review-count", "message-in-session"}


def routes(patterns=None):
    for pattern in get_resolver("memoryhub.portal.urls").url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            if pattern.urlconf_module is not transfer_urls:  # tests/transfer has those
                yield from routes(pattern.url_patterns)
        elif pattern.name not in OPEN:
            yield pattern.name, f"/{pattern.pattern}"


def filled(route, pk="00000000-0000-0000-0000-000000000000"):
    return route.replace("<uuid:id>", str(pk)).replace("<int:seq>", "2")


def test_the_tour_leaves_no_page_out(alice, portal):
    world.fill("alice", "plain")
    toured = {resolve(urlsplit(path).path).url_name for path in [*world.pages("alice").values(), *world.FORMS]}
    shown = {name for name, route in routes() if portal.get(filled(route)).status_code != 405}
    assert toured | PARTS == shown


def test_markup_stays_text_on_every_page_and_in_every_live_update(alice, portal):
    world.fill("alice", world.MARKUP, rows=2)
    paths = [*world.pages("alice").values(), "/recall"]
    paths.append(f"/memories/readers?rank=0&circles={alice.person.circles.latest('pk').name}")
    for headers in ({}, {"HX-Request": "true"}):
        replies = {path: portal.get(path, headers=headers) for path in paths}
        replies["recalled"] = portal.post("/recall", world.PROMPT, headers=headers)
        replies["topic"] = portal.post("/memories/forget-about", {"topic": "bees"}, headers=headers)
        replies["refused"] = portal.get("/memories", {"kind": world.MARKUP, "q": world.MARKUP}, headers=headers)
        for path, reply in replies.items():
            page = reply.content.decode()
            assert escape(world.MARKUP) in page, path
            assert "<img id=injected" not in page and "<script>" not in page and "\"'>" not in page, path


def test_query_counts_stay_flat_as_rows_grow(alice, portal):
    def counts():
        run_jobs()
        Episode.objects.update(is_cited=True)  # as after an hour; until then, pages work out a bounded number
        requests = {name: (portal.get, path) for name, path in world.pages("alice").items()}
        requests |= {path: (portal.get, path) for path in world.FORMS}
        del requests["forget"]  # it looks for the source of each version, and these rows add versions
        found = {}
        for name, (send, *arguments) in (requests | {"recalled": (portal.post, "/recall", world.PROMPT)}).items():
            with CaptureQueriesContext(connection) as queries:
                assert send(*arguments).status_code == 200
            found[name] = len(queries)
        return found

    world.fill("alice", "plain", rows=2)
    few = counts()
    world.fill("alice", "plain", rows=6)
    assert {name: (few[name], many) for name, many in counts().items() if many > few[name]} == {}


def test_a_form_or_a_live_update_with_no_log_in_is_sent_to_log_in(db):
    assert Client().post("/memories/add")["Location"] == "/login?next=/"
    assert Client().get("/jobs", headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_nobody_else_reads_or_changes_what_is_private_not_even_staff(alice, oscar, staff):
    alice.say("chat", "Zebra one.", "Zebra two.")
    private = alice.remember("Zebra fact.", tags=["zebra"], project="zebra")
    alice.remember("Zebra draft.", circles=["member"], draft=True)
    alice.delete(f"facts/{alice.remember('Zebra gone.')}")
    Job.objects.update(state="failed", error="Zebra")
    ids = [*Fact.objects.values_list("pk", flat=True), alice.person.tokens.get().pk]
    ids += [model.objects.get().pk for model in (Session, Forgetting, Job)]
    changes = AuditEntry.objects.count()
    form = {"status": "active", "content": "Mine", "kind": "fact", "rank": 0}
    for visitor in map(Visitor, (oscar, staff)):
        for name, route in routes():
            for pk in ids if "<" in route else ():
                assert visitor.post(filled(route, pk), form, follow=True).status_code == 404, name
            if "<" not in route:
                assert b"ebra" not in visitor.get(route).content, name
        assert "Zebra" not in visitor.reads("/memories?q=zebra") + visitor.reads("/sessions?q=zebra")
        assert "Zebra" not in visitor.submits("/recall", query="zebra fact", budget_tokens=500)
        visitor.submits("/memories/forget", 404, id=private)
    assert AuditEntry.objects.count() == changes


def test_pages_are_never_cached_and_carry_a_strict_policy(alice, portal):
    world.fill("alice", "plain")
    for path in [*world.pages("alice").values(), *world.FORMS, "/login"]:
        reply = portal.get(path)
        policy = reply["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy
        assert "no-store" in reply["Cache-Control"]
        assert not re.search(r'<style|<[^>]* (style|on\w+)=|(src|href)="(https?:)?//', reply.content.decode()), path


def test_bad_addresses_get_a_page_that_says_so(portal):
    for query in ("page=0", "page=x", "page=99999999999999999999"):
        assert "no such page" in portal.reads(f"/memories?{query}", 404)
    for query in ("q=%00", "as_of=0001-01-01", "as_of=soon", "circle=999", "tag=%00", "state=draft"):
        assert "Clear the filters" in portal.reads(f"/memories?{query}", 400)
    assert "Null" in portal.reads("/sessions?q=%00", 400)
    portal.reads("/memories/forget?id=nonsense", 404)


def test_a_browser_gets_errors_as_pages_and_an_agent_as_problem_documents(portal):
    html = {"Accept": "text/html"}
    assert "no page at this address" in words(portal.get("/nowhere", headers=html))
    assert portal.get("/nowhere").json()["status"] == 404
    assert portal.get("/api/v1/nowhere", headers=html).json()["status"] == 404


def test_a_fault_of_ours_gets_a_page_without_its_details(alice, monkeypatch):
    monkeypatch.setattr("facts.profile.lines", lambda actor: {}["private words"])
    reply = Visitor(alice, raise_request_exception=False).get("/", headers={"Accept": "text/html"})
    assert reply.status_code == 500
    assert "log says where" in words(reply) and "private words" not in words(reply)


def test_the_api_does_not_look_at_a_log_in(alice, portal):
    assert portal.get("/api/v1/facts").status_code == 401
    with CaptureQueriesContext(connection) as queries:
        reply = portal.get("/api/v1/facts", headers={"Authorization": f"Bearer {alice.token}"})
    assert reply.status_code == 200 and not reply.cookies
    assert not any(table in str(queries.captured_queries) for table in ("django_session", "axes_"))
