"""Gives rows their vectors: new rows at once, and old ones in the background after a change of model or terms."""

from typing import Any

from django.apps import apps
from django.conf import settings
from django.dispatch import receiver

from core.jobs.housekeeping import worker_started
from core.jobs.models import Job
from core.jobs.queue import enqueue
from core.jobs.registry import handler
from core.search.indexing import mark_resized, refresh, stale
from core.search.models import IN_BULK, Indexed

SLICE_ROWS = 256
SLICE_SECONDS = 5.0  # so that long texts on a busy machine do not outlast the lease


def indexed_models() -> list[type[Indexed]]:
    return [model for model in apps.get_models() if issubclass(model, Indexed)]


@handler("index", slow=False, lease_seconds=45)
@handler("reembed", slow=True, lease_seconds=120)
def index(job: Job) -> bool:
    for model in indexed_models():
        rows = model._base_manager.filter(owner=job.owner_id)
        rows = rows if job.slow else rows.filter(vector_model__gt=IN_BULK)
        if stale(rows).exists():
            job.count(done=refresh(rows, SLICE_ROWS, SLICE_SECONDS))
            return True
    return False


@handler("find_stale", slow=True, lease_seconds=300)
def find_stale(job: Job) -> None:
    for model in indexed_models():
        for owner_id in stale(model._base_manager.all()).order_by().values_list("owner", flat=True).distinct():
            enqueue("reembed", owner_id, owner_id)


@handler("find_resized", slow=True, lease_seconds=300)
def find_resized(job: Job) -> None:
    if sum(mark_resized(model._base_manager.all()) for model in indexed_models()):
        enqueue("find_stale", "", None)


@receiver(worker_started)
def look_for_stale_rows(**kwargs: Any) -> None:
    enqueue("find_stale", "", None)
    if settings.EMBEDDING_BASE_URL:
        enqueue("find_resized", "", None)
