"""The forms for writing a fact and for choosing who reads it."""

from typing import Any

from django import forms
from django.utils import timezone

from core import limits
from core.accounts.actor import Actor
from core.text.secrets import redact
from facts.models import Kind
from memoryhub.portal.forms import Form, Lines, Words, moment_field

KINDS = {
    Kind.FACT: "Fact",
    Kind.PREFERENCE: "Preference: how I like things",
    Kind.IDENTITY: "Identity: who I am",
    Kind.EVENT: "Event: something that happened",
    Kind.TEMPORARY: "Temporary: true for a while",
    Kind.ENVIRONMENT: "Environment: my tools and machines",
    Kind.CONVENTION: "Convention: how we do things",
    Kind.EXPERIENCE: "Experience: a lesson learnt",
}


class FactForm(Form):
    content = Lines(label="What to remember", max_length=limits.FACT_CHARACTERS, help_text="One short statement.")
    kind = forms.ChoiceField(choices=KINDS)
    tags = Words(help_text="Separate them with commas.")
    project = forms.CharField(required=False, max_length=500, help_text="Leave it empty to apply everywhere.")
    subject = forms.CharField(label="About", required=False, max_length=200, help_text="A person or a thing.")
    valid_until = moment_field(label="True until", help_text="It expires then. A temporary fact needs this.")

    def clean_project(self) -> str:
        return redact(self.cleaned_data["project"])[0]

    def clean_valid_until(self) -> Any:
        until = self.cleaned_data["valid_until"]
        if until and "valid_until" in self.changed_data and until <= timezone.now():
            raise forms.ValidationError("Choose a time in the future.")
        return until


class CirclesForm(Form):
    circles = forms.MultipleChoiceField(
        label="Share with",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, only you can read it.",
    )

    def __init__(self, data: Any, actor: Actor, **options: Any) -> None:
        super().__init__(data, **options)
        names = actor.person.circles.order_by("name")
        choices = [(one.name, f"{one.name} (everyone)" if one.is_everyone else one.name) for one in names]
        self.fields["circles"].choices = choices  # type: ignore[attr-defined]


class NewFactForm(FactForm, CirclesForm):
    pass


class AudienceForm(CirclesForm):
    rank = forms.IntegerField(
        label="Least rank", min_value=0, max_value=limits.RANK, help_text="Readers need this clearance or more."
    )
    classes = Words(help_text="Readers need every one of these. Separate them with commas.")
