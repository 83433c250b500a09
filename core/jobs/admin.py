from django.contrib import admin

from core.accounts.actor import Actor
from core.accounts.admin.actions import action, counted
from core.accounts.admin.base import ReadOnlyModelAdmin
from core.jobs import queue
from core.jobs.models import Job, State


@action("Retry")
def retry(actor: Actor, rows: list[Job]) -> str:
    for job in rows:
        queue.retry(actor, job.pk)
    return f"Queued {counted(rows, 'job')} again."


@admin.register(Job)
class JobAdmin(ReadOnlyModelAdmin):
    introduction = "Everyone's background work."
    actions = [retry]
    list_display = ["kind", "owner", "state", "error", "created_at"]
    list_filter = ["state", "kind"]
    list_select_related = ["owner"]
    search_fields = ["owner__username", "=subject", "=id"]
    search_help_text = "An owner's name, or the id of a job or of what it works on."
    ordering = ["-created_at"]
    fields = ["id", "kind", "subject", "owner", "state", "attempts", "error", "counts", "created_at", "finished_at"]

    def counts(self, job: Job) -> str:
        """The rest of a result is its owner's business: the name of an imported file, say."""
        sizes = {name: len(value) if isinstance(value, list) else value for name, value in job.result.items()}
        return ", ".join(f"{name}: {size}" for name, size in sorted(sizes.items()) if isinstance(size, int))

    def offers(self, action: str, row: Job) -> bool:
        return row.state == State.FAILED

    def title_of(self, row: Job) -> str:
        return f"{row.kind} job"
