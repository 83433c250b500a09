from django.test import Client

from core.accounts import circles, links, people
from core.accounts.actor import Operator
from core.accounts.models import Circle, Person
from core.jobs.models import Job
from core.jobs.queue import enqueue
from tests.cast import Caller
from tests.moderation.conftest import activity, secret_in
from tests.scan import tables_holding

PEOPLE, CIRCLES, TOKENS = "accounts/person", "accounts/circle", "accounts/token"


def test_an_invitation(admin):
    link = secret_in(admin.post(f"{PEOPLE}/add/", answered=1, name="dana", rank=2, classes="hr, legal"))
    dana = people.named("dana")
    assert (dana.rank, dana.classes, dana.is_staff) == (2, ["hr", "legal"], False)
    assert link.startswith("http://testserver/")
    assert "dana" in Client().get(link, follow=True).text
    assert "already somebody called dana" in admin.post(f"{PEOPLE}/add/", answered=1, name="dana", rank=0)


def test_a_reset_link_shows_in_the_activity_log(admin, alice):
    link = secret_in(admin.do(PEOPLE, "reset_link", alice.person))
    assert links.holder(max(link.split("/"), key=len)) == alice.person
    assert ("person.reset_link", "stella") in activity(alice)


def test_a_clearance_holds_at_once(admin, alice, bob):
    people.set_clearance(Operator(), alice.person, 3, ["hr"])
    alice.post("sessions", key="review", rank=3, classes=["hr"])
    alice.remember("Raises come in May", circles=["backend"], session="review")
    assert "A rank is a whole number" in admin.do(PEOPLE, "set_clearance", bob.person, rank=-1)
    assert bob.facts() == []
    admin.do(PEOPLE, "set_clearance", bob.person, rank=3, classes="hr")
    assert bob.facts() == ["Raises come in May"]


def test_staff_rights_are_given_and_taken_but_nobody_locks_themselves_out(admin, staff, alice):
    admin.do(PEOPLE, "promote", alice.person)
    for action in ("demote", "deactivate"):
        assert "lock yourself out" in admin.do(PEOPLE, action, alice.person, staff.person)
    assert Person.objects.filter(is_staff=True, is_active=True).count() == 2
    admin.do(PEOPLE, "demote", alice.person)
    assert not alice.actor.person.is_staff


def test_offboarding(admin, alice, bob, oscar):
    alice.remember("I keep bees")
    alice.remember("Builds use Bazel", circles=["backend"])

    def offboard(**answers):
        return admin.do(PEOPLE, "offboard", alice.person, **{"name": "alice"} | answers)

    assert "Deactivate them first" in offboard(heir=bob.person.pk)
    admin.do(PEOPLE, "deactivate", alice.person)
    alice.get("facts", expect=401)
    assert "Either hand" in offboard()
    assert "Either hand" in offboard(heir=bob.person.pk, erase_shared="on")
    assert "Type alice" in offboard(heir=bob.person.pk, name="bob")
    assert "oscar cannot read 1" in offboard(heir=oscar.person.pk)
    assert tables_holding("keep bees")
    offboard(heir=bob.person.pk)
    assert tables_holding("keep bees") == []
    assert bob.facts() == ["Builds use Bazel"]


def test_nesting_says_who_gains_access_before_it_is_saved(admin, alice, oscar):
    alice.remember("Builds use Bazel", circles=["backend"])
    admin.post(f"{CIRCLES}/add/", answered=1, name="audit")
    audit = circles.named("audit")
    changes = {"add_members": [oscar.person.pk], "add_contains": [circles.named("backend").pk]}
    preview = admin.do(CIRCLES, "change", audit, **changes)
    assert "oscar can now read backend." in preview
    assert oscar.facts() == []
    assert ("circle.join", "stella") not in activity(oscar)
    admin.confirm(preview, CIRCLES, "change", audit, **changes)
    assert oscar.facts() == ["Builds use Bazel"]
    assert "audit's members can read backend." in admin.read(f"{CIRCLES}/{audit.pk}/change/")


def test_a_change_whose_effects_have_grown_is_shown_again(admin, alice, oscar):
    audit, changes = circles.add(Operator(), "audit"), {"add_contains": [circles.named("backend").pk]}
    preview = admin.do(CIRCLES, "change", audit, **changes)
    circles.change(Operator(), audit, add_members=[oscar.person])
    assert "oscar can now read backend." in admin.confirm(preview, CIRCLES, "change", audit, **changes)
    assert not audit.contains.exists()


def test_removing_a_member_and_deleting_a_circle(admin, alice, bob, erin):
    backend, engineering = circles.named("backend"), circles.named("engineering")
    preview = admin.do(CIRCLES, "change", backend, remove_members=[bob.person.pk])
    assert "bob can no longer read backend." in preview
    admin.confirm(preview, CIRCLES, "change", backend, remove_members=[bob.person.pk])
    assert list(backend.members.all()) == [alice.person]
    preview = admin.do(CIRCLES, "delete", engineering)
    assert "erin can no longer read backend." in preview
    assert f'name="_selected_action" value="{engineering.pk}"' in preview
    admin.confirm(preview, CIRCLES, "delete", engineering)
    assert not Circle.objects.filter(name="engineering").exists()


def test_everyone_may_contain_no_circle(admin, alice):
    page = admin.do(CIRCLES, "change", circles.named("member"), add_contains=[circles.named("backend").pk])
    assert "may contain no other circle" in page


def test_a_token_is_shown_once_and_revoked(admin, alice):
    secret = secret_in(admin.post(f"{TOKENS}/add/", answered=1, person=alice.person.pk, name="CI", scopes=["read"]))
    agent = Caller(alice.person, secret)
    assert agent.facts() == []
    agent.tool("memory_remember", content="Tea", expect=403)
    assert ("token.add", "stella") in activity(alice)
    assert tables_holding(secret) == []
    admin.do(TOKENS, "revoke", alice.person.tokens.get(name="CI"))
    agent.get("facts", expect=401)


def test_anyones_failed_job_is_retried(admin, alice):
    job = enqueue("index", alice.person.pk, alice.person.pk)
    assert "Only a failed job" in admin.do("jobs/job", "retry", job)
    Job.objects.update(state="failed", error="The provider answered 401.")
    assert "The provider answered 401." in admin.read("jobs/job/?state__exact=failed")
    Job.objects.update(result={"name": "my-diary.md", "done": 12})
    page = admin.read(f"jobs/job/{job}/change/")
    assert "done: 12" in page
    assert "diary" not in page
    admin.do("jobs/job", "retry", job, from_row=1)
    assert alice.get("status") == {"pending_jobs": 1, "failed_jobs": 0}
