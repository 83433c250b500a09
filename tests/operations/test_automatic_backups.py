"""The backup that is made before migrating holds erased text, so it lasts no longer than erasure may take."""

from datetime import timedelta

from django.utils import timezone

from core.jobs import housekeeping, worker
from facts.models import RESTORE_WINDOW
from memoryhub.ops import jobs
from memoryhub.ops.backups import automatic
from tests.server import Server


def made(folder, age, suffix=".zip"):
    """Its own time is now, as after the home was copied."""
    path = folder / f"before-migrating-{timezone.now() - age:%Y%m%d-%H%M%S}{suffix}"
    path.touch()
    return path


def test_workers_delete_it_after_seven_days_though_other_pruning_fails(db, tmp_path, monkeypatch):
    monkeypatch.setattr(automatic, "folder", lambda: tmp_path)
    monkeypatch.setattr(jobs, "call_command", lambda name: 1 / 0)
    made(tmp_path, RESTORE_WINDOW)
    made(tmp_path, RESTORE_WINDOW, ".zip.0a1b2c3d.draft")
    recent = made(tmp_path, RESTORE_WINDOW - timedelta(hours=1))
    housekeeping.tick()
    worker.run_next()
    assert list(tmp_path.iterdir()) == [recent]


def test_a_command_deletes_it_where_no_worker_runs(migrated_home):
    installation = Server(migrated_home())
    (installation.home / "backups").mkdir()
    old = made(installation.home / "backups", RESTORE_WINDOW)
    installation.run("person", "list")
    assert not old.exists()
