"""Checks one item of the model's reply, and makes an unsaved fact of it. Nothing that the model says is trusted."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from facts import statements
from facts.citations import NARRATION
from facts.ingest import dates
from facts.ingest.offer import Said
from facts.ingest.prompts import RELATIONS
from facts.models import Fact, Kind
from memoryhub.errors import Invalid
from memoryhub.search.terms import terms
from memoryhub.text.cleaning import clean_json
from sessions_app.models import Message, Role, Session

SPEAKER = ("speaker", "user", "the user")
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


def read_relation(item: Any, known: list[Fact]) -> Relation:
    name, number = (item.get("relation"), item.get("target")) if isinstance(item, dict) else ("", None)
    if name in ("new", None):
        return Relation()
    if name not in RELATIONS:
        return Relation(refusal="The relation is not one of new, supersedes and reinforces.")
    if type(number) is not int or not 1 <= number <= len(known):
        return Relation(refusal=f"The fact that it {name} was not offered.")
    return Relation(name, known[number - 1])


def read_fact(item: Any, session: Session, said: list[Said], known: list[Fact]) -> Learnt:
    match clean_json(item):
        case {"content": str(content), "sources": list(numbers), **rest}:
            cited = [one for number, one in enumerate(said, 1) if number in numbers]
        case _:
            raise Rejected("It has no `content` or no `sources`.")
    if not cited:
        raise Rejected("It cites no message that was offered.")
    kind = str(rest["kind"]) if rest.get("kind") in Kind.values else Kind.FACT
    subject = text_of(rest, "subject")
    source = main_source(content, cited, is_personal(content, kind, subject, cited[0].message.owner.name))

    valid_from, valid_until = validity(kind, text_of(rest, "when"), text_of(rest, "until"), source)
    try:
        fact, _ = statements.prepare(
            source.owner_id,
            session.label,
            content,
            kind=kind,
            subject=(source.speaker or source.owner.name) if subject.lower() in SPEAKER else subject,
            project="" if kind in statements.PERSONAL_KINDS else session.project,
            stated_at=source.at,
            valid_from=valid_from,
            valid_until=valid_until,
        )
    except Invalid as problem:
        raise Rejected(f"{problem.field}: {problem.detail}") from None
    fact.session = session
    sources = [one.message for one in cited if one.message.owner_id == source.owner_id]
    return Learnt(fact, sources, read_relation(item, known))


def text_of(item: dict[Any, Any], name: str) -> str:
    return value.strip()[:200] if isinstance(value := item.get(name), str) else ""


def is_personal(content: str, kind: str, subject: str, name: str) -> bool:
    names_them = re.search(rf"^(?:(?:the )?(?:user|person|speaker)|I|my|{re.escape(name)})\b", content, re.IGNORECASE)
    return kind in statements.PERSONAL_KINDS or subject.lower() in (*SPEAKER, name.lower()) or bool(names_them)


def main_source(content: str, cited: list[Said], personal: bool) -> Message:
    """The message whose owner and time the fact takes: a person's own words where there are any."""
    wanted = set(terms(content)) - NARRATION

    def overlap(one: Said) -> int:
        return len(wanted & set(terms(one.text)))

    # Words cannot be compared if the model has put another script into English.
    translated = [one for one in cited if content.isascii() and not any(term.isascii() for term in terms(one.text))]
    supporting = [one for one in cited if overlap(one) or (one in translated and not one.text.isascii())]
    if not supporting:
        raise Rejected("The messages that it cites do not say it.")
    by_people = [one for one in supporting if one.message.role == Role.USER]
    if not by_people and any(mark in one.text for one in supporting for mark in "?？"):
        by_people = [one for one in cited if one.message.role == Role.USER]  # a yes to the assistant's question
    if personal and not by_people:
        raise Rejected("It is about the person, but only the assistant said it.")
    return max(reversed(by_people or supporting), key=overlap).message


def validity(kind: str, when: str, until: str, source: Message) -> tuple[datetime, datetime | None]:
    began = dates.resolve(when, source.clock_time, source.owner.zone, prefer="past") if when else None
    ends = dates.resolve(until, source.clock_time, source.owner.zone, prefer="future") if until else None
    start = began.start if began else source.at
    if kind != Kind.EVENT and began and began.start <= source.clock_time < began.end:
        start = source.at  # "today" must not put it before what was still true this morning
    # That an event happened stays true.
    if ends and kind != Kind.EVENT:
        return min(start, ends.start), ends.end
    return start, max(start, source.at) + UNDATED_TEMPORARY if kind == Kind.TEMPORARY else None
