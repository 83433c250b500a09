"""What a chat model learns or merges follows the rules that `tests/facts/test_lasting.py` sets out."""

import pytest

from tests.cast import run_jobs
from tests.facts.test_lasting import END, OSLO, either_order, kind_and_end
from tests.learning.model import fact, finds, learn


@either_order
@pytest.mark.parametrize("relation", [{}, {"relation": "reinforces", "target": "Oslo"}], ids=["exact", "named"])
def test_a_learnt_repeat(alice, model, order, relation):
    first, second = [{}, {"kind": "temporary", "until": "in 3 days"}][::order]
    model.say(finds(fact(OSLO, **first)), finds(fact(OSLO, **second, **relation)))
    for session in ("one", "two"):
        learn(alice, session, OSLO)
    assert kind_and_end(alice) == ("fact", None)


@either_order
def test_a_merged_repeat(alice, model, order):
    first, second = [{}, {"kind": "temporary", "valid_until": END}][::order]
    alice.remember(OSLO, **first)
    run_jobs()
    model.say(finds({"relation": "reinforces", "target": "Oslo"}))
    alice.remember("Oslo is where I work.", **second)
    run_jobs()
    assert kind_and_end(alice) == ("fact", None)
