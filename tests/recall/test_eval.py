from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from core.accounts.models import Person
from memoryhub.ops.evaluation import cases, scoring
from tests.scan import tables_holding

OWN = """
off_topic = ["How do volcanoes form?", "Is my desk tidy?"]
changes = [{ was = "My desk is on floor 2.", now = "floor 5" }]

[facts]
fact = ["My desk is on floor 5.", "My desk lamp is green.", "Odile signs off expenses."]

[[questions]]
prompt = "Where is my desk?"
needs = ["floor 5", "Odile"]
answers = ["five", "5"]
"""


@pytest.fixture
def run(db, tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "cases.toml").write_bytes(text.encode(encoding))
        call_command("eval", tmp_path / "cases.toml", stdout=(out := StringIO()))
        return {line.split()[0]: " ".join(line.split()[2:5]) for line in out.getvalue().splitlines()}

    return run


def test_the_shipped_cases_meet_their_targets(db):
    shipped = cases.read(cases.SHIPPED)
    assert (len(shipped.kinds), len(shipped.questions), len(shipped.off_topic)) == (200, 20, 100)
    scores = scoring.evaluate(shipped)
    assert scores["recall"].good >= 0.96 * scores["recall"].total, scores["recall"].faults
    assert scores["silence"].good >= 90, scores["silence"].faults
    assert scores["faithfulness"].faults == []


@pytest.mark.parametrize("text, encoding", [(OWN, "utf-8"), (OWN.replace("\n", "\r\n"), "utf-8-sig")])
def test_ones_own_cases_are_scored_and_leave_nothing_behind(run, text, encoding):
    scores = {"recall": "1 of 2", "precision": "1 of 2", "faithfulness": "2 of 2", "silence": "1 of 2"}
    assert run(text, encoding) == scores
    assert tables_holding("desk") == []
    assert not Person.objects.exists()


@pytest.mark.parametrize("reply, right", [("On floor FIVE.", "1 of 1"), ("On floor 2.", "0 of 1")])
def test_a_models_answers_are_scored(run, chat_model, reply, right):
    chat_model.say(reply)
    assert run(OWN)["answers"] == right
    assert "floor 5" in chat_model.requests[0]["messages"][1]["content"]


def test_a_line_that_a_compressor_makes_up_is_unfaithful(run, provider, settings):
    settings.LLM_BASE_URL, settings.RECALL_COMPRESSORS = provider.url, ["small"]
    provider.default = "The desk is on floor 5.\nThe desk is on floor 2."
    assert run(OWN)["faithfulness"] == "1 of 2"


@pytest.mark.parametrize(
    "text, encoding, cause",
    [
        (OWN, "utf-16", "UTF-8"),
        (OWN.replace("]\n", "\n", 1), "utf-8", "line"),
        (OWN.replace('"Odile"', '"desk"'), "utf-8", "exactly one fact"),
        (OWN.replace("fact =", "rumour ="), "utf-8", "facts.rumour"),
        (OWN.replace("needs", "need"), "utf-8", "questions"),
        ("", "utf-8", "facts"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(run, text, encoding, cause):
    with pytest.raises(CommandError, match=cause):
        run(text, encoding)
