"""One real installation for the client's and the MCP tests, with a new person for each test."""

import signal
import socket
import subprocess
from contextlib import suppress

import httpx2
import pytest

from memoryhub.client import MemoryHub
from tests.server import Server, wait_for

ADD_PEOPLE = """
from core.accounts import people, tokens
from core.accounts.actor import Operator
for number in range(60):
    person = people.add(Operator(), f"person{number}")
    kinds = [{}, {"scopes": ["read"]}, {"scopes": ["read", "erase"]}, {"service": True}]
    print(*(tokens.issue(Operator(), person, **kind) for kind in kinds))
"""


class Account:
    def __init__(self, url, tokens):
        self.url = url
        self.token, self.read_token, self.erase_token, self.service_token = tokens.split()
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
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{self.url}/healthz", trust_env=False).is_success

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGKILL)
            self.process.wait()
        self.process = None


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("hub"), MEMORYHUB_METRICS_TOKEN="scraper") as server:
        with server.spawn("shell", "--no-imports", "-c", ADD_PEOPLE, stdout=subprocess.PIPE) as shell:
            server.unused = shell.communicate()[0].splitlines()
        yield server


@pytest.fixture
def account(server):
    account = Account(server.url, server.unused.pop())
    yield account
    account.hub.close()


@pytest.fixture(scope="package")
def node(server):
    node = Node(server).start()
    yield node
    node.stop()


@pytest.fixture
def away(node):
    """The address of a web process that has been stopped."""
    node.stop()
    return node.url
