from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.utils import timezone

from core.accounts import tokens
from core.accounts.actor import Actor
from core.accounts.admin.actions import action, counted
from core.accounts.admin.base import ReadOnlyModelAdmin
from core.accounts.admin.steps import ActionForm, Secret, Step
from core.accounts.admin.widgets import ONE_PERSON
from core.accounts.models import Person, Scope, Token


class NewTokenForm(ActionForm):
    person = forms.ModelChoiceField(Person.objects.all(), widget=ONE_PERSON)
    name = forms.CharField(required=False, help_text="What will use it.")
    scopes = forms.MultipleChoiceField(
        choices=Scope.choices, initial=tokens.DEFAULT_SCOPES, widget=forms.CheckboxSelectMultiple
    )
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=36_500, required=False)
    service = forms.BooleanField(label="Service token", required=False, help_text="It acts for many end users.")


def issue(actor: Actor, person: Person, days: int | None, **traits: Any) -> Secret:
    expires_at = timezone.now() + timedelta(days=days) if days else None
    secret = tokens.issue(actor, person, expires_at=expires_at, **traits)
    return Secret("Copy it now. It is stored hashed, and cannot be shown again.", [(f"Token for {person}", secret)])


@action("Revoke", ActionForm, "Agents that use these are refused from their next request. This cannot be undone.")
def revoke(actor: Actor, rows: list[Token]) -> str:
    for token in rows:
        tokens.revoke(actor, token)
    return f"Revoked {counted(rows, 'token')}."


@admin.register(Token)
class TokenAdmin(ReadOnlyModelAdmin):
    introduction = "A token lets an agent act for its person."
    adding = Step(
        "Make a token", issue, NewTokenForm, "It can read all that the person can. Their activity log shows it."
    )
    actions = [revoke]
    list_display = ["__str__", "person", "is_service", "scopes", "state", "created_at", "expires_at"]
    list_filter = ["is_service"]
    list_select_related = ["person"]
    search_fields = ["name", "person__username"]
    ordering = ["-created_at"]
    fields = ["id", "name", "person", "is_service", "scopes", "state", "created_at", "expires_at", "revoked_at"]

    def state(self, token: Token) -> str:
        return token.state.capitalize()

    def offers(self, action: str, row: Token) -> bool:
        return not row.revoked_at

    def title_of(self, row: Token) -> str:
        return f"{row} ({row.person})"
