from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from core.accounts import people
from tests.cast import Caller


def run(line):
    output = StringIO()
    call_command(*line.split(), stdout=output)
    return output.getvalue()


def test_people_circles_and_tokens(db):
    assert run("person add ann --rank 2 --class hr") == "ann: rank 2, class hr, UTC\n"
    run("person add ben --admin")
    run("circle add Backend --member ann")
    said = run("circle add Engineering --member ben --contains Backend")
    assert "Engineering's members can read Backend." in said and "ben can now read Backend." in said

    (secret,) = run("token add ben --scope read").splitlines()
    ben = Caller(people.named("ben"), secret)
    assert {circle["name"] for circle in ben.get("circles")["results"]} == {"member", "Backend", "Engineering"}
    ben.tool("memory_remember", content="Hello.", expect=403)
    assert "ben can no longer read Backend." in run("circle remove Engineering --contains Backend")
    run(f"token revoke {run('token list ben').split()[0]}")
    ben.get("circles", expect=401)


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("person add alice", "already somebody"),
        ("person add 1/ann", "no space or slash"),
        ("person add ann --rank -1", "A rank is"),
        ("token add nobody", "nobody called nobody"),
        ("circle add ops --member nobody", "nobody called nobody"),
        ("circle add member --contains backend", "may contain no other"),
    ],
)
def test_a_refusal_is_one_sentence_and_changes_nothing(alice, line, sentence):
    before = run("person list") + run("circle list")
    with pytest.raises(CommandError, match=sentence):
        run(line)
    assert run("person list") + run("circle list") == before
