import re

import pytest

from core.accounts import people
from core.accounts.actor import Operator
from core.errors import Conflict
from facts.models import Fact
from memoryhub.ops import demo
from tests.server import Server


def test_serve_loads_the_demo_into_a_folder_of_its_own_and_every_page_has_rows(tmp_path):
    server = Server(tmp_path, MEMORYHUB_HOME="", XDG_DATA_HOME=str(tmp_path), MEMORYHUB_WEB_PROCESSES="1")
    server.start("--demo")
    try:
        printed, client = server.log.read_text(), server.client()
        name, password = re.search(r"Log in as (\S+) with the password (\S+)", printed).groups()
        assert "first-run" not in printed and not any((tmp_path / "memoryhub").iterdir())
        token = client.get("/login").cookies["memoryhub_csrf"]
        client.post("/login", data={"username": name, "password": password, "csrfmiddlewaretoken": token})
        for path in ("/", "/memories", "/review", "/forgotten", "/sessions", "/circles", "/jobs"):
            assert "card empty" not in client.get(path).raise_for_status().text, path
    finally:
        server.stop()


def test_the_demo_loads_once(db):
    first, facts = demo.load(), Fact.objects.count()
    assert (demo.load(), Fact.objects.count()) == (first, facts)


def test_the_demo_stays_out_of_an_installation_in_use(db):
    people.add(Operator(), "ada")
    with pytest.raises(Conflict, match="MEMORYHUB_HOME"):
        demo.load()
