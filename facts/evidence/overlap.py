"""Whether one text has most of another's words. That tells a likely repeat, and is too loose to destroy anything."""

from collections.abc import Iterable

from core.search.passages import split
from core.search.terms import terms
from facts.evidence.wording import NARRATION

MIN_SHARED_TERMS = 0.6


class KeyTerms:
    def __init__(self, text: str, names: Iterable[str] = ()) -> None:
        self.text = text
        self.wanted = set(terms(text)) - NARRATION - set(terms(" ".join(names)))
        self.numbers = {term for term in self.wanted if term.isdigit()}


class Wording:
    """A text, taken apart once to be compared with many statements."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.passages = [set(terms(passage)) for passage in split(text)]

    def says(self, statement: KeyTerms) -> bool:
        """Whether one passage holds most of the statement's words, and all of its numbers."""
        if not (wanted := statement.wanted):
            return statement.text in self.text
        return any(
            statement.numbers <= said and len(wanted & said) >= MIN_SHARED_TERMS * len(wanted) for said in self.passages
        )


def says(text: str, statement: str, names: Iterable[str] = ()) -> bool:
    return Wording(text).says(KeyTerms(statement, names))
