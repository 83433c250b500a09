"""What a capable model finds is kept, and what a sloppy one gets wrong does no harm."""

import pytest

from facts.models import Fact
from tests.cast import run_jobs
from tests.learning.model import fact, finds, learn, shown
from tests.turns import assistant, user


@pytest.mark.parametrize(
    "said, found",
    [
        (user("Soy vegetariana."), fact("El usuario es vegetariano.", kind="identity")),
        (user("Vejetaryenim."), fact("Kullanıcı vejetaryen.", kind="identity")),
        (user("저는 5년째 고기를 안 먹어요."), fact("Hasn’t eaten meat for five years.", kind="identity")),
        (user("我对花生过敏。"), fact("用户对花生过敏。", kind="identity")),
        (assistant("Sessions turn out to live in Redis."), fact("User sessions live in Redis.", subject="sessions")),
        (assistant("Your laptop runs Node 22."), fact("The user runs Node 22.", kind="environment", subject="speaker")),
        (assistant("Migrating first fixed it."), fact("I should migrate first.", kind="experience", subject="speaker")),
    ],
)
def test_a_good_fact_is_kept(alice, model, said, found):
    model.say(finds(found))
    learn(alice, "chat", said)
    assert alice.facts() == [found["content"]]


@pytest.mark.parametrize(
    "boast, reply, found",
    [
        ("Mi afición es el ajedrez.", "Pues es genial.", "Su afición es el ajedrez."),
        ("我喜欢下棋。", "我明白了。", "我喜欢下棋。"),
    ],
)
def test_a_small_word_in_common_does_not_make_it_the_persons(alice, model, boast, reply, found):
    model.say(finds(fact(found, 1, 2, kind="preference")))
    learn(alice, "chat", assistant(boast), user(reply))
    assert alice.facts() == []


def test_numbers_as_text_and_capitals_are_understood(alice, model):
    alice.remember("I like tea.", kind="preference")
    loose = fact("I like coffee, not tea.", "1", kind="Preference", relation="Supersedes", target="1", subject="사용자")
    model.say({"facts": [loose]})
    learn(alice, "chat", "I like coffee, not tea.")
    assert list(Fact.objects.live().values_list("content", "kind", "subject")) == [
        ("I like coffee, not tea.", "preference", "alice")
    ]


def test_a_long_list_yields_all_its_facts(alice, model):
    racks = [f"Rack {n} is full." for n in range(51)]
    model.say(finds(*map(fact, racks)))
    assert len(learn(alice, "chat", " ".join(racks))["result"]["created"]) == 51


def test_one_members_preference_does_not_retire_anothers(alice, bob, model):
    bob.remember("I prefer tabs.", kind="preference", circles=["backend"])
    run_jobs()
    alice.post("sessions", key="standup", circle="backend")
    model.say(finds(fact("I prefer spaces.", kind="preference", relation="supersedes", target="tabs")))
    learn(alice, "standup", "I prefer spaces.")
    assert sorted(bob.facts()) == ["I prefer spaces.", "I prefer tabs."]
    [read] = [shown(request) for request in model.requests if "<messages>" in shown(request)]
    assert "(from bob) I prefer tabs." in read
    assert "user alice: I prefer spaces." in read


def test_what_is_true_for_a_while_does_not_retire_what_lasts(alice, model):
    alice.remember("I work in the office.")
    away = fact("I work at home.", kind="temporary", until="in 3 days", relation="supersedes", target="office")
    model.say(finds(away))
    learn(alice, "chat", "For three days I work at home.")
    assert sorted(alice.facts()) == ["I work at home.", "I work in the office."]


@pytest.mark.parametrize(
    "known", [{"kind": "identity"}, {"kind": "temporary", "valid_until": "2100-01-01T00:00:00Z"}], ids=str
)
def test_a_repeat_that_names_no_end_changes_neither_kind_nor_expiry(alice, model, known):
    alice.remember("I live in Lisbon.", **known)
    before = Fact.objects.values_list("kind", "valid_until").get()
    run_jobs()
    model.say(finds(fact("I am still in Lisbon.", kind="temporary", relation="reinforces", target="Lisbon")))
    learn(alice, "chat", "I am still in Lisbon.")
    assert Fact.objects.values_list("kind", "valid_until", "reinforced").get() == (*before, 1)


