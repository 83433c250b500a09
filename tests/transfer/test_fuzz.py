"""Whatever is done to a file, its import ends soon with a report or a refusal, and a second one adds nothing."""

import copy
import json
from contextlib import contextmanager, suppress

import pytest
import zstandard
from django.db import connection, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memoryhub.transfer.readers.items import Unfit
from tests.transfer.samples import FORMATS, exported, lines, records, take_in, zipped
from tests.transfer.test_round_trip import fill

pytestmark = pytest.mark.fuzz

seeded = settings(
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=10_000,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

AWKWARD = [
    *(None, True, -1, 0, 2**31, 10**30, 1e308, float("nan"), "", " ", "\0", "\ud800", "x" * 5000, [], {}, [[]], [{}]),
    *("0001-01-01", "9999-12-31T23:59:59-14:00", "2025-01-01T00:00:00+23:59", "2025-02-30", "root", "n1", "0" * 32),
]
VALUES = st.sampled_from(AWKWARD) | st.recursive(
    st.text(max_size=5) | st.integers(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)
MARKS = [
    "- ",
    "  ",
    "\n",
    "\n",
    "§",
    "# ",
    "```",
    "---",
    "===",
    "|",
    "<!--",
    "-->",
    "**",
    ":",
    "1. ",
    "tea",
    "\0",
    "\r",
    "é",
]


@pytest.fixture
def file(request, alice):
    if request.param == "own":
        fill(alice)
        return "export.jsonl", exported(alice).encode()
    if request.param == "zip":
        return "a.zip", zipped({name: text for name, text, _ in FORMATS.values()})
    if request.param == "zst":
        return "a.jsonl.zst", zstandard.compress(FORMATS["codex"][1].encode())
    return FORMATS[request.param][0], FORMATS[request.param][1].encode()


@contextmanager
def undone():
    with transaction.atomic():
        yield
        connection.check_constraints()
        transaction.set_rollback(True)


def survives(caller, name, data):
    with undone(), suppress(Unfit):
        json.dumps(vars(take_in(caller, name, data)), ensure_ascii=False).encode()
        again = take_in(caller, name, data)
        assert (again.facts, again.sessions, again.messages) == (0, 0, 0)


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("file", [*FORMATS, "own", "zip", "zst"], indirect=True)
@seeded
@given(st.data())
def test_harmed_bytes(bob, file, data):
    name, harmed = file[0], bytearray(file[1])
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(harmed)))
        put = data.draw(st.binary(max_size=3) | st.sampled_from([b'"', b"{", b"}", b"[", b"]", b"\n", b"\\"]))
        harmed[at : at + data.draw(st.sampled_from([0, len(put), 40, 10**6]))] = put
    survives(bob, name, bytes(harmed))


@pytest.mark.parametrize("file", ["mem0", "chatgpt", "claude", "claude-code", "codex", "own"], indirect=True)
@seeded
@given(st.data())
def test_wrong_values(bob, file, data):
    name, text = file[0], file[1].decode()
    value = records(text) if name.endswith(".jsonl") else json.loads(text)
    for _ in range(data.draw(st.integers(1, 4))):
        every = list(slots(value))
        holder, key = every[data.draw(st.integers(0, len(every) - 1))]
        holder[key] = copy.deepcopy(data.draw(VALUES))
    survives(
        bob, name, lines(*value).encode(errors="backslashreplace") if name.endswith(".jsonl") else json.dumps(value)
    )


@seeded
@given(st.lists(st.sampled_from(MARKS), max_size=60))
def test_any_markdown(bob, marks):
    survives(bob, "MEMORY.md", "".join(marks))
