from hypothesis import given, settings
from hypothesis import strategies as st

from core.text.tokens import clip, estimate


def test_dense_text_costs_more_than_english():
    assert estimate("") == 0
    assert 10 <= estimate("The quick brown fox jumps over the lazy dog.") <= 13
    assert all(estimate(text) >= len(text) for text in ("我每周三下午去游泳馆训练", "4815162342", "🎉🐝"))


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(), st.integers(0, 20))
def test_clip_is_the_longest_prefix_that_fits(text, tokens):
    kept = clip(text, tokens)
    assert text.startswith(kept)
    assert estimate(kept) <= tokens
    assert kept == text or estimate(text[: len(kept) + 1]) > tokens