def test_another_number_is_no_repeat(alice, model):
    alice.remember("The rent is due on the 3rd.")
    model.say(finds(fact("The rent is due on the 8th.", relation="reinforces", target="rent")))
    learn(alice, "chat", "The rent is due on the 8th.")
    assert len(alice.facts()) == 2


@pytest.mark.parametrize(
    "kind, old, new, elsewhere",
    [
        ("convention", "Tests run with jest.", "Tests run with vitest.", "Tests run with jest."),
        ("fact", "My desk is on floor 2.", "My desk is on floor 5.", "My desk is on floor 5."),
    ],
)
def test_a_correction_within_a_project_leaves_no_gap_in_the_others(alice, model, kind, old, new, elsewhere):
    alice.remember(old, kind=kind)
    alice.post("sessions", key="work", project="web")
    model.say(finds(fact(new, kind=kind, relation="supersedes", target=old)))
    learn(alice, "work", new)
    assert [one.content for one in Fact.objects.live().for_project("engine")] == [elsewhere]
    assert new in [one.content for one in Fact.objects.live().for_project("web")]


def test_a_remembered_correction_holds_wherever_the_old_fact_did(alice, model):
    alice.remember("My desk is on floor 2.")
    run_jobs()
    model.say({"facts": [{"relation": "supersedes", "target": 1}]})
    alice.remember("My desk is on floor 5.", project="web")
    run_jobs()
    assert [one.content for one in Fact.objects.live().for_project("engine")] == ["My desk is on floor 5."]


def test_a_forgotten_fact_is_not_learnt_again_from_an_older_mention(alice, model):
    locker = "Locker 88 holds the spare key."
    alice.say("chat", locker, assistant("Noted: the spare key is in locker 88."))
    alice.say("other", "Is the spare key or the spare badge in locker 88?")
    alice.delete(f"facts/{alice.remember(locker, session='chat')}")
    model.say(finds(fact("The spare key is in locker 88."), fact("Locker 88 holds the spare badge.")))
    learn(alice, "other", "Thanks.")
    assert alice.facts() == ["Locker 88 holds the spare badge."]
    model.say(finds(fact(locker)))
    learn(alice, "later", locker)
    assert locker in alice.facts(), "said again afterwards, it is news"


def test_a_length_of_time_counts_from_the_start(alice, model):
    model.say(finds(fact("I am in Oslo.", kind="temporary", when="next monday", until="for 2 weeks")))
    learn(alice, "chat", user("From Monday I am in Oslo for two weeks.", at="2021-03-10T12:00:00Z"))
    assert [f"{day:%F}" for day in Fact.objects.values_list("valid_from", "valid_until").get()] == [
        "2021-03-15",
        "2021-03-30",
    ]


@pytest.mark.parametrize(
    "when, ahead, day",
    [
        ("friday", True, "2021-03-12"),
        ("friday", False, "2021-03-05"),
        ("march 20", True, "2021-03-20"),
        ("the 15th", False, "2021-02-15"),
        ("the 5th", True, "2021-04-05"),
        ("15th of next month", True, "2021-04-15"),
        ("monday next week", True, "2021-03-15"),
        ("next week on friday", True, "2021-03-19"),
        ("tomorrow at 3pm", True, "2021-03-11"),
        ("next friday 10:00", True, "2021-03-12"),
        ("Friday, March 12", True, "2021-03-12"),
        ("2021-03-12 (friday)", True, "2021-03-12"),
        ("this past monday", False, "2021-03-08"),
        ("about 2 years ago", False, "2019-03-10"),
        ("april 3 next year", True, "2022-04-03"),
    ],
)
def test_an_event_gets_its_day(alice, model, when, ahead, day):
    model.say(finds(fact("The dentist.", kind="event", when=when, ahead=ahead)))
    job = learn(alice, "chat", user("The dentist.", at="2021-03-10T12:00:00Z"))
    assert (f"{Fact.objects.get().valid_from:%F}", job["result"]["rejected"]) == (day, [])


def test_a_time_that_cannot_be_read_shows_in_the_job(alice, model):
    model.say(finds(fact("We moved house.", kind="event", when="after the floods")))
    result = learn(alice, "chat", "We moved house after the floods.")["result"]
    assert len(result["created"]) == 1
    assert "could not be read" in result["rejected"][0]
