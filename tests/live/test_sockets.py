"""Real sockets on a real web process. The writes come from this process, so every event crosses PostgreSQL."""

import time

import pytest
from django.db import connection
from django.test import Client
from websockets.exceptions import ConnectionClosed, InvalidStatus

from core.accounts import circles, people
from core.accounts.actor import Operator
from memoryhub.portal.live.consumers import LOGGED_OUT
from memoryhub.portal.live.notices import CHANNEL, JOBS, announce
from tests.live.tabs import BOTH, dial, log_in, tab
from tests.nodes import Node
from tests.server import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(scope="module")
def node(django_db_setup, tmp_path_factory):
    with Node(tmp_path_factory.mktemp("node")).web() as node:
        yield node


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(10)
    return closed.value.rcvd.code


def test_private_work_reaches_its_owner_alone(node, alice, bob):
    with tab(node, alice) as hers, tab(node, bob) as his:
        his.socket.send(f'{{"person": {alice.person.pk}}}')
        alice.remember("I keep bees")
        assert hers.next() == ["facts"]
        alice.say("chat", "Hello there")
        assert hers.next() == ["jobs"]
        assert his.hears_nothing()


def test_a_shared_fact_reaches_those_who_can_read_it(node, alice, bob, erin, oscar):
    people.set_clearance(Operator(), alice.person, 2, [])
    with tab(node, erin) as above, tab(node, oscar) as outside:
        fact = alice.remember("Builds use Bazel", circles=["backend"])
        assert above.next() == ["facts"]
        alice.post(f"facts/{fact}/share", circles=["backend"], rank=2)
        assert above.next() == ["facts"]  # it has to leave her page
        alice.delete(f"facts/{fact}")
        assert above.hears_nothing()
        assert outside.hears_nothing()


def test_a_change_of_membership_holds_on_an_open_socket(node, alice, bob):
    backend = circles.named("backend")
    with tab(node, bob) as his:
        circles.change(Operator(), backend, remove_members=[bob.person])
        assert his.next() == ["facts"]
        alice.remember("Builds use Bazel", circles=["backend"])
        assert his.hears_nothing()
        circles.change(Operator(), backend, add_members=[bob.person])
        assert his.next() == ["facts"]
        alice.remember("Deploys run on Tuesday", circles=["backend"])
        assert his.next() == ["facts"]


def test_logging_out_closes_that_log_ins_socket_alone(node, alice):
    with tab(node, alice) as laptop, tab(node, alice) as phone:
        laptop.client.post("/logout")
        assert close_code(laptop.socket) == LOGGED_OUT
        alice.remember("I keep bees")
        assert phone.next() == ["facts"]


def test_deactivation_closes_the_socket(node, alice):
    with tab(node, alice) as hers:
        people.set_active(Operator(), alice.person, False)
        assert close_code(hers.socket) == LOGGED_OUT


def test_without_a_log_in_there_is_only_a_close(node):
    with dial(node, Client(), node.url) as socket, pytest.raises(ConnectionClosed) as closed:
        socket.recv(10)
    assert closed.value.rcvd.code == LOGGED_OUT


def test_another_origin_or_path_is_refused(node, alice):
    client = log_in(alice.person)
    origins = ["https://example.com", "http://127.0.0.1:1", "http://127.0.0.1", "null", None]
    for origin, path in [*((origin, "/live") for origin in origins), (node.url, "/elsewhere")]:
        with pytest.raises(InvalidStatus, match="403"), dial(node, client, origin, path):
            pass
    assert "Traceback" not in node.log.read_text()


def test_a_burst_becomes_a_few_messages(node, alice):
    with tab(node, alice) as hers:
        started = time.monotonic()
        for _ in range(300):
            announce(JOBS, alice.person.pk)
        most, messages = 3 + 2 * (time.monotonic() - started), 0
        while not hers.hears_nothing():
            messages += 1
    assert 1 <= messages <= most


def listeners(function="pid"):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function} FROM pg_stat_activity WHERE application_name = %s", [CHANNEL])
        return cursor.fetchall()


def test_the_listener_comes_back_and_says_to_catch_up(node, alice, bob):
    with tab(node, alice) as hers, tab(node, bob):
        wait_for(lambda: len(listeners()) == 1)
        listeners("pg_terminate_backend(pid)")
        assert hers.next() == BOTH
        alice.remember("I keep bees")
        assert hers.next() == ["facts"]
    wait_for(lambda: not listeners())
