"""Loads and questions a real server over HTTP, and times it."""

import itertools
import json
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

CLIENTS = 8
LIMIT = 20  # as many results as the peers are asked for

_ADD_PEOPLE = """
from core.accounts import people, tokens
from core.accounts.actor import Operator
from core.accounts.models import Person
for name in {names!r}:
    person = Person.objects.filter(username=name).first() or people.add(Operator(), name)
    print(name, tokens.issue(Operator(), person))
"""


class Driver:
    def __init__(self, server):
        self.server, self.tokens, self.local = server, {}, threading.local()

    def python(self, code):
        """Run code inside the installation, and return what it prints."""
        with self.server.spawn("shell", "--no-imports", "-c", code, stdout=-1) as process:
            printed = process.communicate()[0]
        assert process.returncode == 0
        return printed

    def add_people(self, names):
        self.tokens |= dict(map(str.split, self.python(_ADD_PEOPLE.format(names=list(names))).splitlines()))

    @contextmanager
    def settings(self, **env):
        """Serve with other settings for a while."""
        usual = self.server.env
        self._restart(usual | env)
        try:
            yield
        finally:
            self._restart(usual)

    def _restart(self, env):
        self.server.stop()
        self.server.env, self.local = env, threading.local()
        self.server.start()

    def call(self, person, path, body=None, method="GET"):
        """One request on this thread's connection, with the same HTTP client as the peers get."""
        if time.monotonic() - getattr(self.local, "used", 0) > 2:  # the server may have dropped it
            self.local.connection = HTTPConnection(urlsplit(self.server.url).netloc, timeout=300)
        headers = {"Authorization": f"Bearer {self.tokens[person]}", "Content-Type": "application/json"}
        method, payload = (method, None) if body is None else ("POST", json.dumps(body).encode())
        self.local.connection.request(method, f"/api/v1/{path}", payload, headers)
        response = self.local.connection.getresponse()
        reply = json.loads(response.read())
        self.local.used = time.monotonic()
        assert response.status < 300 and not reply.get("degraded"), reply
        return reply

    def load(self, readers):
        """Append each session in one request. Returns turns a second until all are fully indexed, if any were new."""
        self.add_people(reader.name for reader in readers)
        start, accepted = time.perf_counter(), 0
        for reader in readers:
            for key, turns in reader.sessions.items():
                messages = [turn | {"id": str(seq)} for seq, turn in enumerate(turns, 1)]
                accepted += self.call(reader.name, f"sessions/{key}/messages", {"messages": messages})["accepted"]
        self.wait_until_indexed(readers)
        return accepted / (time.perf_counter() - start) or None

    def wait_until_indexed(self, readers):
        for reader in readers:
            while (status := self.call(reader.name, "status"))["pending_jobs"]:
                time.sleep(0.1)
            assert not status["failed_jobs"], self.call(reader.name, "jobs?state=failed")

    def discover(self, reader, question):
        arguments = {"query": question.text, "limit": LIMIT, "now": question.now}
        return [
            (hit["session"], hit["seq"]) for hit in self.call(reader.name, "tools/session_search", arguments)["hits"]
        ]

    def megabytes(self):
        """The proportional set size of everything but PostgreSQL."""
        database = self.server.postmaster()
        ours = self.server.processes() - {database, *database.children(recursive=True)}
        return sum(process.memory_full_info().pss for process in ours) / 2**20


def questions_of(readers):
    return [(reader, question) for reader in readers for question in reader.questions]


def ask_all(search, asked):
    """One client. Returns each question's results, and the median and 95th percentile in milliseconds."""
    for reader, question in {reader.name: (reader, question) for reader, question in asked}.values():
        search(reader, question)  # warm-up
    answers, ms = [], []
    for reader, question in asked:
        start = time.perf_counter()
        answers.append(search(reader, question))
        ms.append((time.perf_counter() - start) * 1000)
    percentiles = statistics.quantiles(ms, n=100)
    return answers, {"p50_ms": percentiles[49], "p95_ms": percentiles[94]}


def recalls(asked, answers, k):
    """For each question, the share of its evidence among the first k results."""
    evidence = [question.evidence for _, question in asked]
    return [len(wanted & set(found[:k])) / len(wanted) for wanted, found in zip(evidence, answers, strict=True)]


def searches_a_second(search, asked, seconds):
    start = time.perf_counter()

    def client(number):
        offset = number * len(asked) // CLIENTS
        for done, (reader, question) in enumerate(itertools.cycle(asked[offset:] + asked[:offset])):
            if time.perf_counter() - start > seconds:
                return done
            search(reader, question)

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS))) / (time.perf_counter() - start)
