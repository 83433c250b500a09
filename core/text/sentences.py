"""Where a text's sentences and clauses are."""

import regex

Span = tuple[int, int]

_FULL_STOP = r"(?<!\b(?:\p{L}|Dr|Mrs?|Ms|St|vs|etc)|(?:^|\n)\d\d?)\."
_SENTENCE_END = rf"""\n|(?<={_FULL_STOP}|[!?…؟।])["'”’)\]*]*\s|(?<=[。！？])[”’」』）]?"""
_AND = "and|but|also|plus|oh and|btw|und|aber|et|mais|y|pero|e|mas|ma|и|а|но"
_NAME_AND_VERB = r"\p{Lu}\p{Ll}+ (?:is|has|was|\p{Ll}+s)\b"
_SUBJECT = rf"(?i:i|we|my|our|he|she|they|you|your|his|her|ich|wir|meine?)\b|{_NAME_AND_VERB}"
_JOINT = rf",(?= (?:{_AND})\b)|,?(?= (?:and|but|und|aber) (?:{_SUBJECT}))|,(?= {_NAME_AND_VERB})"
_CLAUSE_END = rf"{_SENTENCE_END}|[;；，]|{_JOINT}| [-–—] "
_SENTENCES, _CLAUSES = regex.compile(_SENTENCE_END), regex.compile(_CLAUSE_END)


def sentences(text: str) -> list[Span]:
    return _between(_SENTENCES, text)


def clauses(text: str) -> list[Span]:
    """As `sentences`, but "I cook, and Sam bakes" is two."""
    return _between(_CLAUSES, text)


def _between(ends: regex.Pattern[str], text: str) -> list[Span]:
    spans, start = [], 0
    for end in [*(match.end() for match in ends.finditer(text)), len(text)]:
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans
