import os
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from core import limits
from core.accounts import people
from core.accounts.actor import Operator
from core.jobs import worker
from core.jobs.models import Job
from facts.models import Fact
from memoryhub.transfer import importing, jobs, uploads
from memoryhub.transfer.models import Chunk, Upload
from sessions_app.models import Passage, Session
from tests.cast import run_jobs
from tests.scan import tables_holding
from tests.transfer.samples import NOTES, as_bytes, chatgpt, claude_code, lines, live, said, take_in, zipped

CHATS = [chatgpt(f"c{number}", f"Zebra {number}.") for number in range(6)]


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    """Each conversation is a batch and a slice of its own, and spans chunks."""
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 200)
    monkeypatch.setattr(importing, "BATCH", 1)
    monkeypatch.setattr(jobs, "MAX_SLICE_SECONDS", 0)


def browser(caller):
    client = Client()
    client.force_login(caller.person, "django.contrib.auth.backends.ModelBackend")
    return client


def send(client, url, number, data):
    return client.post(f"{url}/{number}", data, "application/octet-stream")


def upload(caller, name, data):
    client, data = browser(caller), as_bytes(data)
    url = client.post("/transfer/uploads", {"name": name, "size": len(data)}).json()["url"]
    for number, start in enumerate(range(0, len(data), 200)):
        assert send(client, url, number, data[start : start + 200]).status_code == 200
    return url


def claim_import():
    while (job := worker.claim(slow=True)).kind != "import":
        worker.run(job)
    return job


def one_slice():
    worker.run(claim_import())


def result():
    return Job.objects.get(kind="import").result


def test_an_upload_is_imported_in_slices_and_then_deleted(alice):
    upload(alice, "a.zip", zipped({"MEMORY.md": NOTES, "conversations.json": as_bytes([*CHATS, 7]), "z.json": "{}"}))
    run_jobs()
    assert said(alice) == [f"Zebra {number}." for number in range(6)] and len(live(alice)) == 3
    counts = [result()[name] for name in ("facts", "sessions", "messages", "known", "damaged", "skipped_files")]
    assert counts == [3, 6, 6, 0, 1, 1] and result()["done"] == result()["total"]
    assert not Upload.objects.exists() and not Chunk.objects.exists()
    assert set(tables_holding("Zebra")) == {"sessions_app_message", "sessions_app_passage"}
    assert alice.get("status") == {"pending_jobs": 0, "failed_jobs": 0}
    page = browser(alice).get("/transfer").text
    assert "Added 3 facts, 6 sessions, 6 messages." in page and "conversations.json, record 7 (line 1)" in page


def test_live_work_goes_first(alice, bob):
    upload(alice, "c.json", CHATS)
    bob.say("live", "Hello.")
    worker.run_next()
    assert said(alice) == [] and Job.objects.get(owner=bob.person).result == {"done": 1}


def test_imported_text_gets_its_vectors_but_a_live_message_does_not_wait_for_them(alice):
    take_in(alice, "a.zip", zipped({"MEMORY.md": NOTES, "c.json": as_bytes(CHATS)}))
    alice.say("live", "Hello.")
    while job := worker.claim(slow=False):
        worker.run(job)
    assert [passage.content for passage in Passage.objects.exclude(vector=None)] == ["Hello."]
    assert not Fact.objects.exclude(vector=None).exists() and alice.get("status")["pending_jobs"] == 1
    run_jobs()
    assert not Passage.objects.filter(vector=None).exists() and not Fact.objects.filter(vector=None).exists()


def test_a_batch_lets_go_of_the_person_when_its_time_is_up(alice, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 10**9)
    monkeypatch.setattr(importing, "HOLD_SECONDS", 0)
    upload(alice, "c.json", CHATS)
    one_slice()
    assert said(alice) == ["Zebra 0."]
    run_jobs()
    assert (result()["messages"], result()["known"]) == (6, 0)


def test_cancelling_stops_even_a_running_slice_and_keeps_what_is_in(alice):
    url = upload(alice, "c.json", CHATS)
    one_slice()
    running = claim_import()
    browser(alice).post(f"{url}/cancel")
    worker.run(running)
    run_jobs()
    assert said(alice) == ["Zebra 0."] and not Chunk.objects.exists()
    assert result()["cancelled"] and "cancelled" in browser(alice).get("/transfer").text


def test_a_slice_that_lost_its_claim_stores_nothing_and_the_next_worker_goes_on(alice):
    upload(alice, "c.json", CHATS)
    one_slice()
    stalled = claim_import()
    Job.objects.update(due_at=timezone.now() - timedelta(minutes=1))
    one_slice()
    worker.run(stalled)
    assert len(said(alice)) == 2
    run_jobs()
    assert (result()["messages"], result()["known"]) == (6, 0)


