from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from core.accounts.models import Tombstone
from core.jobs import housekeeping, registry, worker
from core.jobs.models import ClaimLost, Job
from core.jobs.queue import enqueue
from core.providers.errors import ProviderDown
from memoryhub.logs import RedactingFormatter
from tests.cast import run_jobs
from tests.database import connect
from tests.scan import tables_holding


@pytest.fixture
def handle(db, monkeypatch):
    def declare(run, kind="test", slow=False):
        monkeypatch.setitem(registry.kinds, kind, registry.Kind(run, slow, timedelta(minutes=1)))

    return declare


def end_leases():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_job_is_part_of_the_transaction_and_unique_while_unfinished(handle):
    runs = []
    handle(runs.append)
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        enqueue("test", "a", None)
        raise ZeroDivisionError
    assert not Job.objects.exists()
    assert enqueue("test", "a", None) == enqueue("test", "a", None) != enqueue("test", "b", None)
    run_jobs()
    assert len(runs) == 2


def test_a_job_that_is_asked_for_mid_run_runs_again(handle):
    runs = []

    def run(job):
        runs.append(job.pk)
        if len(runs) == 1:
            enqueue("test", "a", None)

    handle(run)
    pk = enqueue("test", "a", None)
    run_jobs()
    assert runs == [pk, pk]


def test_a_failing_job_backs_off_ends_visibly_and_can_be_retried(handle, alice, bob):
    secret = "my " + "locker"
    handle(lambda job: int(secret))
    pk = enqueue("test", "a", alice.person.pk)
    assert worker.run_next() and not worker.run_next()
    run_jobs()
    job = alice.get(f"jobs/{pk}")
    assert (job["state"], job["attempts"]) == ("failed", worker.MAX_ATTEMPTS)
    assert "ValueError" in job["error"] and tables_holding(secret) == []
    assert alice.get("status") == {"pending_jobs": 0, "failed_jobs": 1}

    handle(lambda job: None)
    bob.post(f"jobs/{pk}/retry", expect=404)
    alice.post(f"jobs/{pk}/retry")
    run_jobs()
    assert alice.get("status") == {"pending_jobs": 0, "failed_jobs": 0}


def test_the_log_says_where_a_job_failed_and_not_what_it_held():
    secret = "my " + "locker"
    with pytest.raises(ValueError) as raised:
        int(secret)
    logged = RedactingFormatter().formatException((raised.type, raised.value, raised.tb))
    assert "ValueError" in logged and "test_jobs.py" in logged and secret not in logged


def test_a_job_waits_for_its_provider_without_spending_attempts(handle):
    failures = [ProviderDown("The model is away.")] * 10

    def run(job):
        if failures:
            raise failures.pop()

    handle(run)
    enqueue("test", "a", None)
    run_jobs(10)
    assert Job.objects.values_list("state", "attempts", "error").get() == ("queued", 0, "The model is away.")
    run_jobs()
    assert Job.objects.values_list("state", "attempts", "error").get() == ("done", 1, "")


def test_a_dead_workers_job_is_reclaimed_and_crashes_count_as_attempts(handle):
    handle(lambda job: pytest.fail("A job that killed every worker must not run again."))
    enqueue("test", "a", None)
    for attempt in range(1, worker.MAX_ATTEMPTS + 1):
        assert worker.claim(slow=False).attempts == attempt
        assert worker.claim(slow=False) is None
        end_leases()
    run_jobs()
    assert Job.objects.get().state == "failed"


def test_a_worker_that_lost_its_claim_changes_nothing(handle):
    handle(lambda job: None)
    enqueue("test", "a", None)
    slow_worker = worker.claim(slow=False)
    end_leases()
    worker.claim(slow=False)
    with pytest.raises(ClaimLost), slow_worker.writing():
        Tombstone.objects.create(id=slow_worker.pk)
    worker.run(slow_worker)
    assert not Tombstone.objects.exists()
    assert Job.objects.get().state == "running"


def test_slow_jobs_never_take_the_last_worker(handle, postgres, settings):
    handle(lambda job: None, "model", slow=True)
    handle(lambda job: None, "live")
    enqueue("model", "a", None)
    enqueue("live", "a", None)
    with connect(postgres, settings.DATABASES["default"]["NAME"]) as other_workers:
        for seat in range(settings.Q_CLUSTER["workers"] - 1):
            other_workers.execute("SELECT pg_advisory_lock(hashtext(%s), %s::int)", [worker.cluster_name(), seat])
        run_jobs()
        assert dict(Job.objects.values_list("kind", "state")) == {"model": "queued", "live": "done"}
        other_workers.execute("SELECT pg_advisory_unlock_all()")
    run_jobs()
    assert not Job.objects.unfinished().exists()


def test_rows_move_across_to_a_model_of_another_size(alice, provider, settings):
    alice.remember("I keep bees.")
    alice.say("chat", "I play chess.")
    run_jobs()
    provider.dimensions = 768
    settings.EMBEDDING_BASE_URL, settings.EMBEDDING_MODEL = provider.url, "larger"
    assert alice.search("bees") == ["I keep bees."]
    housekeeping.start("worker")
    alice.remember("I grow figs.")
    run_jobs()
    assert {"I keep bees.", "I play chess.", "I grow figs."} <= set(provider.embedded)
    assert [job["result"]["done"] for job in alice.get("jobs?kind=reembed")["results"]] == [2]
    assert alice.search("bees")[0] == "I keep bees."


def test_with_the_embedder_down_nothing_is_lost_and_search_says_so(alice, provider, settings):
    settings.EMBEDDING_BASE_URL, settings.EMBEDDING_MODEL = provider.url, "remote"
    provider.embedding_failures = [429] * 100
    alice.remember("I keep bees.")
    reply = alice.tool("memory_search", query="bees")
    assert reply["degraded"] and len(reply["facts"]) == 1
    provider.embedding_failures = [429, 429]
    run_jobs(2)
    assert alice.get("status") == {"pending_jobs": 1, "failed_jobs": 0}
    run_jobs()
    assert alice.get("status") == {"pending_jobs": 0, "failed_jobs": 0}
    assert "I keep bees." in provider.embedded
