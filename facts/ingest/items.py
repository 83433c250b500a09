"""Checks one item of the model's reply, and makes an unsaved fact of it. Nothing that the model says is trusted."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from core.accounts.actor import Actor
from core.errors import Invalid
from core.search.common_words import WEAK_CHARACTERS, WEAK_WORDS
from core.search.query import latin_share
from core.search.terms import terms
from core.text import dates
from core.text.cleaning import clean_json
from facts import statements
from facts.evidence.wording import NARRATION
from facts.ingest.extraction_context import ChunkMessage
from facts.ingest.prompts import RELATIONS
from facts.models import PERSONAL_KINDS, WORK_KINDS, Fact, Kind
from sessions_app.models import Message, Role, Session

SPEAKER_ALIASES = ("speaker", "the speaker", "user", "the user", "i", "me", "self", "사용자", "用户", "ユーザー")
STEM_LENGTH = 5  # letters: most languages are not stemmed, and a model rewords "vegetariana" as "vegetariano"
UNDATED_TEMPORARY = timedelta(days=30)


class Rejected(Exception):
    """The reason goes into the job's result, so it quotes nothing."""


@dataclass
class Relation:
    name: str = "new"
    target: Fact | None = None
    refusal: str = ""


@dataclass
class Learnt:
    fact: Fact
    sources: list[Message]
    relation: Relation
    has_end: bool  # the messages say until when it holds
    unread_time: bool


def read_relation(item: Any, known: list[Fact]) -> Relation:
    name, number = (item.get("relation"), item.get("target")) if isinstance(item, dict) else ("", None)
    name = name.lower() if isinstance(name, str) else name
    if name in ("new", None):
        return Relation()
    if name not in RELATIONS:
        return Relation(refusal="The relation is not one of new, supersedes and reinforces.")
    if target := {str(offered): fact for offered, fact in enumerate(known, 1)}.get(str(number)):
        return Relation(name, target)
    return Relation(refusal=f"The fact that it {name} was not offered.")


def read_fact(item: Any, session: Session, messages: list[ChunkMessage], known: list[Fact]) -> Learnt:
    match clean_json(item):
        case {"content": str(content), "sources": list(numbers), **rest}:
            cited = [one for number, one in enumerate(messages, 1) if number in numbers or str(number) in numbers]
        case _:
            raise Rejected("It has no `content` or no `sources`.")
    if not cited:
        raise Rejected("It cites no message that was offered.")
    kind = named if (named := text_of(rest, "kind").lower()) in Kind.values else Kind.FACT
    subject = text_of(rest, "subject")
    source = main_source(content, cited, is_personal(content, kind, subject, cited[0].message.owner.name))
    if subject.lower() in SPEAKER_ALIASES:
        subject = (source.speaker or source.owner.name) if source.role == Role.USER else ""

    when, until = text_of(rest, "when"), text_of(rest, "until")
    began, ends = spans(when, until, rest.get("ahead") is True, source)
    valid_from, valid_until = validity(kind, began, ends, source)
    try:
        fact, _ = statements.prepare(
            source.owner_id,
            session.label,
            content,
            kind=kind,
            subject=subject,
            project=Actor(source.owner, session_project=session.project).project_for(personal=kind in PERSONAL_KINDS),
            stated_at=source.at,
            valid_from=valid_from,
            valid_until=valid_until,
        )
    except Invalid as problem:
        raise Rejected(f"{problem.field}: {problem.detail}") from None
    fact.session = session
    sources = [one.message for one in cited if one.message.owner_id == source.owner_id]
    unread_time = bool((when and not began) or (until and not ends))
    return Learnt(fact, sources, read_relation(item, known), bool(ends), unread_time)


def text_of(item: dict[Any, Any], name: str) -> str:
    return value.strip()[:200] if isinstance(value := item.get(name), str) else ""


def is_personal(content: str, kind: str, subject: str, name: str) -> bool:
    if kind in WORK_KINDS:  # the assistant's word for these will do
        return False
    them = rf"(?:(?:the )?(?:user|person|speaker)|I|my|{re.escape(name)})\b"
    names_them = not subject and re.match(them, content, re.IGNORECASE)
    return kind in PERSONAL_KINDS or subject.lower() in (*SPEAKER_ALIASES, name.lower()) or bool(names_them)


def content_words(text: str) -> set[str]:
    words = set(terms(text)) - NARRATION - WEAK_WORDS - WEAK_CHARACTERS
    return {word[:STEM_LENGTH] if word.isalpha() else word for word in words}


def main_source(content: str, cited: list[ChunkMessage], personal: bool) -> Message:
    """The message whose owner and time the fact takes: a person's own words where there are any."""
    wanted = content_words(content)

    def overlap(one: ChunkMessage) -> int:
        return len(wanted & content_words(one.text))

    # Words cannot be compared if the model has put another script into English.
    translated = [one for one in cited if latin_share(one.text) < 0.5 <= latin_share(content)]
    supporting = [one for one in cited if overlap(one) or (one in translated and any(map(str.isalpha, one.text)))]
    if not supporting:
        raise Rejected("The messages that it cites do not say it.")
    by_people = [one for one in supporting if one.message.role == Role.USER]
    if not by_people and any(mark in one.text for one in supporting for mark in "?？"):
        by_people = [one for one in cited if one.message.role == Role.USER]  # a yes to the assistant's question
    if personal and not by_people:
        raise Rejected("It is about the person, but only the assistant said it.")
    return max(reversed(by_people or supporting), key=overlap).message


def spans(when: str, until: str, ahead: bool, source: Message) -> tuple[dates.Span | None, dates.Span | None]:
    zone = source.owner.zone
    began = dates.resolve(when, source.clock_time, zone, prefer="future" if ahead else "past")
    ends = dates.resolve(until, source.clock_time, zone, prefer="future")
    # "From next monday for 2 weeks", or "until friday", counts from that monday.
    if began and ends and (ends.end <= began.start or re.match(r"for (?!(?:the )?next)", until, re.IGNORECASE)):
        ends = dates.resolve(until, began.start, zone, prefer="future")
    return began, ends


def validity(
    kind: str, began: dates.Span | None, ends: dates.Span | None, source: Message
) -> tuple[datetime, datetime | None]:
    start = began.start if began else source.at
    if kind != Kind.EVENT and began and began.start <= source.clock_time < began.end:
        start = source.at  # "today" must not put it before what was still true this morning
    # That an event happened stays true.
    if ends and kind != Kind.EVENT:
        return min(start, ends.start), ends.end
    return start, max(start, source.at) + UNDATED_TEMPORARY if kind == Kind.TEMPORARY else None
