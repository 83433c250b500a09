"""Erasing a person needs this app, so it replaces the people's admin with one that has the action."""

from django import forms
from django.contrib import admin

from core.accounts.actor import Actor
from core.accounts.admin.actions import action
from core.accounts.admin.people import PersonAdmin
from core.accounts.admin.steps import ActionForm
from core.accounts.admin.widgets import ONE_PERSON
from core.accounts.models import Person
from core.errors import Invalid
from facts.forgetting import erase


class OffboardingForm(ActionForm):
    heir = forms.ModelChoiceField(
        Person.objects.all(), label="Hand their shared facts over to", required=False, widget=ONE_PERSON
    )
    erase_shared = forms.BooleanField(label="Or erase their shared facts too", required=False)
    name = forms.CharField(label="Type their name to confirm")

    def fit(self, rows: list[Person]) -> None:
        shared = erase.inheritable(rows).count()
        self.fields["heir"].help_text = f"They own {shared:,}, old versions included."


@action(
    "Offboard", OffboardingForm, "This erases their private facts and their sessions. It cannot be undone.", max_rows=1
)
def offboard(actor: Actor, rows: list[Person], heir: Person | None, erase_shared: bool, name: str) -> str:
    [person] = rows
    if bool(heir) == erase_shared:
        raise Invalid("Either hand their shared facts over, or erase them.", "heir")
    if name not in (person.name, person.username):
        raise Invalid(f"Type {person.name}.", "name")
    erase.offboard(actor, person, heir=heir)
    return f"Erased what {person} owned." + (f" Their shared facts are now {heir}'s." if heir else "")


admin.site.unregister(Person)


@admin.register(Person)
class PersonAdminWithOffboarding(PersonAdmin):
    actions = [*PersonAdmin.actions, offboard]

    def offers(self, action: str, row: Person) -> bool:
        return not row.is_active if action == "offboard" else super().offers(action, row)
