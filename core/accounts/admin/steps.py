"""A change made in admin: ask if need be, call the write function in one transaction, and say what came of it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from core.accounts.actor import Actor
from core.errors import Problem


class ActionForm(forms.Form):
    """With no fields of its own, it only asks for confirmation."""

    def __init__(self, data: Any, rows: list[Any]) -> None:
        super().__init__(data)
        self.fit(rows)

    def fit(self, rows: list[Any]) -> None:
        """Set the choices and initial values that depend on the chosen rows."""


@dataclass(frozen=True)
class Secret:
    """An outcome that is shown on a page of its own, once. A message would pass through a cookie."""

    note: str
    values: list[tuple[str, str]]
    are_links: bool = False

    def shown(self, request: HttpRequest) -> list[tuple[str, str]]:
        return [(name, request.build_absolute_uri(value) if self.are_links else value) for name, value in self.values]


@dataclass(frozen=True)
class Effects:
    """An outcome that is rolled back and shown first, and is kept only when it comes out the same again."""

    lines: list[str]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.lines).encode()).hexdigest()


Outcome = str | Secret | Effects


@dataclass(frozen=True)
class Step:
    title: str
    write: Callable[..., Outcome]
    form: type[ActionForm] | None = None  # none acts at once
    explanation: str = ""

    def respond(self, pages: Any, request: HttpRequest, actor: Actor, rows: list[Any] | None) -> HttpResponse:
        answered = not self.form or "answered" in request.POST
        form = (self.form or ActionForm)(request.POST if answered else None, rows or [])
        outcome = self.attempt(request, actor, rows, form) if form.is_valid() else None
        context = pages.admin_site.each_context(request) | {"title": self.title, "opts": pages.opts}
        if isinstance(outcome, Secret):
            return TemplateResponse(
                request, "admin/secret.html", context | {"note": outcome.note, "values": outcome.shown(request)}
            )
        if isinstance(outcome, str):
            messages.success(request, outcome)
        elif self.form:
            context |= {"step": self, "form": form, "rows": rows, "names": list(map(pages.title_of, rows or []))}
            return TemplateResponse(request, "admin/step.html", context | {"effects": outcome})
        else:
            messages.error(request, f"Nothing was changed. {' '.join(map(str, form.non_field_errors()))}")
        return way_back(pages, request, rows)

    def attempt(self, request: HttpRequest, actor: Actor, rows: list[Any] | None, form: ActionForm) -> Outcome | None:
        try:
            with transaction.atomic():
                outcome = self.write(actor, *([] if rows is None else [rows]), **form.cleaned_data)
                if not isinstance(outcome, Effects):
                    return outcome
                if request.POST.get("effects") == outcome.digest:
                    return " ".join(["Done.", *outcome.lines[:5]])
                transaction.set_rollback(True)
                return outcome
        except Problem as problem:
            form.add_error(problem.field if problem.field in form.fields else None, problem.detail)
            return None


def way_back(pages: Any, request: HttpRequest, rows: list[Any] | None) -> HttpResponse:
    name = f"admin:{pages.opts.app_label}_{pages.opts.model_name}"
    if rows and not request.POST.get("from_row"):
        return redirect(request.get_full_path())
    if rows and pages.get_object(request, str(rows[0].pk)):
        return redirect(f"{name}_change", rows[0].pk)
    return redirect(f"{name}_changelist")
