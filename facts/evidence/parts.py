"""Which part of a message is about a statement. The rest may stay only where that is sure."""

from core.search.passages import split
from core.text.sentences import Span, clauses
from facts.evidence import cues
from facts.evidence.signs import MAX_SPLIT_CHARACTERS, Signs
from facts.evidence.wording import key_terms, specifics
from sessions_app.exchanges import text_of
from sessions_app.models import Message

Part = list[Span] | None  # None is the whole message

MAX_UNITS = 60
# Likenesses, as `Similarity` gives them.
MAX_IF_UNRELATED = 0.17
MAX_IF_ABOUT_OTHERS = 0.35


def part_of(signs: Signs, message: Message, going: str | None = None) -> Part:
    """`going` is for a reply that is about more than this. It is what goes of the person's message."""
    text, stated = text_of(message), signs.stated_in(message)
    units = units_of(text)
    if len(units) > MAX_UNITS or not signs.can_judge_text(text):
        # With no help from meaning, only a plain statement can be told from the rest of a long text.
        return stated if stated and len(text) > MAX_SPLIT_CHARACTERS else None
    texts = [text[start:end] for start, end in units]
    has_topics = any(map(cues.changes_topic, texts[1:]))
    if not (stated or has_topics or going is not None or len(text) > MAX_SPLIT_CHARACTERS):
        return None
    signs.similarity.prepare(texts)
    said = [text[start:end] for start, end in stated] + ([going] if going else [])
    spans, kept, follows = list(stated), "", False
    for span, unit in zip(units, texts, strict=True):
        follows = follows and not cues.changes_topic(unit)
        # Between a paraphrase and the next topic, nothing is sure to be about something else.
        carries_on = follows and (adds_detail(signs, unit) or (has_topics and not stated and going is None))
        if follows := (carries_on or not is_unrelated(signs, unit, said)):
            spans.append(span)
        else:
            kept += f"{unit} "
    if not spans:
        return None if going is None else []
    return sorted(set(spans)) if len(key_terms(kept)) >= (1 if has_topics else 2) else None


def adds_detail(signs: Signs, unit: str) -> bool:
    """Such as "It's about 40k" or "Dr Okafor, on Tuesdays", after a sentence that goes."""
    is_detail = cues.refers_back(unit) or (bool(specifics(unit)) and not cues.is_task(unit))
    return is_detail and not signs.statement.is_about_others(unit)


def text_in(message: Message, part: Part) -> str:
    text = text_of(message)
    return text if part is None else " ".join(text[start:end] for start, end in part)


def units_of(text: str) -> list[Span]:
    if len(found := clauses(text)) <= MAX_UNITS:
        return found
    spans = [(0, 0)]
    for passage in split(text):
        start = text.index(passage, spans[-1][1])
        spans.append((start, start + len(passage)))
    return spans[1:]


def is_unrelated(signs: Signs, unit: str, said: list[str]) -> bool:
    statement, similarity = signs.statement, signs.similarity
    if key_terms(unit) & (statement.terms | key_terms(" ".join(said))):
        return False
    likeness = similarity.between([unit], [statement.text, *said])
    return likeness < (MAX_IF_ABOUT_OTHERS if statement.is_about_others(unit) else MAX_IF_UNRELATED)
