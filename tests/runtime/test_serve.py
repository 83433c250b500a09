"""The real `serve` process, with its real workers, embedder and PostgreSQL."""

import os
import re
import signal
import threading
from contextlib import suppress

import psutil
import pytest
from django.conf import settings

from tests.server import Server, wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    # Too long for a socket's path, and under folders that are closed to other users.
    home = tmp_path_factory.mktemp("serve") / ("a long, long name " * 8 + "é")
    with Server(home, PGPORT="1", PGOPTIONS="-c default_transaction_read_only=on") as server:
        yield server


@pytest.fixture(scope="module")
def token(server):
    return server.add_person("ada")


def remember(client, content):
    reply = client.post("/api/v1/tools/memory_remember", json={"content": content})
    assert reply.is_success, reply.text
    [created] = reply.json()["created"]
    return created


def have_the_workers_embed_again(server, client):
    """Remembering embeds in the web process, so by itself it shows nothing about the workers."""
    program = """
from facts.models import Fact
from core.jobs.queue import enqueue
assert Fact.objects.update(vector_model=0)
enqueue("index", "all", Fact.objects.first().owner_id)
"""
    server.python(program)
    wait_for(lambda: client.get("/api/v1/status").json()["pending_jobs"] == 0)
    assert client.get("/api/v1/status").json()["failed_jobs"] == 0


def search(client, query):
    return client.post("/api/v1/tools/memory_search", json={"query": query}).json()


def all_gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def child_named(server, name):
    children = psutil.Process(server.process.pid).children()
    return next((child for child in children if not all_gone([child]) and name in child.cmdline()), None)


def test_a_fact_is_found_by_its_meaning(server, token):
    with server.client(token) as client:
        dog = remember(client, "Ada adopted a beagle puppy")
        remember(client, "The invoice is due on Friday")
        have_the_workers_embed_again(server, client)
        reply = search(client, "which dog breed?")
    assert reply["facts"][0]["id"] == dog
    assert not reply.get("degraded")


def test_the_api_docs_come_with_their_static_files(server):
    with server.client() as client:
        files = re.findall(r'"(/static/[^"]+)"', client.get("/api/v1/docs").text)
        assert {client.get(file).status_code for file in files} == {200}


def test_a_second_serve_is_refused_and_leaves_the_first_alone(server):
    result = server.attempt("serve", "--port=0")
    assert result.returncode == 1
    assert result.stderr.startswith("MemoryHub is already serving")
    with server.client() as client:
        assert client.get("/healthz").status_code == 200


@pytest.mark.fault
@pytest.mark.parametrize("name", ["web", "worker", "postgres"])
def test_a_killed_process_is_replaced(server, token, name):
    def find():
        return server.postmaster() if name == "postgres" else child_named(server, name)

    victim = find()
    family = [victim, *victim.children(recursive=True)]
    victim.kill()
    wait_for(lambda: all_gone(family) and find())
    with server.client(token) as client:
        wait_for(lambda: client.get("/healthz").status_code == 200)
        created = remember(client, f"The {name} process came back")
        have_the_workers_embed_again(server, client)
        assert search(client, name)["facts"][0]["id"] == created


@pytest.mark.fault
def test_jobs_go_on_after_idle_members_of_the_cluster_are_killed(server, token):
    [sentinel] = wait_for(child_named(server, "worker").children)
    wait_for(lambda: len(sentinel.children()) == settings.Q_CLUSTER["workers"] + 2)  # With the pusher and monitor.
    members = sentinel.children()
    for member in members:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    wait_for(lambda: all_gone(members))
    with server.client(token) as client:
        created = remember(client, "The kettle is descaled monthly")
        have_the_workers_embed_again(server, client)
        assert search(client, "kettle")["facts"][0]["id"] == created


def test_a_start_straight_after_kill_9_recovers(server, token):
    with server.client(token) as client:
        created = remember(client, "The spare key is under the fern")
    orphans = [process for process in server.processes() if "postgres" not in process.name()]
    slow = child_named(server, "web")
    psutil.Process(os.getpgid(slow.pid)).kill()  # Its watchdog, so that it holds the port until it is told to stop.
    threading.Timer(1.5, slow.terminate).start()
    server.stop(signal.SIGKILL)
    server.start("--port", server.url.rpartition(":")[2])
    with server.client(token) as client:
        assert search(client, "spare key")["facts"][0]["id"] == created
    wait_for(lambda: all_gone(orphans))


def test_ctrl_c_stops_everything(server):
    processes = server.processes()
    try:
        assert server.stop(signal.SIGINT) == 0
        wait_for(lambda: all_gone(processes), seconds=2)
        assert "Traceback" not in server.log.read_text()
    finally:
        server.start()


def test_an_external_database_without_pgvector_serves_and_says_that_search_is_degraded(
    tmp_path, database_url_without_pgvector
):
    server = Server(tmp_path, MEMORYHUB_DATABASE_URL=database_url_without_pgvector, MEMORYHUB_WEB_PROCESSES="1")
    with server, server.client(server.add_person("ada")) as client:
        created = remember(client, "Ada adopted a beagle puppy")
        reply = search(client, "beagle")
    assert [fact["id"] for fact in reply["facts"]] == [created]
    assert reply["degraded"]
    assert server.process.returncode == 0
    assert not (tmp_path / "postgres").exists()
