"""When one fact may supersede another. It is the same whether an agent names the old fact or a chat model does.

An edit needs no such judgement, since it is a new version of the very same fact. Nor does an import of versions.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import may_write
from facts import profile, versions
from facts.models import PERSONAL_KINDS, SUPERSEDED, WORK_KINDS, Fact, Kind, Status

HELD = "The new fact is a draft. It supersedes the old one once its owner approves it."
FOLLOWED = "The old fact holds until its upcoming correction begins. The new fact follows that correction."


class Superseded(NamedTuple):
    ids: list[UUID]  # what became history, which may be the new fact itself: see `versions.supersede`
    refusals: dict[UUID, str]  # for each old fact that stays, why


def supersede(actor: Actor, new: Fact, older: Collection[Fact], *, statement: Fact, kind: str | None) -> Superseded:
    """`new` is the stored row of the statement, which may be a repeat, and `kind` is the one that was stated, if any.

    The older facts are locked.
    """
    since = statement.valid_from if new.has_begun else new.valid_from
    older = [old for old in older if old != new]
    steps, followed = [], []
    if since > timezone.now():
        steps = list(versions.all_facts().upcoming().filter(pk__in=[old.pk for old in older], valid_from__lt=since))
        before_steps = versions.walk(versions.OLDER, [step.pk for step in steps])
        followed = [old.pk for old in older if old.pk in before_steps and old.is_current]
        older = [old for old in older if old.pk not in followed]
        holding = [old for old in older if old.has_begun or old in steps]
        older += [plan for plan in plans_for(actor, new, holding, since) if plan not in older]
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
    hold(new, [pk for pk, reason in refusals.items() if reason == HELD])
    retired = versions.supersede(new, allowed, since, steps)
    if new.pk in retired:  # it arrived late
        return_to_project(new)
    return Superseded(retired, refusals | dict.fromkeys(followed, FOLLOWED))


def plans_for(actor: Actor, new: Fact, older: Collection[Fact], since: datetime) -> list[Fact]:
    """The upcoming corrections that `new` takes the place of, locked: the next, and any more up to its own date."""
    due = [old for old in older if old.superseded_by_id and old.is_current]
    if not due:
        return []
    ahead = versions.walk(versions.NEWER, [old.pk for old in due])
    staying = [*(old.pk for old in older), *versions.walk(versions.NEWER, [new.pk])]
    replaced = Q(pk__in=[old.superseded_by_id for old in due]) | Q(pk__in=ahead, valid_from__lte=since)
    plans = Fact.objects.visible_to(actor).live().filter(replaced).exclude(pk__in=staying)
    return list(plans.order_by("pk").select_for_update(no_key=True))


def hold(new: Fact, ids: Collection[UUID]) -> None:
    if ids:
        new.will_supersede = sorted({*new.will_supersede, *ids})
        new.save(update_fields=["will_supersede"])


def withdraw(fact: Fact) -> None:
    """An upcoming correction that is no longer active must not retire anything when its date comes."""
    waiting = versions.waiting_for([fact])
    hold(fact, list(waiting.values_list("pk", flat=True)))
    waiting.update(superseded_by=fact.superseded_by_id, superseded_at=fact.superseded_at)


def allows(actor: Actor, held: Fact, old: Fact) -> bool:
    """Whether a correction that was held may supersede the old fact, once it is active."""
    return refusal(actor, held, old, {held.kind}, held.project or held.origin_project) in ("", HELD)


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
    if old.state == SUPERSEDED:
        return "The old fact was superseded already. Search for its current version."
    if not may_write(actor, old.label):
        return "Superseding the old fact needs direct membership of its circles."
    if old.label != new.label:
        return "The old fact has another audience. Superseding needs the same circles, rank and classes."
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
    return HELD if new.status == Status.DRAFT else ""


def about(fact: Fact) -> str:
    return (fact.subject or fact.owner.name).casefold()
