"""Runs cases through remember and recall, and scores the text that an agent would be given."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import uuid4

from django.conf import settings
from django.db import transaction

from core.accounts import people
from core.accounts.actor import Actor, Operator
from core.providers import chat
from core.text.fence import CLOSE, HEAD, quoted
from facts.evidence import overlap
from facts.models import Fact
from facts.remembering import remember
from memoryhub.ops.evaluation.cases import Cases, Question
from memoryhub.recall import guidance, recall


@dataclass
class Score:
    good: int
    total: int
    faults: list[str]


@dataclass
class Given:
    snapshot: str
    turn: str


def tally(outcomes: Iterable[tuple[bool, str]]) -> Score:
    listed = list(outcomes)
    faults = [about for good, about in listed if not good]
    return Score(len(listed) - len(faults), len(listed), faults)


def evaluate(cases: Cases) -> dict[str, Score]:
    given, live = play(cases)
    asked = [(question, given[question.prompt]) for question in cases.questions]
    injected = {line for one in given.values() for line in lines(one.snapshot) + lines(one.turn)}
    scores = {
        "recall": tally(
            (any(states(line, fact) for line in lines(got.snapshot) + lines(got.turn)), f"{question.prompt} > {fact}")
            for question, got in asked
            for fact in sorted(question.needs)
        ),
        "precision": tally(
            (any(states(line, fact) for fact in question.needs), f"{question.prompt} > {line}")
            for question, got in asked
            for line in lines(got.turn)
        ),
        "faithfulness": tally((traces(line, live), line) for line in sorted(injected)),
        "silence": tally((not given[prompt].turn, prompt) for prompt in cases.off_topic),
    }
    if chat.configured():
        scores["answers"] = tally(answer(question, got) for question, got in asked if question.answers)
    return scores


@transaction.atomic
def play(cases: Cases) -> tuple[dict[str, Given], list[str]]:
    """What each prompt is given, and the live facts. It all happens to a new person, and is rolled back."""
    actor = Actor(people.add(Operator(), f"eval-{uuid4().hex}"))
    for content, kind in cases.kinds.items():
        old = remember(actor, cases.earlier[content], kind=kind).reply["created"] if content in cases.earlier else []
        remember(actor, content, kind=kind, supersedes=old)
    given = {}
    for prompt in [question.prompt for question in cases.questions] + cases.off_topic:
        recalled = recall.recall(actor, prompt)
        given[prompt] = Given(recalled.snapshot.text, recalled.text)
    live = list(Fact.objects.filter(owner=actor.person).live().values_list("content", flat=True))
    transaction.set_rollback(True)
    return given, live


def lines(block: str) -> list[str]:
    """Without the fence and the snapshot's headings."""
    body = block.removeprefix(HEAD).removesuffix(CLOSE).splitlines()
    return [line for line in body if line.startswith("- ") or not line.endswith(":")]


def states(line: str, fact: str) -> bool:
    """Word for word, or as a compressor model may have put it."""
    return line.endswith(f" {quoted(fact)}") or (bool(settings.RECALL_COMPRESSORS) and overlap.says(line, fact))


def traces(line: str, live: Collection[str]) -> bool:
    return any(states(line, fact) for fact in live)


def answer(question: Question, given: Given) -> tuple[bool, str]:
    prompt = "\n\n".join(filter(None, [given.snapshot, given.turn, question.prompt]))
    reply, _ = chat.ask(f"{guidance.READING} Answer briefly.", prompt)
    right = any(words.casefold() in reply.casefold() for words in question.answers)
    return right, f"{question.prompt} > {quoted(reply)}"