def test_erasing_the_person_deletes_their_uploads_and_ends_the_import(alice):
    upload(alice, "c.json", CHATS)
    one_slice()
    running = claim_import()
    alice.delete("me")
    worker.run(running)
    run_jobs()
    assert tables_holding("Zebra") == tables_holding("c.json") == [] and not Chunk.objects.exists()


def test_a_deactivated_persons_import_stops(alice):
    upload(alice, "c.json", CHATS)
    people.set_active(Operator(), alice.person, False)
    run_jobs()
    assert "deactivated" in result()["refused"] and said(alice) == [] and not Chunk.objects.exists()


def test_a_refused_file_ends_its_job_with_the_cause(alice):
    upload(alice, "<b>.zip", b"PK\x03\x04" + os.urandom(500))
    run_jobs()
    page = browser(alice).get("/transfer").text
    assert "not a whole zip" in page and "&lt;b&gt;.zip" in page and not Chunk.objects.exists()


def test_abandoned_uploads_and_those_of_failed_jobs_are_swept(alice):
    for name in ("failed.md", "queued.md"):
        upload(alice, name, NOTES)
    Job.objects.filter(result__name="failed.md").update(state="failed")
    uploads.begin(alice.actor, "abandoned.md", 500)
    Upload.objects.update(touched_at=timezone.now() - timedelta(hours=1))
    uploads.begin(alice.actor, "arriving.md", 500)
    uploads.sweep()
    assert sorted(Upload.objects.values_list("name", flat=True)) == ["arriving.md", "queued.md"]
    retried = alice.post(f"jobs/{Job.objects.get(state='failed').pk}/retry")["id"]
    run_jobs()
    assert "Upload it again" in alice.get(f"jobs/{retried}")["result"]["refused"]


def test_chunks_come_in_order_from_their_owner_and_may_be_resent(alice, oscar):
    client, data = browser(alice), NOTES.encode().ljust(300)
    url = client.post("/transfer/uploads", {"name": "MEMORY.md", "size": 300}).json()["url"]
    browser(oscar).post(f"{url}/cancel")
    assert send(browser(oscar), url, 0, data[:200]).status_code == 404
    assert send(Client(), url, 0, data[:200]).status_code == 302
    tries = [(1, data[200:]), (0, data[:10]), (0, data[:200]), (0, data[:200]), (1, data), (1, data[200:])]
    assert [send(client, url, *one).status_code for one in tries] == [400, 400, 200, 200, 400, 200]
    assert "MEMORY.md</bdi>" not in browser(oscar).get("/transfer").text
    run_jobs()
    assert len(live(alice)) == 3


def test_sizes_and_the_number_of_uploads_are_checked_before_a_byte_is_sent(alice):
    client, most = browser(alice), limits.IMPORT_BYTES
    replies = [
        client.post("/transfer/uploads", {"name": "a", "size": size}) for size in [most + 1, 0, "x", *[most] * 6]
    ]
    assert [reply.status_code for reply in replies] == [413, 400, 400, *[200] * 5, 409]
    assert "2 GB" in replies[0].json()["detail"]


def test_the_form_works_without_scripts(alice):
    reply = browser(alice).post(
        "/transfer", {"file": SimpleUploadedFile("MEMORY.md", NOTES.encode() * 5), "project": "hive"}
    )
    run_jobs()
    assert reply.status_code == 302 and len(alice.facts("project=hive")) == 3
    assert browser(alice).post("/transfer", {}).status_code == 400


def test_an_uploaded_transcript_learns_nothing_about_the_servers_folders(alice, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/config").write_text('[remote "origin"]\nurl = git@example.org:private/repo.git\n')
    upload(alice, "s.jsonl", lines(*claude_code("s", "Hello.", cwd=str(tmp_path))))
    run_jobs()
    assert Session.objects.get().project == str(tmp_path)


def test_the_page_offers_learning_with_an_estimate(alice, chat_model):
    chat_model.default = {"facts": []}
    upload(alice, "c.json", CHATS[:2])
    run_jobs()
    page = browser(alice).get("/transfer").text
    assert "input tokens in 2 calls" in page and chat_model.requests == []
    browser(alice).post(re.search(r"/transfer/learn/\d+", page)[0])
    assert "2 sessions to go" in browser(alice).get("/transfer").text
    run_jobs()
    assert len(chat_model.requests) == 2
