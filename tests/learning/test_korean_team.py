"""One story from end to end. TEST_LLM_MODEL, TEST_LLM_BASE_URL and TEST_LLM_API_KEY run it on a real model too."""

import os
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from core.accounts.models import Person
from tests.cast import run_jobs
from tests.learning.model import by_default, fact, finds, is_profile, learn
from tests.turns import assistant, user

SEOUL = ZoneInfo("Asia/Seoul")
TUESDAY, THURSDAY = "우리 팀 정기 배포는 화요일에 한다.", "우리 팀 정기 배포는 목요일에 한다."
PREFERENCE = "코드 리뷰는 한국어로 받는 것을 선호한다."
EXTRACTED = [
    finds(
        fact(PREFERENCE, 1, kind="preference", subject="speaker"),
        fact("집에서 재택근무를 한다.", 3, kind="temporary", subject="speaker", until="in 5 days"),
    ),
    finds(
        fact(THURSDAY, 1, kind="convention", relation="supersedes", target="화요일"),
        fact(PREFERENCE, 3, kind="preference", subject="speaker", relation="reinforces", target="코드 리뷰"),
    ),
]


@pytest.fixture(params=["scripted", "real"])
def any_model(request, settings):
    if request.param == "scripted":
        replies = list(EXTRACTED)
        model = request.getfixturevalue("chat_model")
        model.default = lambda body: by_default(body) if is_profile(body) else replies.pop(0)(body)
    elif "TEST_LLM_MODEL" in os.environ:
        for name in ("LLM_MODEL", "LLM_BASE_URL", "LLM_API_KEY"):
            setattr(settings, name, os.environ.get(f"TEST_{name}", ""))
    else:
        pytest.skip("Set TEST_LLM_MODEL to run this against a real model.")


def of_kind(caller, kind):
    return caller.get(f"facts?kind={kind}")["results"]


def test_a_team_is_learnt_from_and_corrected(alice, bob, any_model):
    Person.objects.update(time_zone=SEOUL.key)
    team_fact = bob.remember(TUESDAY, kind="convention", circles=["backend"])
    run_jobs()
    for key in ("first", "second"):
        alice.post("sessions", key=key, circle="backend")

    learn(
        alice,
        "first",
        user("저는 코드 리뷰를 항상 한국어로 받는 걸 선호해요."),
        assistant("알겠습니다. 앞으로 한국어로 드릴게요."),
        user("그리고 앞으로 5일 동안만 집에서 재택근무를 해요."),
    )
    [preference], [temporary] = of_kind(alice, "preference"), of_kind(alice, "temporary")
    assert "한국어" in preference["content"]
    assert preference["circles"] == temporary["circles"] == ["backend"]
    left = datetime.fromisoformat(temporary["valid_until"]) - datetime.now(SEOUL)
    assert timedelta(days=4) < left <= timedelta(days=6)
    assert alice.search("집")[0] == temporary["content"]

    result = learn(
        alice,
        "second",
        user("정정할게요. 우리 팀 정기 배포는 이제 화요일이 아니라 목요일에 해요."),
        assistant("네, 반영하겠습니다."),
        user("말씀드렸듯이 코드 리뷰는 한국어로 받는 걸 선호해요."),
    )["result"]
    assert result["superseded"] == [team_fact]
    assert result["reinforced"] == [preference["id"]]

    recalled = bob.post("recall", query="정기 배포는 무슨 요일에 하나요?")
    assert recalled["items"][0]["id"] in result["created"]
    assert "목요일" in recalled["items"][0]["line"]
    assert TUESDAY not in recalled["text"] + recalled["snapshot"]

    assert alice.get("jobs?kind=profile")["results"][0]["state"] == "done"
    assert preference["id"] in {pk for line in alice.get("profile")["results"] for pk in line["fact_ids"]}
