"""The portal's page for import and export."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import wraps
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse

from core.accounts.actor import Actor
from core.errors import Invalid, Problem
from core.jobs.models import UNFINISHED, Job
from core.providers import chat
from core.text.secrets import redact
from memoryhub.portal.decorators import action, page
from memoryhub.portal.forms import Form
from memoryhub.transfer import export, learning, uploads, views
from memoryhub.transfer.models import Backlog, Upload
from memoryhub.transfer.report import Report

RECENT = 10


class OptionsForm(Form):
    project = forms.CharField(
        required=False,
        max_length=500,
        help_text="Keeps a memory file, mem0's memories or Claude Code transcripts to one project. "
        "For a git repository, give its remote, as in github.com/acme/shop.",
    )
    mem0_user = forms.CharField(
        label="mem0 user", required=False, max_length=200, help_text="Whose memories, if the file has several users’."
    )

    def clean_project(self) -> str:
        return redact(self.cleaned_data["project"])[0][:500]


class FileForm(OptionsForm):
    """Without scripts, a file comes in one request and so within the limit on its body."""

    file = forms.FileField()


class BeginForm(OptionsForm):
    name = forms.CharField(max_length=255)
    size = forms.IntegerField()
    modified_at = forms.DateTimeField(required=False)


@dataclass
class Row:
    upload_id: str
    name: str
    at: datetime
    state: str
    report: Report
    error: str = ""

    @property
    def under_way(self) -> bool:
        return self.state in ("uploading", *UNFINISHED)


def rows(actor: Actor) -> list[Row]:
    arriving = (
        Row(
            str(upload.pk), upload.name, upload.touched_at, "uploading", Report(done=upload.received, total=upload.size)
        )
        for upload in Upload.objects.visible_to(actor)
        if upload.received < upload.size
    )
    jobs = Job.objects.visible_to(actor).filter(kind=uploads.KIND).order_by("-created_at")
    return [*arriving, *map(row_of, [*jobs.unfinished(), *jobs.exclude(state__in=UNFINISHED)[:RECENT]])]


def row_of(job: Job) -> Row:
    report = Report.of(job.result)
    state = "cancelled" if report.cancelled else "failed" if report.refused else job.state
    # Between two slices it is queued, which is no news to the person who waits.
    state = "running" if state == "queued" and report.done else state
    return Row(job.subject, job.result.get("name", ""), job.created_at, state, report, report.refused or job.error)


@page
def transfer(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = FileForm.posted(request, files=request.FILES if request.method == "POST" else None)
    if form.is_valid():
        with form.refusals():
            take_whole(actor, **form.cleaned_data)
            return redirect("transfer")
    imports = rows(actor)
    # The estimate reads all waiting messages, so it is not made anew for each step of an import.
    offered = chat.configured() and not any(row.under_way for row in imports)
    return form.render_page(
        request,
        "transfer/page.html",
        imports=imports,
        estimate=learning.estimate(actor) if offered else None,
        learning=Backlog.objects.visible_to(actor).filter(requested=True).values("session").distinct().count(),
    )


@transaction.atomic
def take_whole(actor: Actor, file: Any, **options: str) -> None:
    upload = uploads.begin(actor, file.name, file.size, None, **options)
    for number, data in enumerate(iter(lambda: file.read(uploads.CHUNK_BYTES), b"")):
        uploads.add(actor, upload.pk, number, data)


def for_script(view: Callable[..., dict[str, Any]]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def answering(request: HttpRequest, actor: Actor, **arguments: Any) -> HttpResponse:
        try:
            return JsonResponse(view(request, actor, **arguments))
        except Problem as problem:
            return JsonResponse({"detail": problem.detail}, status=problem.status)

    return action(answering)


@for_script
def begin(request: HttpRequest, actor: Actor) -> dict[str, Any]:
    form = BeginForm(request.POST)
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise Invalid(f"{name}: {errors[0]}")
    upload = uploads.begin(actor, **form.cleaned_data)
    return {"url": f"{reverse('transfer-begin')}/{upload.pk}", "chunk_bytes": uploads.CHUNK_BYTES}


@for_script
def chunk(request: HttpRequest, actor: Actor, id: UUID, number: int) -> dict[str, Any]:
    uploads.add(actor, id, number, request.body)
    return {}


@action
def cancel(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    uploads.cancel(actor, id)
    return redirect("transfer")


@action
def learn(request: HttpRequest, actor: Actor, through: int) -> HttpResponse:
    learning.request(actor, through)
    messages.success(request, "The model has begun. New facts appear under Memories.")
    return redirect("transfer")


@action
def stop_learning(request: HttpRequest, actor: Actor) -> HttpResponse:
    learning.stop(actor)
    return redirect("transfer")


@page
def download(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if (style := request.GET.get("style", "jsonl")) not in export.STYLES:
        raise Invalid("Choose JSON Lines or Markdown.")
    return views.download(actor, style)
