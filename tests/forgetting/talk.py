"""Conversations for the tests of forgetting."""

from tests.cast import run_jobs
from tests.turns import assistant, user

WEATHER = ("What will the weather be in Oslo tomorrow?", "Rain in the morning, then dry.")
REGEX = ("Write a regex that matches ISO dates.", "Use four digits, two and two, joined by hyphens.")
DIABETES = (
    "I was diagnosed with diabetes last month, what should I cook?",
    "Since you have diabetes, try grilled fish with lentils.",
)
HAS_DIABETES = "The user has diabetes and needs low-sugar meals."


def talk(caller, session, *exchanges):
    for prompt, *replies in exchanges:
        caller.say(session, user(prompt), *map(assistant, replies))


def left(caller, session="chat"):
    """The text that the session still shows."""
    return [one["content"] for one in caller.get(f"sessions/{session}/messages")["messages"] if one["content"]]


def erase(caller, fact_id):
    reply = caller.delete(f"facts/{fact_id}?erase=true")
    run_jobs()
    return reply


def offered(reply):
    return [one["excerpt"] for one in reply["also_mentioned_in"]]
