"""Erasing a person needs this app, so it adds the action to the people's pages from here."""

from django import forms

from facts.admin.masking import SHARED
from facts.forgetting import erase
from facts.models import Fact
from memoryhub.accounts.actor import Actor
from memoryhub.accounts.admin.choosers import ONE_PERSON
from memoryhub.accounts.admin.people import PersonPages
from memoryhub.accounts.models import Person
from memoryhub.errors import Invalid
from memoryhub.moderation.actions import action
from memoryhub.moderation.steps import Questions


class Offboarding(Questions):
    heir = forms.ModelChoiceField(
        Person.objects.all(), label="Hand their shared facts over to", required=False, widget=ONE_PERSON
    )
    erase_shared = forms.BooleanField(label="Or erase their shared facts too", required=False)
    name = forms.CharField(label="Type their name to confirm")

    def fit(self, rows: list[Person]) -> None:
        shared = Fact.objects.filter(SHARED, owner=rows[0], forgetting=None).count()
        self.fields["heir"].help_text = f"They own {shared:,}, old versions included."


@action("Offboard", Offboarding, "This erases their private facts and their sessions. It cannot be undone.", most=1)
def offboard(actor: Actor, rows: list[Person], heir: Person | None, erase_shared: bool, name: str) -> str:
    [person] = rows
    if bool(heir) == erase_shared:
        raise Invalid("Either hand their shared facts over, or erase them.", "heir")
    if name not in (person.name, person.username):
        raise Invalid(f"Type {person.name}.", "name")
    erase.offboard(actor, person, heir=heir)
    return f"Erased what {person} owned." + (f" Their shared facts are now {heir}'s." if heir else "")


PersonPages.actions = [*PersonPages.actions, offboard]
