"""The fault benchmark fills a real disk. These need no right to mount one."""

import pytest
from django.db import connection

from core import disk
from core.jobs import worker

REFUSE = """
CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
CREATE TRIGGER no_space BEFORE INSERT ON facts_fact EXECUTE FUNCTION no_space();
CREATE TRIGGER no_space BEFORE INSERT ON facts_receipt EXECUTE FUNCTION no_space();
CREATE TRIGGER no_space BEFORE INSERT ON sessions_app_message EXECUTE FUNCTION no_space();
"""


@pytest.fixture(params=["we see the disk", "the database says so"])
def fill(request, transactional_db, monkeypatch):
    with connection.cursor() as cursor:
        if request.param == "we see the disk":
            yield lambda: monkeypatch.setattr(disk, "RESERVE", 2**70)
        else:
            yield lambda: cursor.execute(REFUSE)
            cursor.execute("DROP FUNCTION no_space CASCADE")


def test_writes_get_507_and_reads_go_on(alice, fill):
    bees = alice.remember("I keep bees.")
    alice.say("chat", "The bees swarmed.")
    fill()
    assert "disk is full" in alice.tool("memory_remember", content="I keep goats.", expect=507)["detail"]
    alice.say("chat", "So did the goats.", expect=507)
    assert alice.search("bees") == alice.facts() == ["I keep bees."]
    assert alice.discover("bees goats") == ["The bees swarmed."]
    assert "bees" in alice.post("recall", query="my bees", session="chat")["text"]
    assert alice.post("sessions/chat/context", style="openai")["request"]["messages"]
    alice.delete(f"facts/{bees}?erase=true")


def test_jobs_wait_for_room(alice, monkeypatch):
    alice.say("chat", "The bees swarmed.")
    with monkeypatch.context() as patch:
        patch.setattr(disk, "RESERVE", 2**70)
        worker.work()
    assert alice.get("status") == {"pending_jobs": 1, "failed_jobs": 0}
    worker.work()
    assert alice.get("status") == {"pending_jobs": 0, "failed_jobs": 0}
