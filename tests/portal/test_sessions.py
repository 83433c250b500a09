from core.accounts import circles
from core.accounts.actor import Operator
from sessions_app import usage
from sessions_app.compaction import compact
from sessions_app.models import Session
from tests.portal.conftest import Visitor
from tests.turns import chatter


def address():
    return f"/sessions/{Session.objects.get().pk}"


def test_a_session_shows_its_summary_in_place_and_its_cache_hit_rate(alice, portal):
    alice.say("chat", "First.", "Second.", "Third.")
    compact.supply(alice.actor, "chat", "The gist.", 2)
    usage.report(alice.actor, "chat", {"input_tokens": 250, "cache_read_input_tokens": 750, "output_tokens": 9})
    page = portal.reads(address())
    assert page.index("Second.") < page.index("The gist.") < page.index("Third.")
    assert "Tokens in 1,000 Tokens out 9 Cache hit rate 75%" in page


def test_a_search_hit_leads_to_its_page_of_a_long_session(alice, portal):
    alice.say("chat", *chatter(50), "The zebra escaped. " + "Then more. " * 500 + "The end.")
    assert f"{address()}/51".encode() in portal.get("/sessions?q=zebra").content
    assert portal.get(f"{address()}/51")["Location"] == f"{address()}?page=2#m51"
    page = portal.reads(f"{address()}/51")
    assert "The zebra escaped." in page and "Step 49" not in page and "The end." not in page
    assert "The end." in portal.reads(f"{address()}/51/whole")
    portal.reads(f"{address()}?page=3", 404)
    portal.reads(f"{address()}/{10**30}/whole", 404)


def test_an_owner_who_left_the_circle_reads_only_their_own_messages(alice, bob, portal):
    alice.post("sessions", key="room", circle="backend")
    bob.say(str(Session.objects.get().pk), "Zebra from Bob.")
    alice.say("room", "From Alice.")
    compact.supply(alice.actor, "room", "Zebra summary.")
    assert portal.reads(address()).count("Zebra") == 2
    circles.change(Operator(), circles.named("backend"), remove_members=[alice.person])
    page = portal.reads(address())
    assert "From Alice." in page and "Zebra" not in page
    portal.reads(f"{address()}/1/whole", 404)


def test_forgetting_a_message_and_erasing_take_only_my_part(alice, bob, erin, portal):
    alice.post("sessions", key="room", circle="backend")
    alice.say("room", "One from Alice.", "Two from Alice.")
    bob.say(str(Session.objects.get().pk), "From Bob.")
    assert "One from" not in portal.submits(f"{address()}/1/forget")
    portal.submits(f"{address()}/3/forget", 403)
    Visitor(erin).submits(f"{address()}/erase", 403)
    portal.submits(f"{address()}/erase")
    page = Visitor(bob).reads(address())
    assert "From Bob." in page and "from Alice" not in page
