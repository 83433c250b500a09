import time
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.search import passages
from core.search.counting import TermCounter
from core.search.terms import ASKS, MAX_TERM_LENGTH, SPEAKER, TELLS_TIME, terms

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)
TEXTS = st.text() | st.text("aZé9-_./:@'+#?~ \n猫のーกั้한Я\u0301\u200d🙂")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The cats were running.", ["cat", "run"]),
        ("Zoë’s CAFÉ", ["zoe", "cafe"]),
        ("(C++), C# and C", ["c++", "c#", "c"]),
        ("QX-4471", ["qx4471", "qx", "4471"]),
        ("ＡＢＣ", ["abc"]),
        ("游泳馆", ["游泳", "泳馆", "游", "泳", "馆"]),
        ("用Python写", ["用", "python", "写"]),
        ("집에서", ["집에", "에서", "집"]),
        ("книгами", ["книг"]),
        ("not in May", ["not", "may"]),
    ],
)
def test_terms(text, wanted):
    assert terms(text) == wanted


@SEEDED
@given(TEXTS)
def test_a_term_can_be_stored_between_spaces_and_passes_for_no_note(text):
    for term in terms(text):
        assert 0 < len(term) <= MAX_TERM_LENGTH
        assert " " not in term and "\n" not in term and "\r" not in term
        assert term not in (ASKS, TELLS_TIME) and not term.startswith(SPEAKER)


@pytest.mark.parametrize("unit", ["a", "a-", "a'", "1.", "+", "猫", "한", "กั้", "\u0301", "ﷺ", " "])
def test_repeats_take_no_longer_than_their_length(unit):
    start = time.process_time()
    for passage in passages.split(unit * 20_000):
        terms(passage)
    terms(unit * 20_000)
    assert time.process_time() - start < 3


@SEEDED
@given(TEXTS, st.integers(1, 300))
def test_passages_hold_the_whole_text(text, times):
    parts = passages.split(text * times)
    assert "".join("".join(parts).split()) == "".join((text * times).split())
    assert all(len(part.encode()) <= passages.PASSAGE_BYTES for part in parts)


WORDS = st.sampled_from(["a", "ab", "abcdefg", "abcdefgh", "abcdefghi", "abcdefghj", "游", "游泳", "游泳馆", "@a", "?"])


@SEEDED
@given(st.lists(st.lists(WORDS), min_size=1), st.lists(WORDS))
def test_the_counter_counts_whole_terms(rows, wanted):
    counts = TermCounter("".join(f" {' '.join(row)} \n" for row in rows).encode()).count(wanted)
    assert counts.tolist() == [[Counter(row)[term] for term in wanted] for row in rows]
