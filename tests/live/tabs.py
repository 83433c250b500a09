import json
from contextlib import contextmanager

from django.conf import settings
from django.test import Client
from websockets.sync.client import connect

BOTH = ["facts", "jobs"]


def log_in(person):
    client = Client()
    client.force_login(person, "django.contrib.auth.backends.ModelBackend")
    return client


def dial(node, client, origin, path="/live"):
    cookie = client.cookies.get(settings.SESSION_COOKIE_NAME)
    headers = {"Cookie": f"{cookie.key}={cookie.value}"} if cookie else {}
    url = node.url.replace("http", "ws") + path
    return connect(url, origin=origin, additional_headers=headers, proxy=None, open_timeout=60)


class Tab:
    def __init__(self, socket, client):
        self.socket, self.client = socket, client

    def next(self, seconds=20):
        return json.loads(self.socket.recv(seconds))

    def wait_for(self, topic):
        while topic not in self.next():
            pass

    def hears_nothing(self):
        try:
            return not self.next(1)
        except TimeoutError:
            return True


@contextmanager
def tab(node, caller):
    client = log_in(caller.person)
    with dial(node, client, node.url) as socket:
        opened = Tab(socket, client)
        assert opened.next() == BOTH
        yield opened
