import html
import re

import pytest
from django.test import Client


class Admin:
    """A member of staff who uses the admin's pages."""

    def __init__(self, person):
        self.client = Client()
        self.client.force_login(person, "django.contrib.auth.backends.ModelBackend")

    def read(self, path):
        return self.text(self.client.get(f"/admin/{path}"))

    def post(self, path, **data):
        return self.text(self.client.post(f"/admin/{path}", data, follow=True))

    def ask(self, model, action, *rows, **data):
        return self.post(f"{model}/", action=action, _selected_action=[getattr(row, "pk", row) for row in rows], **data)

    def do(self, model, action, *rows, **answers):
        return self.ask(model, action, *rows, answered=1, **answers)

    def confirm(self, page, model, action, *rows, **answers):
        return self.do(model, action, *rows, effects=re.search(r'name="effects" value="(\w+)"', page)[1], **answers)

    @staticmethod
    def text(response):
        assert response.status_code == 200
        return html.unescape(response.text)


@pytest.fixture
def admin(staff):
    return Admin(staff.person)


def secret_in(page):
    return re.search(r'class="secret">([^<]+)<', page)[1]


def activity(caller):
    return list(caller.person.activity.values_list("action", "actor__username"))
