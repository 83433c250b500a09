"""A pytest plugin: one real installation that tests share, with a new person for each of them."""

import signal
import socket
from contextlib import suppress

import httpx2
import pytest

from memoryhub.client import MemoryHub
from tests.server import Server, wait_for

ADD_PEOPLE = """
from uuid import uuid4
from core.accounts import people, tokens
from core.accounts.actor import Operator
for _ in range(60):
    person = people.add(Operator(), uuid4().hex)
    kinds = [{}, {"scopes": ["read"]}, {"scopes": ["read", "erase"]}, {"service": True}]
    print(person.username, *(tokens.issue(Operator(), person, **kind) for kind in kinds))
"""


class SharedServer(Server):
    unused = ()

    def new_account(self):
        self.unused = self.unused or self.python(ADD_PEOPLE).splitlines()
        return Account(self.url, *self.unused.pop().split())


class Account:
    def __init__(self, url, name, *tokens):
        self.url, self.name = url, name
        self.token, self.read_token, self.erase_token, self.service_token = tokens
        self.hub = MemoryHub(url, self.token, timeout=60)

    def messages(self, session):
        found = []
        while page := self.hub.request("GET", f"sessions/{session}/messages?after={len(found)}")["messages"]:
            found += page
        return found

    def conversation(self, session):
        return [(message["role"], message["content"]) for message in self.messages(session)]

    def erase(self, path):
        with MemoryHub(self.url, self.erase_token) as hub:
            hub.request("DELETE", path)

    def settle(self):
        wait_for(lambda: not self.hub.request("GET", "status")["pending_jobs"])


class Node:
    """A further web process of the installation, which keeps its port when it is stopped and started again."""

    def __init__(self, server):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.server, self.url, self.process = server, f"http://127.0.0.1:{self.port}", None

    def start(self):
        if not self.process:
            self.process = self.server.spawn("web", f"--port={self.port}")
            wait_for(self.answers, 120)
        return self

    def answers(self):
        with suppress(httpx2.TransportError), self.server.client() as client:
            return client.get(f"{self.url}/healthz").is_success

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGKILL)
            self.process.wait()
        self.process = None


@pytest.fixture(scope="session")
def server(migrated_home):
    """A test that stops the server, or changes more than its own people's data, needs one of its own instead."""
    with SharedServer(migrated_home(), MEMORYHUB_METRICS_TOKEN="scraper") as server:
        yield server


@pytest.fixture
def account(server):
    account = server.new_account()
    with account.hub:
        yield account


@pytest.fixture
def node(server):
    """It is stopped until the test starts it."""
    node = Node(server)
    yield node
    node.stop()


@pytest.fixture
def away():
    """An address that refuses connections. Its port is held, so that no other test's server can be given it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"
