import re

import pytest
from django.contrib.admin import site
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from core.accounts import circles, tokens
from core.accounts.actor import Operator
from core.accounts.models import Person
from core.jobs.queue import enqueue
from facts.forgetting.forget import forget
from tests.cast import caller
from tests.moderation.conftest import Admin

MARKUP = "<img/src=x>"
MODELS = {f"{model._meta.app_label}/{model._meta.model_name}": model for model in site._registry}


def add_rows(staff, name):
    one = caller(f"{name}{MARKUP}".replace("/", "-"), f"{name}{MARKUP}")
    circle = one.person.circles.exclude(name="member").get()
    circles.change(Operator(), circle, add_contains=[circles.add(Operator(), f"inner {name}")])
    tokens.issue(Operator(), one.person, name=MARKUP)
    enqueue("index", one.person.pk, one.person.pk)
    ids = [one.remember(f"{MARKUP} {n}", circles=[circle.name], tags=[MARKUP]) for n in range(2)]
    forget(staff.actor, ids[:1], MARKUP)


def test_no_library_has_a_page():
    assert set(MODELS) == {
        *(f"accounts/{name}" for name in ("person", "circle", "token", "auditentry")),
        *("facts/fact", "facts/forgetting", "jobs/job"),
    }


@pytest.mark.parametrize("path", ["", *(f"{model}/" for model in MODELS), "accounts/token/add/", "autocomplete/"])
def test_only_staff_get_in(alice, path):
    assert Client().get(f"/admin/{path}", follow=True).request["PATH_INFO"] == "/login"
    assert Admin(alice.person).client.get(f"/admin/{path}", follow=True).status_code == 403


def test_the_admin_has_no_log_in_of_its_own(staff):
    staff.person.set_password("correct horse battery")
    staff.person.save()
    client = Client()
    client.post("/admin/login/", {"username": "stella", "password": "correct horse battery"})
    assert client.get("/admin/").status_code == 302


def test_logging_out(admin):
    assert admin.client.post("/admin/logout/").url == "/login"
    assert admin.client.get("/admin/").status_code == 302


def test_no_row_is_saved_or_deleted_around_the_write_functions(admin, alice):
    row = f"/admin/accounts/person/{alice.person.pk}"
    assert admin.client.post(f"{row}/change/", {"username": "eve", "is_staff": "on"}).status_code == 403
    admin.client.post(f"{row}/delete/", {"post": "yes"})
    admin.ask("accounts/person", "delete_selected", alice.person, post="yes")
    assert Person.objects.filter(username="alice", is_staff=False).exists()


def test_every_page_shows_markup_as_text_and_has_no_inline_code(admin, staff):
    add_rows(staff, "a")
    responses = [admin.client.get("/admin/")]
    for path, model in MODELS.items():
        pages = site.get_model_admin(model)
        responses += [
            admin.client.get(f"/admin/{path}/{rest}") for rest in ["", "?q=a", *["add/"] * bool(pages.adding)]
        ]
        row = re.search(rf"/admin/{path}/([^/]+)/change/", responses[-2 - bool(pages.adding)].text)[1]
        responses.append(admin.client.get(f"/admin/{path}/{row}/change/"))
        for action in pages.actions:
            data = {"action": action.__name__, "_selected_action": row}
            responses.append(admin.client.post(f"/admin/{path}/", data, follow=True))
    assert {response.status_code for response in responses} == {200}
    assert sum("&lt;img" in response.text for response in responses) > 20
    for response in responses:
        assert not re.search(r"<img.src=x|<style| style=|<script(?![^>]* src=)| on[a-z]+=", response.text)


def test_lists_take_no_more_queries_as_rows_grow(admin, staff):
    def queries(path):
        with CaptureQueriesContext(connection) as captured:
            admin.read(f"{path}/")
        return len(captured)

    add_rows(staff, "a")
    before = {path: queries(path) for path in MODELS}
    for name in "bcd":
        add_rows(staff, name)
    assert {path: queries(path) for path in MODELS} == before


@pytest.mark.parametrize("path", MODELS)
@pytest.mark.parametrize("rest", ["%00/change/", "x/change/", "?q=%00", "?q=%22", "?o=99", "?p=x", "?audience=x"])
def test_a_bad_address_is_no_server_error(admin, path, rest):
    assert admin.client.get(f"/admin/{path}/{rest}", follow=True).status_code in (200, 400, 404)


@pytest.mark.parametrize("path", ["accounts/person", "facts/fact"])
def test_a_bad_choice_of_rows_is_no_server_error(admin, path):
    action = site.get_model_admin(MODELS[path]).actions[0].__name__
    assert admin.client.post(f"/admin/{path}/", {"action": action, "_selected_action": "x"}).status_code == 400
