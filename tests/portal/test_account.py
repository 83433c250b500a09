import re
from itertools import pairwise

from core.accounts import circles
from core.accounts.actor import Operator
from core.jobs.models import Job
from tests.cast import Caller, run_jobs


def test_a_token_is_shown_once_has_the_scopes_chosen_and_can_be_revoked(alice, portal):
    secret = re.search(r"mh_[\w-]{43}", portal.submits("/connect", name="Phone", scopes="read", days=30))[0]
    phone = Caller(alice.person, secret)
    assert phone.facts() == []
    phone.tool("memory_remember", 403, content="No.")
    page = portal.reads("/account")
    assert "Phone May read Made" in page and "Expires" in page and secret not in page
    portal.submits(f"/account/tokens/{alice.person.tokens.get(name='Phone').pk}/revoke")
    phone.get("facts", 401)


def test_an_unknown_time_zone_changes_nothing(alice, portal):
    assert "Name a time zone" in portal.submits("/account/time-zone", 400, time_zone="../etc")
    assert alice.actor.person.time_zone == "UTC"


def test_the_activity_log_says_who_did_what_and_drops_forgotten_text(alice, bob, portal):
    fact = alice.remember("Zebra", circles=["backend"])
    bob.post(f"facts/{fact}/status", status="deprecated")
    assert "Remembered a factZebra Your agent" in portal.reads("/account/activity")
    others = portal.reads("/account/activity?by=others")
    assert "Marked a fact as deprecatedZebra bob" in others and "Remembered" not in others
    alice.delete(f"facts/{fact}")
    assert "Zebra" not in portal.reads("/account/activity")


def test_circles_show_what_i_can_read_and_write_and_nothing_unrelated(alice, erin, portal):
    circles.change(Operator(), circles.named("backend"), add_contains=[circles.add(Operator(), "billing")])
    circles.add(Operator(), "layoffs")
    page = portal.reads("/circles")
    assert "engineering 1 member You cannot read backend alice You read and write billing 0 members You read " in page
    assert "engineering’s members can read backend." in page and "layoffs" not in page


def test_a_long_cycle_of_circles_is_drawn_with_each_one_once(alice, portal):
    ring = [circles.named("backend"), *(circles.add(Operator(), f"ring-{n:02}") for n in range(30))]
    for outer, inner in pairwise([*ring, ring[0]]):
        outer.contains.add(inner)
    page = portal.reads("/circles")
    assert all(page.count(f"{circle.name} 0 members") == 1 for circle in ring[1:])


def test_jobs_show_progress_what_they_made_and_why_one_failed(alice, portal):
    fact = alice.remember("Zebra")
    result = {"created": [fact], "done": 1, "total": 4}
    Job.objects.create(kind="ingest", subject="1", owner=alice.person, slow=True, state="running", result=result)
    alice.say("chat", "Hello.")
    Job.objects.filter(kind="index").update(state="failed", error="The embedder said no.")
    assert "Running Learn facts 1 fact learnt 25% Zebra" in portal.reads("/jobs?show=unfinished")
    assert "The embedder said no." in portal.reads("/jobs?show=failed")
    assert "Queued Index for search" in portal.submits(f"/jobs/{Job.objects.get(kind='index').pk}/retry")
    run_jobs()
    assert "Done Index for search 1 item indexed" in portal.reads("/jobs")
