import pytest

from facts.models import Fact
from tests.moderation.conftest import activity

FACTS, FORGOTTEN = "facts/fact", "facts/forgetting"
PRIVATE = {"content": "My locker is quokka", "tags": ["wombat"], "project": "numbat"}


@pytest.fixture
def shared(alice):
    return [alice.remember(text, circles=["backend"]) for text in ("Deploys run on Tuesday", "Builds use Bazel")]


@pytest.mark.parametrize("action", ["deprecate", "archive"])
def test_a_status_is_set_in_bulk_and_undone(admin, alice, bob, shared, action):
    admin.do(FACTS, action, *shared)
    assert bob.search("Tuesday Bazel") == []
    assert ("fact.status", "stella") in activity(alice)
    admin.do(FACTS, "activate", *shared)
    assert len(bob.search("Tuesday Bazel")) == 2


def test_forgetting_asks_first_and_only_staff_undo_it(admin, alice, bob, shared):
    assert "Builds use Bazel" in admin.ask(FACTS, "forget", *shared)
    assert len(bob.facts()) == 2
    assert "Forgot 2 facts" in admin.do(FACTS, "forget", *shared, reason="Out of date")
    assert bob.facts() == []
    assert "Bazel" not in admin.read(f"{FACTS}/")
    assert "Bazel" in admin.read(f"{FORGOTTEN}/")
    admin.do(FORGOTTEN, "restore", *Fact.objects.values_list("forgetting", flat=True))
    assert len(bob.facts()) == 2


def test_staff_find_their_own_shared_fact_to_restore_but_nobodys_private_one(admin, staff, alice):
    admin.do(FACTS, "forget", staff.remember("Lunch is at noon", circles=["member"]))
    for caller in (staff, alice):
        caller.delete(f"facts/{caller.remember(**PRIVATE)}")
    page = admin.read(f"{FORGOTTEN}/")
    assert "Lunch is at noon" in page
    assert page.count('name="_selected_action"') == 1


def test_a_wrong_supersede_is_undone(admin, alice, shared):
    alice.remember("The office is shut", circles=["backend"], supersedes=shared[:1])
    assert "keeps its status" in admin.do(FACTS, "archive", *shared)
    assert "Builds use Bazel" in alice.facts()
    admin.do(FACTS, "undo_supersede", shared[0])
    assert len(alice.facts()) == 3


@pytest.mark.parametrize("action", ["deprecate", "archive", "forget"])
def test_one_private_fact_fails_the_whole_action(admin, alice, shared, action):
    page = admin.do(FACTS, action, alice.remember(**PRIVATE), *shared)
    assert "Only its owner" in page
    assert "quokka" not in page
    assert len(alice.facts()) == 3


@pytest.fixture(params=["private", "draft", "older version"])
def hidden(request, alice):
    fact = alice.remember(**PRIVATE)
    Fact.objects.filter(pk=fact).update(subject="bilby")
    if request.param == "draft":
        Fact.objects.filter(pk=fact).update(status="draft", circles=list(alice.actor.direct_circles))
    if request.param == "older version":
        newer = alice.remember("I have a locker", supersedes=[fact])
        Fact.objects.filter(pk=newer).update(circles=list(alice.actor.direct_circles))
    return fact


def test_private_text_is_masked_until_it_is_revealed_on_the_record(admin, alice, hidden):
    words = ["quokka", "wombat", "numbat", "bilby"]
    pages = [admin.read(path) for path in (f"{FACTS}/", f"{FACTS}/{hidden}/change/", "accounts/auditentry/")]
    pages += [admin.ask(FACTS, action, hidden) for action in ("reveal", "forget")]
    assert hidden in pages[0]
    assert [word for word in words for page in pages if word in page] == []
    assert ("fact.reveal", "stella") not in activity(alice)
    revealed = admin.do(FACTS, "reveal", hidden)
    assert all(word in revealed for word in words)
    assert ("fact.reveal", "stella") in activity(alice)


def test_forgetting_a_shared_fact_does_not_show_its_private_past(admin, alice):
    newer = alice.remember("I have a locker", supersedes=[alice.remember(**PRIVATE)])
    Fact.objects.filter(pk=newer).update(circles=list(alice.actor.direct_circles), version=0)
    admin.do(FACTS, "forget", newer)
    page = admin.read(f"{FORGOTTEN}/")
    assert "I have a locker" in page
    assert "quokka" not in page


def test_search_reads_shared_text_alone(admin, shared, hidden):
    assert shared[1] in admin.read(f"{FACTS}/?q=bazel")
    assert shared[0] not in admin.read(f"{FACTS}/?q=bazel")
    assert hidden in admin.read(f"{FACTS}/?q=alice")
    assert hidden in admin.read(f"{FACTS}/?q={hidden}")
    for words in ("quokka", "wombat", "numbat", "bilby", "alice+quokka"):
        assert hidden not in admin.read(f"{FACTS}/?q={words}")
        chooser = f"autocomplete/?app_label=facts&model_name=fact&field_name=superseded_by&term={words}"
        assert hidden not in admin.read(chooser)


@pytest.mark.parametrize(
    "address",
    [
        f"{FACTS}/?content__contains=quokka",
        f"{FACTS}/?terms__regex=q",
        f"{FACTS}/?tags__0=wombat",
        f"{FACTS}/?digest__startswith=a",
        f"{FACTS}/?sources__content__contains=a",
        f"{FORGOTTEN}/?facts__content__contains=a",
        "accounts/person/?password__startswith=m",
        "accounts/token/?digest__startswith=a",
        "jobs/job/?kind=%00",
    ],
)
def test_only_the_offered_filters_work(admin, address):
    assert admin.client.get(f"/admin/{address}").status_code == 400


@pytest.mark.parametrize("order", ["1", "-1"])
def test_the_list_cannot_be_sorted_by_private_text(admin, alice, order):
    ids = [alice.remember(f"{letter} is a letter") for letter in "ABCDEFGH"]
    page = admin.read(f"{FACTS}/?o={order}")
    assert sorted(ids, key=page.index) == ids[::-1]


def test_the_audience_filter(admin, alice, shared):
    private = alice.remember(**PRIVATE)
    backend = alice.person.circles.get(name="backend").pk
    for choice, wanted in (("shared", shared), (backend, shared), ("private", [private])):
        page = admin.read(f"{FACTS}/?audience={choice}")
        assert [pk for pk in [*shared, private] if pk in page] == wanted
