import pytest

from tests.search.conftest import hits
from tests.search.everyday import FACTS, NEEDED, OFF_TOPIC


def relevant(shelf, prompt, **options):
    return [hit.row.content for hit in hits(shelf.facts, prompt, **options) if hit.relevant]


def test_needed_facts_get_in_and_off_topic_prompts_get_nothing(shelf):
    assert (len(FACTS), len(NEEDED), len(OFF_TOPIC)) == (200, 50, 100)
    shelf.know(*FACTS)
    missed = [prompt for fact, prompt in NEEDED if fact not in relevant(shelf, prompt)]
    fired = [prompt for prompt in OFF_TOPIC if relevant(shelf, prompt)]
    print(missed, fired)
    assert len(missed) <= 2, missed
    assert len(fired) <= 10, fired


@pytest.mark.parametrize("embed", [True, False])
def test_the_only_fact_is_judged_on_its_own(shelf, embed):
    shelf.know("My desk is on floor 5.", embed=embed)
    assert relevant(shelf, "where is my desk") == ["My desk is on floor 5."]
    assert relevant(shelf, "How do volcanoes form?") == []


def test_an_english_model_does_not_vouch_for_other_scripts(shelf):
    shelf.know("我的猫叫团子")
    assert relevant(shelf, "谢谢你的帮助") == []
    assert relevant(shelf, "我的猫叫什么名字？") == ["我的猫叫团子"]
