"""A pytest plugin: real Chromium against a real `memoryhub serve`. Without a browser these tests fail; none skips.

def test_something(site, tab):
    ada = site.person("ada")        # ada.api is an HTTP client with her token
    site.log_in(tab, ada)
    tab.goto("/memories")
"""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server import Server

PASSWORD = "correct horse battery"
TIMEOUT = 30_000  # milliseconds
NAMES = ("chromium", "chromium-browser", "google-chrome")

# Runs in the server's installation, in one process, since each command takes a second to start.
ADD_PERSON = """
from core.accounts import circles, people, tokens
from core.accounts.actor import Operator
person = people.add(Operator(), {name!r}, admin={admin!r})
person.set_password({password!r})
person.save()
for circle in {joins!r}:
    circles.change(Operator(), circles.add(Operator(), circle), add_members=[person])
print(tokens.issue(Operator(), person, name="Test agent", scopes=["read", "write", "forget", "erase"]))
"""


@dataclass
class Account:
    name: str
    password: str = PASSWORD
    token: str = ""
    api: httpx2.Client | None = None


class Site(Server):
    def person(self, name, *joins, admin=False):
        token = self.python(ADD_PERSON.format(name=name, admin=admin, password=PASSWORD, joins=joins))
        return Account(name, token=token, api=self.client(token))

    def log_in(self, tab, account):
        tab.goto(f"{self.url}/login")
        tab.get_by_label("Name").fill(account.name)
        tab.get_by_label("Password").fill(account.password)
        tab.get_by_role("button", name="Log in").click()
        tab.wait_for_url(f"{self.url}/")


@contextmanager
def launch():
    """The browser that CHROMIUM names, else one on PATH, else the one that `playwright install chromium` fetched."""
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    expect.set_options(timeout=TIMEOUT)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@contextmanager
def open_tab(browser, url, **options):
    """A tab with its own cookies. A script error or a breach of the content security policy fails the test."""
    faults = []
    with browser.new_context(base_url=url, **options) as context:
        context.set_default_timeout(TIMEOUT)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert not faults, faults


@pytest.fixture(scope="module")
def chromium():
    """For one module at a time: while Playwright's event loop runs, Django refuses to use the database."""
    with launch() as browser:
        yield browser


@pytest.fixture(scope="module")
def site(migrated_home):
    with Site(migrated_home()) as server:
        yield server


@pytest.fixture
def tab(chromium, site):
    with open_tab(chromium, site.url) as page:
        yield page
