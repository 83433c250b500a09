"""Which part of a message is about a statement. The rest may stay only where that is sure."""

from core.search.passages import split
from core.text.sentences import Span, clauses
from facts.evidence import cues
from facts.evidence.signs import MAX_SPLIT_CHARACTERS, Signs
from facts.evidence.wording import key_terms
from sessions_app.exchanges import text_of
from sessions_app.models import Message

Part = list[Span] | None  # None is the whole message

MAX_UNITS = 60
# Likenesses, as `Similarity.between` gives them.
MAX_IF_UNRELATED = 0.17
MAX_IF_ABOUT_OTHERS = 0.35


def part_of(signs: Signs, message: Message, has_other_topics: bool = False) -> Part:
    """`has_other_topics` says that the message is known to be about more than this."""
    text, stated = text_of(message), signs.stated_in(message)
    units = units_of(text)
    if len(units) > MAX_UNITS or not signs.can_judge_text(text):
        # With no help from meaning, only a plain statement can be told from the rest of a long text.
        return stated if stated and len(text) > MAX_SPLIT_CHARACTERS else None
    said = [text[start:end] for start, end in stated]
    signs.similarity.prepare(text[start:end] for start, end in units)
    may_stay = bool(stated) or has_other_topics or len(text) > MAX_SPLIT_CHARACTERS
    going, kept = list(stated), ""
    for start, end in units:
        unit = text[start:end]
        may_stay = may_stay or (bool(going) and cues.changes_topic(unit))
        if may_stay and is_unrelated(signs, unit, said):
            kept += f"{unit} "
        else:
            going.append((start, end))
    if not going:
        return [] if has_other_topics else None
    return sorted(set(going)) if len(key_terms(kept)) >= 2 else None


def units_of(text: str) -> list[Span]:
    if len(found := clauses(text)) <= MAX_UNITS:
        return found
    spans = [(0, 0)]
    for passage in split(text):
        start = text.index(passage, spans[-1][1])
        spans.append((start, start + len(passage)))
    return spans[1:]


def is_unrelated(signs: Signs, unit: str, said: list[str]) -> bool:
    if signs.statement.coverage(unit) or (cues.continues(unit) and not signs.statement.is_about_others(unit)):
        return False
    limit = MAX_IF_ABOUT_OTHERS if signs.statement.is_about_others(unit) else MAX_IF_UNRELATED
    return signs.similarity.between([unit], [signs.statement.text, *said]) < limit
