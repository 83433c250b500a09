"""After a correction, recall leaves out the sentences that give the old value, and nothing else."""

from datetime import timedelta

import pytest
from django.db.models import F

from core.jobs import housekeeping
from facts.models import Episode
from sessions_app.models import Message, Passage
from tests.cast import run_jobs
from tests.forgetting.talk import talk


@pytest.fixture(params=["at once", "hours later"])
def recall(request, alice):
    def recall(query):
        if request.param == "hours later":
            for rows, field in ((Episode, "created_at"), (Message, "at"), (Passage, "at")):
                rows.objects.update(**{field: F(field) - timedelta(hours=2)})
            housekeeping.tick()
        run_jobs()
        return alice.post("recall", query=query)["text"]

    return recall


def test_an_edit_outdates_the_echo_too(alice, recall):
    talk(alice, "chat", ("I live in Porto.", "Got it, your home is in Porto."))
    talk(alice, "other", ("Suggest a walk.", "Your home is in Porto, so try the river."))
    alice.patch(f"facts/{alice.remember('User lives in Porto', session='chat')}", content="User lives in Lisbon")
    text = recall("Where do I live, where is my home?")
    assert "Lisbon" in text and "Porto" not in text
    assert "I live in Porto." in alice.discover("Porto")


@pytest.mark.parametrize("diet", ["I'm vegetarian", "I don't eat meat"])
def test_only_the_outdated_part_of_a_message_is_left_out(alice, recall, diet):
    alice.say("chat", f"{diet}, and Sam has a shellfish allergy")
    old = alice.remember("User is vegetarian", session="chat")
    alice.remember("User is pescatarian", supersedes=[old])
    text = recall("What is Sam allergic to?")
    assert "Sam has a shellfish allergy" in text and diet not in text


def test_the_correction_and_bystanders_are_still_recalled(alice, recall):
    alice.say("chat", "I live in Porto.")
    old = alice.remember("User lives in Porto", session="chat")
    alice.say("other", "My sister lives in Porto.", "Port wine is made in Porto.")
    alice.say("later", "I moved from Porto to Lisbon for the new bakery job.")
    alice.remember("User lives in Lisbon", session="later", supersedes=[old])
    text = recall("Who lives in Porto, and what wine is made in Porto?")
    assert "My sister" in text and "Port wine" in text and "I live in Porto" not in text
    assert "bakery" in recall("Why did I move from Porto?")


@pytest.mark.parametrize(
    ("said", "query", "old", "kept"),
    [
        ("I live in Porto with my wife", "Where do I live?", "Porto", "Lisbon"),
        ("I live in Porto, Sam has a shellfish allergy", "What is Sam allergic to?", "Porto", "shellfish"),
        ("Ich wohne in Porto und mein Hund heißt Bello", "Wie heißt mein Hund?", "Porto", "Bello"),
    ],
)
def test_clauses_as_people_join_them(alice, recall, said, query, old, kept):
    alice.say("chat", said)
    alice.remember("User lives in Lisbon", supersedes=[alice.remember("User lives in Porto", session="chat")])
    text = recall(query)
    assert kept in text and old not in text


def test_the_old_value_in_another_sense_is_still_recalled(alice, recall):
    alice.say("chat", "I work at Google")
    old = alice.remember("User works at Google", session="chat")
    talk(alice, "chat", ("How do I export a Google Sheet to CSV?", "In Google Sheets, use File and Download."))
    alice.remember("User works at Stripe", supersedes=[old])
    assert "Download" in recall("export a Google Sheet to CSV")
