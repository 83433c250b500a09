"""When one fact may supersede another. It is the same whether an agent names the old fact or a chat model does.

An edit needs no such judgement, since it is a new version of the very same fact. Nor does an import of versions.
"""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from core.accounts.actor import Actor
from core.accounts.labels import may_write
from facts import versions
from facts.models import PERSONAL_KINDS, WORK_KINDS, Fact, Kind, Status


class Superseded(NamedTuple):
    ids: list[UUID]  # what became history, which may be the new fact itself: see `versions.supersede`
    refusals: dict[UUID, str]  # for each old fact that stays, why


def supersede(actor: Actor, new: Fact, older: Collection[Fact], *, statement: Fact, kind_given: bool) -> Superseded:
    """`new` is the stored row that holds the statement, which may be a repeat. The older facts are locked."""
    kinds = {new.kind}
    if new.kind == Kind.FACT and not kind_given:
        # Agents often leave the kind out. Then it must be fit to supersede as any kind that it is likely to be.
        kinds |= {Kind.TEMPORARY, *(old.kind for old in older)}
    # The statement's project counts, since the row may have become global by superseding something earlier.
    reasons = {old: refusal(actor, new, old, kinds, statement.project) for old in older if old != new}
    allowed = [old for old, reason in reasons.items() if not reason]
    if new.project and any(not old.project for old in allowed):
        new.project = ""  # or the other projects would have neither version
        new.save(update_fields=["project"])
    refusals = {old.pk: reason for old, reason in reasons.items() if reason}
    return Superseded(versions.supersede(new, allowed, since=statement.valid_from), refusals)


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
    if new.valid_until and Kind.TEMPORARY in kinds and not old.valid_until and old.kind != Kind.EVENT:
        return "The new fact is temporary, so the old one will hold again. If it will not, give `kind` as `fact`."
    if project and old.project and project != old.project:
        return "The old fact belongs to another project. Supersede it from there."
    if project and not old.project and kinds.intersection(WORK_KINDS):
        return "The old fact holds in other projects too. To change it everywhere, supersede it outside any project."
    return ""


def about(fact: Fact) -> str:
    return (fact.subject or fact.owner.name).casefold()
