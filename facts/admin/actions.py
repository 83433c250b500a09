from django import forms

from core.accounts.actor import Actor
from core.accounts.admin.actions import action, counted
from core.accounts.admin.steps import ActionForm, Secret
from core.errors import Conflict, Forbidden, NotFound
from core.events import emit
from facts import editing
from facts.events import FactRevealed
from facts.forgetting import forget as forgetting
from facts.models import RESTORE_WINDOW, Fact, Status


def require_shared(rows: list[Fact]) -> None:
    if not all(fact.is_shared for fact in rows):
        raise Forbidden("Only its owner can change a private fact or a draft.")


def set_status(actor: Actor, rows: list[Fact], status: Status) -> str:
    require_shared(rows)
    editing.lock_owners(actor, rows)
    try:
        for fact in rows:
            editing.set_status(actor, fact.pk, status)
    except NotFound:
        raise Conflict("A superseded or expired version keeps its status. Choose current facts.") from None
    return counted(rows, "fact")


@action("Deprecate")
def deprecate(actor: Actor, rows: list[Fact]) -> str:
    return f"Deprecated {set_status(actor, rows, Status.DEPRECATED)}. “Make active” undoes it."


@action("Archive")
def archive(actor: Actor, rows: list[Fact]) -> str:
    return f"Archived {set_status(actor, rows, Status.ARCHIVED)}. “Make active” undoes it."


@action("Make active")
def activate(actor: Actor, rows: list[Fact]) -> str:
    return f"Made {set_status(actor, rows, Status.ACTIVE)} active."


@action("Undo supersede")
def undo_supersede(actor: Actor, rows: list[Fact]) -> str:
    require_shared(rows)
    editing.lock_owners(actor, rows)
    for fact in rows:
        editing.undo_supersede(actor, fact.pk)
    return f"Brought back {counted(rows, 'fact')}."


class ReasonForm(ActionForm):
    reason = forms.CharField(required=False, max_length=500, help_text="The owner can read this.")


@action(
    "Forget",
    ReasonForm,
    "With each fact go its owner's older versions and the messages it cites. "
    f"Staff can restore it for {RESTORE_WINDOW.days} days; then it is erased.",
)
def forget(actor: Actor, rows: list[Fact], reason: str) -> str:
    require_shared(rows)
    forgetting.forget(actor, [fact.pk for fact in rows], reason)
    return f"Forgot {counted(rows, 'fact')}. “Forgotten facts” can undo it."


@action("Reveal", ActionForm, "Its owner's activity log will show that you read it.", max_rows=1)
def reveal(actor: Actor, rows: list[Fact]) -> Secret:
    [fact] = rows
    emit(FactRevealed(actor, fact.owner_id, fact=fact.pk))
    parts = {"Text": fact.content, "Subject": fact.subject, "Project": fact.project, "Tags": ", ".join(fact.tags)}
    return Secret(f"{fact.owner}'s activity log now shows this.", [part for part in parts.items() if part[1]])
