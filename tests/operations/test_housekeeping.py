import os
import time
from datetime import timedelta

from axes.models import AccessAttempt
from django.contrib.sessions.models import Session as Login
from django.test import Client
from django.utils import timezone

from core.jobs import housekeeping
from core.jobs.models import Job
from facts.models import Receipt
from memoryhub.ops.backups import automatic
from tests.cast import run_jobs
from tests.live.tabs import log_in
from tests.nodes import Node
from tests.server import Server


def test_old_records_are_pruned_and_recent_ones_stay(alice, tmp_path, monkeypatch):
    monkeypatch.setattr(automatic, "folder", lambda: tmp_path)
    for name in ("old", "new"):
        alice.search("tea")
        alice.say("chat", f"Something {name}")
        run_jobs()
        log_in(alice.person)
        Client().post("/login", {"username": name, "password": "wrong"})
        (tmp_path / f"{automatic.PREFIX}{name}.zip").touch()
        if name == "old":
            long_ago = timezone.now() - timedelta(days=100)
            Receipt.objects.update(created_at=long_ago)
            Job.objects.update(finished_at=long_ago)
            Login.objects.update(expire_date=long_ago)
            AccessAttempt.objects.update(attempt_time=long_ago)
            (tmp_path / "mine.zip").touch()
            for path in tmp_path.iterdir():
                os.utime(path, (time.time(), long_ago.timestamp()))

    housekeeping.tick()
    run_jobs()
    rows = [Receipt.objects, Job.objects.filter(owner=alice.person), Login.objects, AccessAttempt.objects]
    assert [each.count() for each in rows] == [1, 1, 1, 1]
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{automatic.PREFIX}new.zip", "mine.zip"]


def test_metrics_are_off_until_they_have_a_token(db):
    assert Client().get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_the_public_url_alone_passes_the_deployment_checks(tmp_path):
    server = Server(tmp_path, MEMORYHUB_PUBLIC_URL="https://memory.example.com")
    assert "no issues" in server.run("check", "--deploy", "--fail-level=WARNING")


def test_behind_a_proxy_pages_need_https_and_the_public_name_but_probes_do_not(db, tmp_path):
    env = {"MEMORYHUB_PUBLIC_URL": "https://memory.example.com", "MEMORYHUB_METRICS_TOKEN": "scrape"}
    with Node(tmp_path, **env).web() as node, node.client("scrape") as client:

        def get(path, host, scheme="http"):
            return client.get(path, headers={"Host": host, "X-Forwarded-Proto": scheme})

        assert [get(path, "10.0.0.7:8000").status_code for path in ("/healthz", "/metrics")] == [200, 200]
        assert get("/login", "10.0.0.7:8000", "https").status_code == 400
        assert get("/login", "memory.example.com").headers["Location"] == "https://memory.example.com/login"
        page = get("/login", "memory.example.com", "https")
        assert page.status_code == 200
        assert "Secure" in page.headers["Set-Cookie"]
