"""The forms for writing a fact and for choosing who reads it."""

from datetime import datetime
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


class ChangeForm(Form):
    """Its `changed_data` is what differs from the page as it was opened, which may be long before `initial` was read.

    So saving leaves alone what an agent has set meanwhile. If both changed one field, it asks first.
    """

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.knows_page = not self.is_bound or any(name.startswith("initial-") for name in self.data)
        self.has_conflict = False
        for field in self.fields.values():
            field.show_hidden_initial = self.knows_page

    def clean(self) -> None:
        for name in self.changed_data if self.knows_page and "overwrite" not in self.data else []:
            field, bound = self.fields[name], self[name]
            stored = field.to_python(field.prepare_value(bound.initial))
            shown = field.hidden_widget().value_from_datadict(self.data, self.files, bound.html_initial_name)
            if field.has_changed(stored, shown) and field.has_changed(stored, bound.data):
                self.has_conflict = True
                self.add_error(
                    name, f"This was {in_words(stored)} after you opened the page. Save again to replace that."
                )


def in_words(value: Any) -> str:
    if isinstance(value, datetime):
        value = f"{value:%Y-%m-%d %H:%M}"
    elif isinstance(value, list):
        value = ", ".join(value)
    return "cleared" if value in (None, "") else f"set to “{value}”"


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


class EditFactForm(FactForm, ChangeForm):
    pass


class AudienceForm(CirclesForm, ChangeForm):
    rank = forms.IntegerField(
        label="Least rank", min_value=0, max_value=limits.RANK, help_text="Readers need this clearance or more."
    )
    classes = Words(help_text="Readers need every one of these. Separate them with commas.")

    @property
    def shown_circles(self) -> list[str]:
        """Django would take the ticked boxes for these, if none was ticked when the page was opened."""
        if self.is_bound and self.knows_page:
            return list(forms.MultipleHiddenInput().value_from_datadict(self.data, self.files, "initial-circles"))
        return list(self.initial["circles"])
