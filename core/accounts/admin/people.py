from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.postgres.forms import SimpleArrayField
from django.db.models import QuerySet
from django.http import HttpRequest

from core.accounts import links, people
from core.accounts.actor import Actor
from core.accounts.admin.actions import action, counted
from core.accounts.admin.base import ReadOnlyModelAdmin
from core.accounts.admin.steps import ActionForm, Secret, Step
from core.accounts.models import Person
from core.errors import Conflict


class ClearanceForm(ActionForm):
    rank = forms.IntegerField(initial=0, help_text="They read shared facts up to this rank.")
    classes = SimpleArrayField(
        forms.CharField(), required=False, help_text="Between commas. They need every class that a fact requires."
    )

    def fit(self, rows: list[Person]) -> None:
        if len(rows) == 1:
            self.initial = {"rank": rows[0].rank, "classes": rows[0].classes}
            for field in self.fields.values():
                field.show_hidden_initial = not self.is_bound or "initial-rank" in self.data

    def clean(self) -> None:
        """What was left as the page showed it keeps its stored value, which someone may have changed meanwhile."""
        if "initial-rank" in self.data:
            self.cleaned_data |= {name: value for name, value in self.initial.items() if name not in self.changed_data}


class InvitationForm(ClearanceForm):
    field_order = ["name"]
    name = forms.CharField(help_text="What they log in with.")
    admin = forms.BooleanField(label="Staff", required=False, help_text="Staff can use these pages.")


def handed_out(name: object, link: str) -> Secret:
    note = f"Send this to them yourself. It sets their password, once, within {links.LIFETIME.days} days."
    return Secret(note, [(f"Link for {name}", link)], are_links=True)


def invite(actor: Actor, name: str, **traits: Any) -> Secret:
    return handed_out(name, links.invite(actor, name, **traits))


@action(
    "Make a reset link", ActionForm, "Whoever holds it can log in as them. Their activity log shows it.", max_rows=1
)
def reset_link(actor: Actor, rows: list[Person]) -> Secret:
    return handed_out(rows[0], links.reset(actor, rows[0]))


@action("Set clearance", ClearanceForm, "This replaces their rank and classes, from their next request on.")
def set_clearance(actor: Actor, rows: list[Person], rank: int, classes: list[str]) -> str:
    for person in rows:
        people.set_clearance(actor, person, rank, classes)
    return f"Set the clearance of {some(rows)}."


@action(
    "Make staff", ActionForm, "Staff manage people and circles, read all shared facts, and can reveal private ones."
)
def promote(actor: Actor, rows: list[Person]) -> str:
    for person in rows:
        people.set_staff(actor, person, True)
    return f"Made {some(rows)} staff."


@action("Remove from staff")
def demote(actor: Actor, rows: list[Person]) -> str:
    for person in others(actor, rows):
        people.set_staff(actor, person, False)
    return f"Removed {some(rows)} from staff."


@action(
    "Deactivate", ActionForm, "This ends their tokens and log-ins for good. Their data stays until you offboard them."
)
def deactivate(actor: Actor, rows: list[Person]) -> str:
    for person in others(actor, rows):
        people.set_active(actor, person, False)
    return f"Deactivated {some(rows)}."


@action("Activate")
def activate(actor: Actor, rows: list[Person]) -> str:
    for person in rows:
        people.set_active(actor, person, True)
    return f"Activated {some(rows)}. They need a reset link and new tokens."


def others(actor: Actor, rows: list[Person]) -> list[Person]:
    if actor.person in rows:
        raise Conflict("You would lock yourself out. Ask another member of staff to do it.")
    return rows


def some(rows: list[Person]) -> str:
    return str(rows[0]) if len(rows) == 1 else counted(rows, "person", "people")


@admin.register(Person)
class PersonAdmin(ReadOnlyModelAdmin):
    introduction = "Adding a person gives you their invitation link. To offboard someone, deactivate them first."
    adding = Step("Invite", invite, InvitationForm)
    actions = [set_clearance, reset_link, promote, demote, deactivate, activate]
    list_display = ["username", "service", "rank", "classes", "is_staff", "is_active", "last_login"]
    list_filter = ["is_active", "is_staff"]
    list_select_related = ["namespace"]
    search_fields = ["username"]
    ordering = ["-namespace_id", "username"]
    fields = [
        "service",
        "rank",
        "classes",
        "is_staff",
        "is_active",
        "member_of",
        "last_login",
        "time_zone",
        "created_at",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Person]:
        return super().get_queryset(request).filter(erased_at=None)

    def service(self, person: Person) -> str:
        return str(person.namespace or "")

    def member_of(self, person: Person) -> str:
        return ", ".join(person.circles.order_by("name").values_list("name", flat=True))

    def offers(self, action: str, row: Person) -> bool:
        if not row.is_active:
            return action == "activate"
        in_portal = [] if row.namespace_id else ["reset_link", "demote" if row.is_staff else "promote"]
        return action in ("set_clearance", "deactivate", *in_portal)
