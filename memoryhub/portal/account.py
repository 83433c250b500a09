"""A person's own settings: tokens, time zone and password."""

from uuid import UUID

from django import forms
from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.accounts import links, people, tokens
from core.accounts.actor import Actor
from core.errors import NotFound
from memoryhub.portal.decorators import action, page
from memoryhub.portal.login import NewPassword, password_field
from memoryhub.portal.pagination import paged


class ChangedPassword(NewPassword):
    current: forms.CharField = password_field("Current password", "current-password")
    field_order = ["current"]


@page
def account(request: HttpRequest, actor: Actor) -> HttpResponse:
    usable = tokens.usable(actor.person)[::-1]
    context = {"tokens": paged(request, usable), "zones": sorted(people.time_zones())}
    return render(request, "portal/account.html", context)


@action
def revoke(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    if not (token := actor.person.tokens.filter(pk=id).first()):
        raise NotFound("There is no such token.")
    tokens.revoke(actor, token)
    messages.success(request, "Revoked. The token no longer works.")
    return redirect("account")


@action
def time_zone(request: HttpRequest, actor: Actor) -> HttpResponse:
    people.set_time_zone(actor, actor.person, request.POST.get("time_zone", ""))
    messages.success(request, f"Times now show in {actor.person.time_zone}.")
    return redirect("account")


@page
def password(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = ChangedPassword.posted(request)
    if form.is_valid():
        # Through `authenticate`, so that guesses are throttled here as at the log-in.
        if auth.authenticate(request, username=actor.person.username, password=form.cleaned_data["current"]):
            links.set_password(actor, form.cleaned_data["password"])
            auth.update_session_auth_hash(request, actor.person)
            messages.success(request, "Your password is changed, and your other browsers are logged out.")
            return redirect("account")
        form.add_error("current", "That is not your password.")
    return form.render_page(request, "portal/password.html")
