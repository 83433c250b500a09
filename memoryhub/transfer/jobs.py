"""Importing an upload, a slice at a time."""

import io
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict

from django.utils import timezone

from core.accounts.actor import Actor
from core.errors import Problem
from core.jobs.models import ClaimLost, Job
from core.jobs.registry import handler
from core.jobs.worker import MAX_ATTEMPTS
from core.locks import lock_person
from memoryhub.transfer import importing, learning, uploads
from memoryhub.transfer.models import Upload
from memoryhub.transfer.readers import files
from memoryhub.transfer.readers.items import Options, Unfit
from memoryhub.transfer.report import Report

SLICE_SECONDS = 5.0
MAX_SLICE_SECONDS = 400.0

handler("learn", slow=True)(learning.feed)


@handler(uploads.KIND, slow=True, lease_seconds=90)
def import_upload(job: Job) -> bool:
    upload = Upload.objects.select_related("owner").filter(pk=job.subject).first()
    if not upload:
        if not job.result.get("ended"):
            job.result["refused"] = "The file is no longer kept. Upload it again: what is here already is skipped."
        return False
    report = Report.of(job.result)
    try:
        with timezone.override(upload.owner.zone):
            if one_slice(job, upload, report):
                job.result |= asdict(report)
                return True
    except (Unfit, Problem) as reason:
        report.refused = str(reason)
    except ClaimLost:
        raise
    except Exception:
        if job.attempts >= MAX_ATTEMPTS:
            upload.delete()
        raise
    with job.writing():
        lock_person(upload.owner_id)
        job.result |= asdict(report) | {"ended": True}
        upload.delete()
        importing.log(Actor(upload.owner), upload.owner, report)
    return False


def one_slice(job: Job, upload: Upload, report: Report) -> bool:
    """Returns whether there is more."""

    @contextmanager
    def writing() -> Iterator[None]:
        with job.writing():
            yield
            job.result |= asdict(report)

    def opener() -> io.BufferedReader:
        return io.BufferedReader(uploads.Stored(upload, job.checkpoint))

    options = Options(upload.owner.name, upload.project, upload.mem0_user, local=False)
    started, end = time.monotonic(), None
    with ExitStack() as stack:
        found = files.unpacked(files.File(upload.name, upload.size, upload.modified_at, opener), stack)
        for _ in importing.steps(upload.owner, found, options, report, writing):
            now = time.monotonic()
            # A slice first reads past what is done. It then works ten times as long, or a large file would crawl.
            end = end or now + min(max(SLICE_SECONDS, 10 * (now - started)), MAX_SLICE_SECONDS)
            if now >= end:
                return True
    return False
