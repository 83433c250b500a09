"""When one fact may supersede another. It is the same whether an agent names the old fact or a chat model does.

An edit needs no such judgement, since it is a new version of the very same fact. Nor does an import of versions.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from core.accounts.actor import Actor
from core.accounts.labels import may_write
from facts import versions
from facts.models import PERSONAL_KINDS, WORK_KINDS, Fact, Kind, Status


class Superseded(NamedTuple):
    ids: list[UUID]  # what became history, which may be the new fact itself: see `versions.supersede`
    refusals: dict[UUID, str]  # for each old fact that stays, why


def supersede(actor: Actor, new: Fact, older: Collection[Fact], since: datetime) -> Superseded:
    """`new` is stored, and the older facts are locked."""
    reasons = {old: refusal(actor, new, old) for old in older if old != new}
    allowed = [old for old, reason in reasons.items() if not reason]
    if new.project and any(not old.project for old in allowed):
        new.project = ""  # or the other projects would have neither version
        new.save(update_fields=["project"])
    refusals = {old.pk: reason for old, reason in reasons.items() if reason}
    return Superseded(versions.supersede(new, allowed, since), refusals)


def refusal(actor: Actor, new: Fact, old: Fact) -> str:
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
    # Agents often leave the kind out, which makes it FACT. So a FACT with an end is temporary too.
    if new.valid_until and new.kind in (Kind.TEMPORARY, Kind.FACT) and not old.valid_until and old.kind != Kind.EVENT:
        return "The new fact is temporary, so the old one will hold again. Only a fact with no end can supersede it."
    if new.project and old.project and new.project != old.project:
        return "The old fact belongs to another project. Supersede it from there."
    if new.project and not old.project and (new.kind in WORK_KINDS or old.kind in WORK_KINDS):
        return "The old fact holds in other projects too. To change it everywhere, supersede it outside any project."
    return ""


def about(fact: Fact) -> str:
    return (fact.subject or fact.owner.name).casefold()
