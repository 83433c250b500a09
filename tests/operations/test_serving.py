"""The operator's commands, against a real `memoryhub serve`."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.server import Server, wait_for

METRICS = "scrape-token-5f1c"
QUESTIONS = [
    ("tools/memory_search", {"query": "which dog breed?"}),
    ("tools/session_search", {"query": "heating repair"}),
]


@pytest.fixture(scope="module")
def server(migrated_home):
    with Server(migrated_home(), MEMORYHUB_METRICS_TOKEN=METRICS) as server:
        server.token = server.add_person("ada")
        yield server


@pytest.fixture
def api(server):
    with server.client(server.token) as client:
        yield client


def call(api, path, body):
    return api.post(f"/api/v1/{path}", json=body).raise_for_status().json()


def say(api, session, text):
    return call(api, f"sessions/{session}/messages", {"messages": [{"role": "user", "content": text}]})


def answers(api):
    wait_for(lambda: api.get("/api/v1/status").json()["pending_jobs"] == 0)
    replies = [call(api, *question) for question in QUESTIONS]
    return [[(one["content"], one.get("id")) for one in reply.get("facts") or reply["hits"]] for reply in replies]


@contextmanager
def steady_writes(server):
    """Tool messages, which change no search's answers. Any refusal fails the test."""
    done = threading.Event()

    def write():
        with server.client(server.token) as api:
            for number in itertools.count():
                message = {"role": "tool", "content": f"Line {number}", "tool_call_id": "call"}
                call(api, "sessions/busy/messages", {"messages": [message]})
                if done.wait(0.02):
                    return

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        try:
            yield
        finally:
            done.set()
        writing.result()


def test_a_backup_taken_under_writes_gives_the_same_answers_elsewhere(server, api, tmp_path):
    for text in ("Ada adopted a beagle puppy", "The invoice is due on Friday"):
        call(api, "tools/memory_remember", {"content": text})
        say(api, "chat", f"The boiler was serviced. {text}")
    before = answers(api)
    with steady_writes(server):
        server.run("backup", tmp_path / "backup.zip")
    elsewhere = Server(tmp_path / "elsewhere", MEMORYHUB_WEB_PROCESSES="1")
    elsewhere.run("restore", tmp_path / "backup.zip")
    with elsewhere, elsewhere.client(server.token) as restored:
        assert answers(restored) == before
        last_seq = restored.get("/api/v1/sessions/busy").json()["last_seq"]
        stored = restored.get(f"/api/v1/sessions/busy/messages?after={last_seq - 1}").json()["messages"]
        assert [message["seq"] for message in stored] == [last_seq]  # two tables, as of one moment


def test_overwriting_while_serving(server, api, tmp_path):
    [erased] = call(api, "tools/memory_remember", {"content": "The quokka is mine"})["created"]
    [kept] = call(api, "tools/memory_remember", {"content": "The kayak is mine"})["created"]
    server.run("backup", tmp_path / "backup.zip")
    [newer] = call(api, "tools/memory_remember", {"content": "The wombat is mine"})["created"]
    api.delete(f"/api/v1/facts/{erased}?erase=true").raise_for_status()
    with steady_writes(server):
        server.run("restore", tmp_path / "backup.zip", "--overwrite")
    assert [api.get(f"/api/v1/facts/{pk}").status_code for pk in (kept, erased, newer)] == [200, 404, 404]
    say(api, "after", "The workers are still there")
    wait_for(lambda: api.get("/api/v1/status").json() == {"pending_jobs": 0, "failed_jobs": 0})


def test_doctor_finds_a_healthy_installation_healthy(server):
    verdicts = {line[8:20].strip(): line[:8].strip() for line in server.run("doctor").splitlines()}
    checks = ["database", "schema", "extensions", "locale", "workers", "jobs", "embedder", "chat model"]
    assert [verdicts[check] for check in checks] == ["ok"] * len(checks)


def test_metrics_need_their_own_token_and_name_routes_not_paths(server, api):
    say(api, "the-secret-merger", "Hello")
    api.request("PURGE", "/the-secret-merger")
    for token in (None, server.token, METRICS + "x"):
        with server.client(token) as client:
            assert client.get("/metrics").status_code == 401
    with server.client(METRICS) as client:
        text = client.get("/metrics").text
    assert 'memoryhub_request_seconds_count{method="POST",route="api/v1/sessions/<str:session>/messages"' in text
    assert 'memoryhub_jobs{kind="index",state="failed"} 0.0' in text
    assert "memoryhub_database_up 1.0" in text
    assert "merger" not in text
    assert "PURGE" not in text


def test_metrics_add_up_all_of_a_nodes_web_processes(server):
    def counted():
        with server.client(METRICS) as scraper:
            lines = scraper.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if "_count{" in line and 'route="api/v1/circles"' in line)

    def ask(_):
        with server.client(server.token) as api:
            api.get("/api/v1/circles").raise_for_status()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, range(60)))
    assert [counted() for _ in range(6)] == [60] * 6
