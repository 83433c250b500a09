"""A file of cases: what a person's memory holds, prompts that need some of it, and prompts that need none."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from rest_framework import serializers

from core import limits
from core.api.inputs import BoundedList, Input, Text
from core.errors import Invalid
from facts.models import Kind

SHIPPED = Path(__file__).with_name("cases.toml")
MAX_CASES = 10_000
LASTING_KINDS = [kind for kind in Kind.values if kind != Kind.TEMPORARY]


class Change(Input):
    was = Text()
    now = Text()


class QuestionInput(Input):
    prompt = Text()
    needs = BoundedList(Text(), required=True, allow_empty=False)
    answers = BoundedList(Text())


class CasesInput(Input):
    facts = serializers.DictField(child=BoundedList(Text(max_length=limits.FACT_CHARACTERS), MAX_CASES))
    changes = BoundedList(Change(), MAX_CASES)
    questions = BoundedList(QuestionInput(), MAX_CASES, required=True, allow_empty=False)
    off_topic = BoundedList(Text(), MAX_CASES)


@dataclass
class Question:
    prompt: str
    needs: set[str]  # whole facts
    answers: list[str]  # a right answer holds one of these


@dataclass
class Cases:
    kinds: dict[str, str]  # of each fact, by its text
    earlier: dict[str, str]  # what a fact superseded
    questions: list[Question]
    off_topic: list[str]


def read(path: Path) -> Cases:
    try:
        data = CasesInput.read(tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError) as error:
        raise Invalid(f"{path} cannot be read as TOML in UTF-8: {error}") from None
    if unknown := data["facts"].keys() - LASTING_KINDS:
        raise Invalid(f"facts.{min(unknown)}: Choose among {', '.join(LASTING_KINDS)}.")
    kinds = {content: kind for kind, contents in data["facts"].items() for content in contents}

    def the_fact(words: str, field: str) -> str:
        found = [words] if words in kinds else [content for content in kinds if words in content]
        if len(found) != 1:
            raise Invalid(f'{field}: "{words}" must be part of exactly one fact, but is in {len(found)}.')
        return found[0]

    earlier = {the_fact(change["now"], "changes"): change["was"] for change in data.get("changes", [])}
    questions = [
        Question(
            one["prompt"],
            {the_fact(words, "questions") for words in one["needs"]},
            one.get("answers", []),
        )
        for one in data["questions"]
    ]
    return Cases(kinds, earlier, questions, data.get("off_topic", []))
