"""Cut a long text into passages that fit the embedder."""

import re

# Bytes of UTF-8 track tokens across scripts far better than characters do: this is about 200 to 300 tokens.
PASSAGE_BYTES = 900

# Where to cut, best first. Each matches up to the last such place.
_CUTS = [
    re.compile(rf"(?s).*(?:{place})")
    for place in (r"\n|[.!?…؟।][\"'”’)\]]?\s|[。！？][”’」』）]?", r"[,;:]\s|[，、；：]", r"\s")
]


def split(text: str) -> list[str]:
    """Return substrings of the text, in order, that together hold all of it but the white space at the cuts."""
    passages, start = [], 0
    while start < len(text):
        window = text[start : start + PASSAGE_BYTES]
        window = window[: len(window.encode(errors="replace")[:PASSAGE_BYTES].decode(errors="ignore"))]
        if start + len(window) < len(text):
            window = window[: _cut(window)]
        start += len(window)
        if passage := window.strip():
            passages.append(passage)
    return passages


def _cut(window: str) -> int:
    for place in _CUTS:
        if found := place.match(window, len(window) // 3):
            return found.end()
    return len(window)
