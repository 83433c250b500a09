"""The ways in: the first run, an invitation or reset link, and logging in. There is no open sign-up."""

from contextlib import suppress
from typing import Any

from axes.utils import reset as unlock
from django import forms
from django.contrib import auth, messages
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.accounts import links, people
from core.accounts.actor import Actor
from core.accounts.models import Person
from core.errors import Invalid
from memoryhub.portal import connect
from memoryhub.portal.decorators import open_page
from memoryhub.portal.forms import Form


def password_field(label: str, autocomplete: str = "new-password", **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, max_length=1000, widget=widget, **options)


class NewPassword(Form):
    password = password_field("New password", validators=[validate_password], help_text="At least 10 characters.")
    again = password_field("The same again")

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.cleaned_data.get("password", self.cleaned_data["again"]):
            raise forms.ValidationError("The two passwords differ.")


class Joining(NewPassword):
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput({"data-time-zone": True}))


class FirstAdmin(Joining):
    name = forms.CharField(
        label="Your name",
        help_text="One word, such as ada. You log in with it.",
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none", "autofocus": True}),
    )
    field_order = ["name"]


class Credentials(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "That name and password do not match."}


class LogIn(LoginView):
    template_name = "portal/login.html"
    form_class = Credentials
    extra_context = {"needs_admin": links.needs_admin}


@open_page
def first_run(request: HttpRequest, code: str) -> HttpResponse:
    links.check_first_run(code)
    form = FirstAdmin.posted(request)
    if form.is_valid():
        with form.refusals():
            person = links.make_first_admin(code, form.cleaned_data["name"], form.cleaned_data["password"])
            let_in(request, person, form.cleaned_data["time_zone"])
            request.session[connect.OWED_A_TOKEN] = True
            return redirect("connect")
    return form.render_page(request, "portal/first_run.html")


@open_page
def join(request: HttpRequest, code: str) -> HttpResponse:
    person, form = links.holder(code), Joining.posted(request)
    is_new = not person.last_login
    if form.is_valid():
        let_in(request, links.redeem(code, form.cleaned_data["password"]), form.cleaned_data["time_zone"])
        messages.success(request, "Your password is set.")
        return redirect("connect" if is_new else "profile")
    return form.render_page(request, "portal/join.html", person=person, is_new=is_new)


def let_in(request: HttpRequest, person: Person, browser_zone: str) -> None:
    if not person.last_login and person.time_zone == "UTC" and browser_zone != "UTC":
        with suppress(Invalid):  # it is only the browser's guess
            people.set_time_zone(Actor(person), person, browser_zone)
    unlock(username=person.username)
    auth.login(request, person, "django.contrib.auth.backends.ModelBackend")
