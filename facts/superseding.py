"""When one fact may supersede another. It is the same whether an agent names the old fact or a chat model does.

An edit needs no such judgement, since it is a new version of the very same fact. Nor does an import of versions.
"""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from core.accounts.actor import Actor
from core.accounts.labels import may_write
from facts import profile, versions
from facts.models import PERSONAL_KINDS, WORK_KINDS, Fact, Kind, Status


class Superseded(NamedTuple):
    ids: list[UUID]  # what became history, which may be the new fact itself: see `versions.supersede`
    refusals: dict[UUID, str]  # for each old fact that stays, why


def supersede(actor: Actor, new: Fact, older: Collection[Fact], *, statement: Fact, kind: str | None) -> Superseded:
    """`new` is the stored row of the statement, which may be a repeat, and `kind` is the one that was stated, if any.

    The older facts are locked.
    """
    older = [old for old in older if old != new]
    kinds = {kind} if kind else likely_kinds(new, older)
    if is_temporary(statement, kind):  # though it may repeat a lasting fact
        kinds.add(Kind.TEMPORARY)
    project = statement.project or statement.origin_project
    if new.project and any(not old.project and not refusal(actor, new, old, kinds, project) for old in older):
        new.origin_project, new.project = new.project, ""  # or the other projects would have neither version
        new.save(update_fields=["origin_project", "project"])
    reasons = {old: refusal(actor, new, old, kinds, project) for old in older}
    allowed = [old for old, reason in reasons.items() if not reason]
    refusals = {old.pk: reason for old, reason in reasons.items() if reason}
    retired = versions.supersede(new, allowed, since=statement.valid_from)
    if new.pk in retired:  # it arrived late
        return_to_project(new)
    return Superseded(retired, refusals)


def return_to_project(fact: Fact | None) -> None:
    """A fact that became global stays so only while it replaces a global one. So do its later versions."""
    while fact and fact.origin_project and not fact.project:
        if Fact.objects.filter(superseded_by=fact, project="").exists():
            return
        profile.refresh_for(fact)  # first, since a profile is made of global facts
        fact.project, fact.origin_project = fact.origin_project, ""
        fact.save(update_fields=["origin_project", "project"])
        fact = fact.superseded_by


def is_temporary(statement: Fact, kind: str | None) -> bool:
    """`kind` is the one that was stated. Without one, an end makes a plain fact temporary."""
    if kind:
        return kind == Kind.TEMPORARY
    return statement.kind in (Kind.TEMPORARY, Kind.FACT) and bool(statement.valid_until)


def likely_kinds(new: Fact, older: Collection[Fact]) -> set[str]:
    """Agents often leave the kind out, which stores FACT. It must then be fit to supersede as each of these."""
    if new.kind != Kind.FACT:
        return {new.kind}
    kinds = {old.kind for old in older if old.kind in WORK_KINDS}
    return kinds | {Kind.TEMPORARY} if new.valid_until else kinds


def refusal(actor: Actor, new: Fact, old: Fact, kinds: set[str], project: str) -> str:
    """Why both must stay, if they must. An agent reads this, so it says what to do instead."""
    if old.superseded_at:
        return "The old fact was superseded already. Search for its current version."
    if not may_write(actor, old.label):
        return "Superseding the old fact needs direct membership of its circles."
    if old.label != new.label:
        return "The old fact has another audience. Superseding needs the same circles, rank and classes."
    if new.status == Status.DRAFT:
        return "A draft supersedes nothing."
    if old.kind in PERSONAL_KINDS and old.owner_id != new.owner_id and about(old) != about(new):
        return "The old fact is about another person."
    if Kind.TEMPORARY in kinds and not old.valid_until and old.kind != Kind.EVENT:
        return "The new fact is temporary, so the old one will hold again. If it will not, give `kind` as `fact`."
    if project and old.project and project != old.project:
        return "The old fact belongs to another project. Supersede it from there."
    if project and not old.project and kinds.intersection(WORK_KINDS):
        return "The old fact holds in other projects too. To change it everywhere, supersede it outside any project."
    if new.origin_project and not new.project and old.project and old.stated_at > new.stated_at:
        return "The old fact was said later, but holds in one project only. The others still need the new one."
    return ""


def about(fact: Fact) -> str:
    return (fact.subject or fact.owner.name).casefold()
