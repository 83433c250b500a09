"""A person's jobs: what each is doing, what it produced, and why one failed."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from core.accounts.actor import Actor
from core.jobs import queue
from core.jobs.models import UNFINISHED, Job, State
from memoryhub.portal.decorators import action, page
from memoryhub.portal.facts.cards import by_ids
from memoryhub.portal.pagination import paged

NAMES = {
    "index": "Index for search",
    "reembed": "Re-embed text, or index an import",
    "ingest": "Learn facts",
    "cite": "Find where facts were said",
    "compact": "Compact a session",
    "profile": "Condense your profile",
    "import": "Import a file",
    "learn": "Queue imported sessions for learning",
}
TABS = {"": ("All", list(State)), "unfinished": ("In progress", UNFINISHED), "failed": ("Failed", [State.FAILED])}
# For a key of a job's result: what is counted, and what became of it.
COUNTS = {
    "created": ("fact", "learnt"),
    "superseded": ("fact", "replaced"),
    "reinforced": ("fact", "reinforced"),
    "rejected": ("item", "rejected"),
    "facts": ("fact", "stored"),
    "sessions": ("session", "stored"),
    "messages": ("message", "stored"),
    "known": ("item", "already here"),
    "damaged": ("damaged record", "skipped"),
    "lines": ("line", "written"),
    "through_seq": ("message", "summarised"),
    "rescued": ("message", "queued for learning"),
    "tokens_saved": ("token", "saved"),
    "input_tokens": ("token", "sent to the model"),
}
FACTS_EACH = 5


@page
def jobs(request: HttpRequest, actor: Actor) -> HttpResponse:
    tab = request.GET["show"] if request.GET.get("show") in TABS else ""
    found = paged(request, Job.objects.visible_to(actor).filter(state__in=TABS[tab][1]).order_by("-created_at"))
    learnt = {job: listed(job.result.get("created"))[:FACTS_EACH] for job in found.rows}
    facts = by_ids(actor, [pk for ids in learnt.values() for pk in ids])
    rows = [
        {
            "job": job,
            "name": NAMES.get(job.kind, job.kind.replace("_", " ").capitalize()),
            "outcome": list(outcome(job)),
            "facts": [facts[pk] for pk in ids if pk in facts],
            "rejected": listed(job.result.get("rejected"))[:FACTS_EACH],
        }
        for job, ids in learnt.items()
    ]
    return render(request, "portal/jobs.html", {"page": found, "rows": rows, "tabs": TABS.items(), "tab": tab})


def listed(value: Any) -> list[str]:
    return value if isinstance(value, list) else []


def outcome(job: Job) -> Iterator[str]:
    counts = COUNTS | ({"done": ("item", "indexed")} if job.kind in ("index", "reembed") else {})
    for key, (noun, verb) in counts.items():
        value = job.result.get(key)
        count = len(value) if isinstance(value, list) else value
        if isinstance(count, int) and count > 0:
            yield f"{count:,} {noun}{pluralize(count)} {verb}"


@action
def retry(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    queue.retry(actor, id)
    messages.success(request, "Queued again. It goes on from where it stopped.")
    return redirect("jobs")
