"""The base of every form, and the fields that several share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any, Self

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.errors import NotFound, Problem


class Form(forms.Form):
    @classmethod
    def posted(cls, request: HttpRequest, **options: Any) -> Self:
        """Bound to what was posted, and unbound on a first visit."""
        return cls(request.POST if request.method == "POST" else None, **options)

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Show a write function's refusal beside the field that it names, so that nothing typed is lost."""
        try:
            yield
        except NotFound:
            raise
        except Problem as problem:
            self.add_error(problem.field if problem.field in self.fields else None, problem.detail)

    def render_page(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        return render(request, template, {"form": self, **context}, status=400 if self.errors else 200)


class Lines(forms.CharField):
    """Browsers send a line break as CR LF."""

    widget = forms.Textarea(attrs={"rows": 4})

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Words(forms.CharField):
    """A list of short names, with commas between them."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> list[str]:
        words = [word.strip() for word in super().clean(value).split(",") if word.strip()]
        if len(words) > 50 or any(len(word) > 100 for word in words):
            raise forms.ValidationError("Give up to 50, of up to 100 characters each.")
        return words


def plausible(when: date) -> None:
    if not 1000 <= when.year <= 9000:
        raise forms.ValidationError("Give a year from 1000 to 9000.")


def day_field(**options: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(required=False, validators=[plausible], widget=widget, **options)


def moment_field(**options: Any) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(required=False, validators=[plausible], widget=widget, **options)
