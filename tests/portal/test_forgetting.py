from facts.models import Fact, Forgetting
from sessions_app.models import Message
from tests.portal.conftest import Visitor
from tests.scan import tables_holding
from tests.turns import assistant


def test_forgetting_first_shows_what_goes_and_offers_the_other_mentions(alice, portal):
    alice.say("chat", "I keep bees in Porto.", assistant("So you keep bees in Porto."), "Nice weather.")
    old = alice.remember("I keep goats.")
    fact = alice.remember("I keep bees in Porto.", session="chat", supersedes=[old])
    goes, offered = portal.reads(f"/memories/forget?id={fact}").split("What goes with it")[1].split("Other messages")
    assert "goats" in goes and "I keep bees" in goes and "So you keep" in offered and "weather" not in goes + offered
    assert alice.facts() == ["I keep bees in Porto."]

    portal.submits("/memories/forget", id=fact, message=Message.objects.get(seq=2).pk)
    assert [message.content for message in Message.objects.order_by("seq")] == ["", "", "Nice weather."]
    page = portal.reads("/forgotten")
    assert "With 1 message 2 versions" in page and "So you keep bees" in page
    for forgetting in Forgetting.objects.all():
        portal.submits(f"/forgotten/{forgetting.pk}/restore")
    assert alice.facts() == ["I keep bees in Porto."]
    assert not Message.objects.filter(content="").exists()


def test_many_go_together_or_not_at_all(alice, bob, portal):
    mine = [alice.remember(content) for content in ("One", "Two")]
    portal.submits("/memories/forget", 404, id=[*mine, bob.remember("Three", circles=["backend"])])
    assert len(alice.facts()) == 3
    assert "Forgot 2 memories" in portal.submits("/memories/forget", id=mine)
    assert alice.facts() == ["Three"]
    assert "Tick the memories" in portal.reads("/memories/forget")


def test_staff_are_not_shown_the_private_source_of_a_shared_fact(alice, staff):
    alice.say("chat", "Between us, the launch is in May.")
    fact = alice.remember("The launch is in May.", session="chat", circles=["member"])
    Visitor(staff).reads(f"/memories/forget?id={fact}", 404)


def test_what_staff_forgot_can_be_erased_but_not_restored_by_its_owner(alice, staff, portal):
    staff.delete(f"facts/{alice.remember('Zebra rumour', circles=['member'])}")
    page, forgetting = portal.reads("/forgotten"), Forgetting.objects.get().pk
    assert "Forgotten by an admin" in page and "Restore" not in page
    portal.submits(f"/forgotten/{forgetting}/restore", 403)
    assert "Nothing to restore" in portal.submits(f"/forgotten/{forgetting}/erase")
    assert not tables_holding("zebra")


def test_erasing_everything_needs_my_name_and_leaves_nothing(alice, bob, portal):
    portal.submits("/memories/add", content="Zebra fact", kind="fact")
    alice.say("chat", "Zebra message")
    bob.remember("Bob's own")
    portal.reads("/memories?q=zebra")
    assert "Nothing was erased" in portal.submits("/account/erase", 400, name="yes")
    assert tables_holding("zebra")
    portal.submits("/account/erase", name="alice")
    assert not tables_holding("zebra")
    assert Fact.objects.get().owner == bob.person
