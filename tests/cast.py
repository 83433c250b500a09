"""The fixed cast. Alice and Bob are in backend; Erin is in engineering, which contains it; Oscar is in neither."""

import json

import pytest
from django.db import connection
from django.db.models.functions import Now
from django.test import Client

from core.accounts import circles, people, tokens
from core.accounts.actor import Actor, Operator
from core.accounts.models import Person, Scope
from core.jobs import worker
from core.jobs.models import Job


class Caller:
    """Calls the API with one token, and fails the test on any status but the expected one."""

    def __init__(self, person, token, **headers):
        self.person, self.token, self.headers = person, token, headers

    @property
    def actor(self):
        return Actor(Person.objects.get(pk=self.person.pk))

    def with_headers(self, **headers):
        return Caller(self.person, self.token, **self.headers | headers)

    def inside(self, session):
        return self.with_headers(**{"Memoryhub-Session": session})

    def acting_for(self, name):
        person = people.end_user(self.person.pk, name)
        return Caller(person, self.token, **{"Memoryhub-Person": name})

    def raw(self, method, path, body=b""):
        headers = {"Authorization": f"Bearer {self.token}", **self.headers}
        return Client().generic(method, f"/api/v1/{path}", body, "application/json", headers=headers)

    def send(self, method, path, data=None, expect=None):
        response = self.raw(method, path, b"" if data is None else json.dumps(data))
        assert response.status_code in ([expect] if expect else [200, 201, 202, 204]), response.content
        return response.json() if response.content else None

    def get(self, path, expect=None):
        return self.send("GET", path, expect=expect)

    def post(self, path, expect=None, **data):
        return self.send("POST", path, data, expect)

    def patch(self, path, expect=None, **data):
        return self.send("PATCH", path, data, expect)

    def delete(self, path, expect=None):
        return self.send("DELETE", path, expect=expect)

    def tool(self, name, expect=None, **arguments):
        return self.send("POST", f"tools/{name}", arguments, expect)

    def remember(self, content, **arguments):
        return self.tool("memory_remember", content=content, **arguments)["created"][0]

    def search(self, query, **arguments):
        return [fact["content"] for fact in self.tool("memory_search", query=query, **arguments)["facts"]]

    def facts(self, query=""):
        return [fact["content"] for fact in self.get(f"facts?limit=100&{query}")["results"]]

    def say(self, session, *messages, **arguments):
        messages = [{"role": "user", "content": one} if isinstance(one, str) else one for one in messages]
        return self.post(f"sessions/{session}/messages", messages=messages, **arguments)

    def discover(self, query, **arguments):
        return [hit["content"] for hit in self.tool("session_search", query=query, **arguments)["hits"]]


def caller(name, *joins, service=False, scopes=Scope.values, **traits):
    person = people.add(Operator(), name, **traits)
    for circle in joins:
        circles.change(Operator(), circles.add(Operator(), circle), add_members=[person])
    return Caller(person, tokens.issue(Operator(), person, service=service, scopes=scopes))


def run_jobs(most=500):
    """Do what the workers would, without their pauses between attempts."""
    for _ in range(most):
        Job.objects.filter(state="queued").update(due_at=Now())
        if not worker.run_next():
            return


@pytest.fixture
def alice(db):
    return caller("alice", "backend")


@pytest.fixture
def bob(db):
    return caller("bob", "backend")


@pytest.fixture
def erin(db):
    erin = caller("erin", "engineering")
    circles.change(Operator(), circles.named("engineering"), add_contains=[circles.add(Operator(), "backend")])
    return erin


@pytest.fixture
def oscar(db):
    return caller("oscar")


@pytest.fixture
def staff(db):
    return caller("stella", admin=True)


@pytest.fixture
def service(db):
    return caller("helpdesk", service=True)


@pytest.fixture
def meanwhile(transactional_db):
    """Wraps a function that another thread will call, such as a scripted model's, so that its connection is closed."""

    def wrap(function):
        def wrapped(*arguments):
            try:
                return function(*arguments)
            finally:
                connection.close()

        return wrapped

    return wrap
