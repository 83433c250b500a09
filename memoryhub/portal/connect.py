"""Making a token, and showing what to paste into an agent."""

import json
import shlex
from datetime import timedelta

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from core.accounts import tokens
from core.accounts.actor import Actor
from core.accounts.models import Scope
from memoryhub.portal.decorators import page
from memoryhub.portal.forms import Form

OWED_A_TOKEN = "owed_a_token"
ASKS = "Run this where the agent runs. It asks for the token above."
SCOPES = {
    Scope.READ: "Read: search and recall",
    Scope.WRITE: "Write: remember facts and store sessions",
    Scope.FORGET: "Forget: you can restore for 7 days",
    Scope.ERASE: "Erase: cannot be undone",
}


class NewToken(Form):
    name = forms.CharField(
        label="Name of the agent", max_length=100, help_text="Such as “Laptop”. It shows beside what the agent reads."
    )
    scopes = forms.MultipleChoiceField(
        label="It may", choices=SCOPES, initial=tokens.DEFAULT_SCOPES, widget=forms.CheckboxSelectMultiple
    )
    days = forms.TypedChoiceField(
        label="Expires",
        choices={"": "Never", "30": "In 30 days", "90": "In 90 days", "365": "In a year"},
        coerce=int,
        required=False,
    )


@page
def connect(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.session.pop(OWED_A_TOKEN, False):
        return instructions(request, tokens.issue(actor, actor.person, name="First agent"))
    form = NewToken.posted(request)
    if form.is_valid():
        name, scopes, days = (form.cleaned_data[field] for field in ("name", "scopes", "days"))
        expires_at = timezone.now() + timedelta(days=days) if days else None
        with form.refusals():
            secret = tokens.issue(actor, actor.person, name=name, scopes=scopes, expires_at=expires_at)
            return instructions(request, secret)
    return form.render_page(request, "portal/connect.html")


def instructions(request: HttpRequest, secret: str) -> HttpResponse:
    url = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    environment = f"export MEMORYHUB_URL={shlex.quote(url)}\nexport MEMORYHUB_TOKEN={secret}"
    server = {"type": "http", "url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {secret}"}}
    remember = (
        'curl "$MEMORYHUB_URL/api/v1/tools/memory_remember" \\\n'
        '  -H "Authorization: Bearer $MEMORYHUB_TOKEN" \\\n'
        "  -H 'Content-Type: application/json' \\\n"
        """  -d '{"content": "I prefer short answers.", "kind": "preference"}'"""
    )
    snippets = {
        "Claude Code": (ASKS, f"memoryhub connect claude-code --url {shlex.quote(url)}"),
        "Codex": (ASKS, f"memoryhub connect codex --url {shlex.quote(url)}"),
        "Any MCP client": ("Add this to its settings.", json.dumps({"mcpServers": {"memoryhub": server}}, indent=2)),
        "Your own code": ("The Python client and the hooks read the same two variables.", f"{environment}\n{remember}"),
    }
    return render(request, "portal/connected.html", {"secret": secret, "snippets": snippets.items()})
