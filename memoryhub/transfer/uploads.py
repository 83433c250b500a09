"""A file that the browser sends in chunks, each well within the limit on a request's body."""

import io
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from core import limits
from core.accounts.actor import Actor
from core.errors import Conflict, Invalid, NotFound, TooLarge
from core.jobs.housekeeping import every_minute
from core.jobs.models import ClaimLost, Job, State
from core.jobs.queue import enqueue
from core.locks import lock_person
from memoryhub.transfer import importing
from memoryhub.transfer.models import Chunk, Upload
from memoryhub.transfer.readers import files
from memoryhub.transfer.report import Report

KIND = "import"
CHUNK_BYTES = 4 * 1024**2
MAX_AT_ONCE = 5
ABANDONED = timedelta(minutes=30)


@transaction.atomic
def begin(
    actor: Actor, name: str, size: int, modified_at: datetime | None = None, project: str = "", mem0_user: str = ""
) -> Upload:
    actor.require_privacy()
    if size > limits.IMPORT_BYTES:
        raise TooLarge(files.TOO_LARGE, "file")
    if size < 1:
        raise Invalid("The file is empty.", "file")
    lock_person(actor.person.pk)
    if Upload.objects.visible_to(actor).count() >= MAX_AT_ONCE:
        raise Conflict(f"You have {MAX_AT_ONCE} imports under way. Wait for one to end, or cancel one.", "file")
    return Upload.objects.create(
        owner=actor.person,
        name=name,
        size=size,
        modified_at=min(modified_at or timezone.now(), timezone.now()),
        project=project,
        mem0_user=mem0_user,
    )


@transaction.atomic
def add(actor: Actor, upload_id: UUID, number: int, data: bytes) -> None:
    """Chunks come in order, and one may be sent again. The last starts the job."""
    upload = Upload.objects.visible_to(actor).select_for_update().filter(pk=upload_id).first()
    if not upload:
        raise NotFound("This upload has ended or was cancelled.", "file")
    start = number * CHUNK_BYTES
    if start < upload.received:
        return
    if start != upload.received or len(data) != min(CHUNK_BYTES, upload.size - start) or not data:
        raise Invalid("A part of the file is missing, or the file has changed. Upload it again.", "file")
    Chunk.objects.create(upload=upload, number=number, data=data)
    Upload.objects.filter(pk=upload.pk).update(received=F("received") + len(data), touched_at=timezone.now())
    if start + len(data) == upload.size:
        job_id = enqueue(KIND, upload.pk, upload.owner_id)
        Job.objects.filter(pk=job_id).update(result={"name": upload.name, "done": 0, "total": upload.size})


@transaction.atomic
def cancel(actor: Actor, upload_id: UUID) -> None:
    """What was imported so far stays. The batch in hand is rolled back, as its worker no longer holds the job."""
    lock_person(actor.person.pk)
    Upload.objects.visible_to(actor).filter(pk=upload_id).select_for_update().first()  # waits for a last chunk
    Upload.objects.visible_to(actor).filter(pk=upload_id).delete()
    jobs = Job.objects.visible_to(actor).unfinished().filter(kind=KIND, subject=str(upload_id))
    for job in jobs.select_for_update():
        job.state, job.claim, job.finished_at, job.error = State.DONE, None, timezone.now(), ""
        job.result["cancelled"] = True
        job.save()
        importing.log(actor, actor.person, Report.of(job.result))


class Stored(io.RawIOBase):
    """An upload as a seekable file, with one chunk in memory. `alive` is called for each that is fetched."""

    def __init__(self, upload: Upload, alive: Callable[[], None]) -> None:
        self.upload, self.alive = upload, alive
        self.position, self.number, self.data = 0, -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.position, self.upload.size)[whence]
        if position < 0:
            raise OSError("That is before the start of the file.")
        self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.upload.size:
            return 0
        number, start = divmod(self.position, CHUNK_BYTES)
        if number != self.number:
            self.alive()
            data = Chunk.objects.filter(upload=self.upload, number=number).values_list("data", flat=True).first()
            if data is None:
                raise ClaimLost
            self.number, self.data = number, bytes(data)
        piece = self.data[start : start + len(buffer)]
        buffer[: len(piece)] = piece
        self.position += len(piece)
        return len(piece)


def delete_owned(person_id: int) -> None:
    list(Upload.objects.filter(owner=person_id).select_for_update())  # waits for a chunk that is being stored
    Upload.objects.filter(owner=person_id).delete()


@every_minute
def sweep() -> None:
    """Delete uploads that were never finished, and those whose job has failed for good."""
    Upload.objects.filter(received__lt=F("size"), touched_at__lt=timezone.now() - ABANDONED).delete()
    whole = Upload.objects.filter(received=F("size")).annotate(subject=Cast("pk", TextField()))
    whole.exclude(subject__in=Job.objects.unfinished().filter(kind=KIND).values("subject")).delete()
