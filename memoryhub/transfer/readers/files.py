"""From a path or an upload to the files in it, within the limits on size."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

import zstandard
from django.utils import timezone

from core import limits
from memoryhub.transfer.readers.items import Unfit

TOO_LARGE = "An imported file may be 2 GB at most. Split it."
# Conversations shrink to a tenth or so. A small file may do better without doing harm.
MAX_EXPANSION, HARMLESS_BYTES = 200, 32 * 1024**2
MAX_ZIP_DIRECTORY_BYTES = 16 * 1024**2
MEMORY_FILES = ("memory.md", "user.md")
DATA_FILES = (".json", ".jsonl", ".jsonl.zst", ".ndjson", ".zip")
SKIPPED_FOLDERS = {".git", "node_modules", "subagents"}
UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, zstandard.ZstdError)

Opener = Callable[[], IO[bytes]]


@dataclass
class File:
    name: str
    size: int
    modified_at: datetime
    opener: Opener
    path: Path | None = None  # if it is on this machine's disk
    position: int = 0  # how far it has been read

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.size > limits.IMPORT_BYTES:
            raise Unfit(TOO_LARGE)
        with self.opener() as stored:
            plain: Any = stored
            if self.name.lower().endswith(".zst"):
                plain = zstandard.ZstdDecompressor().stream_reader(stored, read_across_frames=True)
            yield io.BufferedReader(Metered(self, stored, plain), 256 * 1024)


class Metered(io.RawIOBase):
    """Notes the progress, and stops a file that turns out larger than it may be."""

    def __init__(self, file: File, stored: IO[bytes], plain: IO[bytes]) -> None:
        self.file, self.stored, self.plain, self.bytes_read = file, stored, plain, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.plain.read(len(buffer))
        self.bytes_read += len(data)
        self.file.position = self.stored.tell()
        check_expansion(self.file.position, self.bytes_read)
        buffer[: len(data)] = data
        return len(data)


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > limits.IMPORT_BYTES:
        raise Unfit("It expands to more than 2 GB, the limit for an import. Unpack it and import it in parts.")
    if unpacked > max(HARMLESS_BYTES, MAX_EXPANSION * packed):
        raise Unfit(f"It expands to more than {MAX_EXPANSION} times its size. If you trust it, unpack it first.")


def is_wanted(name: str) -> bool:
    """Of a folder or a zip, which also hold pictures, settings and other Markdown."""
    base = PurePath(name).name.lower()
    skipped = base.startswith("._") or not SKIPPED_FOLDERS.isdisjoint(PurePath(name).parts)
    return not skipped and (base in MEMORY_FILES or base.endswith(DATA_FILES))


def at_path(path: Path, stack: ExitStack) -> list[File]:
    if not path.is_dir():
        return unpacked(on_disk(path, path.name), stack)
    files = []
    for folder, folders, names in os.walk(path, onerror=cannot_list):
        folders[:] = sorted(set(folders) - SKIPPED_FOLDERS)
        for found in (Path(folder, name) for name in sorted(names) if is_wanted(name)):
            if found.is_file():
                files += unpacked_or_unfit(on_disk(found, str(found.relative_to(path))), stack)
    return files


def cannot_list(error: OSError) -> None:
    raise Unfit(f"The folder {error.filename} cannot be read: {error.strerror}.")


def on_disk(path: Path, name: str) -> File:
    if not path.is_file():
        raise Unfit("It is not a regular file." if path.exists() else "There is no such file or folder.")
    status = path.stat()
    return File(name, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC), lambda: path.open("rb"), path)


def unpacked_or_unfit(file: File, stack: ExitStack) -> list[File]:
    """Within a folder, a bad zip is skipped like any other bad file."""
    try:
        return unpacked(file, stack) if file.name.lower().endswith(".zip") else [file]
    except (Unfit, OSError) as error:
        return [File(file.name, 0, file.modified_at, partial(refuse, str(error)))]


def refuse(reason: str) -> IO[bytes]:
    raise Unfit(reason)


def unpacked(file: File, stack: ExitStack) -> list[File]:
    """The wanted files in a zip, or else the file itself. Nothing is ever written to disk."""
    with file.open() as stream:
        if not file.name.lower().endswith(".zip") and (file.name.endswith(".zst") or stream.read(4) != b"PK\x03\x04"):
            return [file]
    try:
        archive = stack.enter_context(zipfile.ZipFile(ShortReads(stack.enter_context(file.opener()))))
    except (*UNREADABLE, ValueError, NotImplementedError):
        raise Unfit("It is not a whole zip file. Download it again.") from None
    members = [member for member in archive.infolist() if is_wanted(member.filename) and not member.is_dir()]
    check_expansion(min(file.size, sum(one.compress_size for one in members)), sum(one.file_size for one in members))
    return [
        File(f"{file.name}/{one.filename}", one.file_size, time_of(one, file), partial(open_member, archive, one))
        for one in sorted(members, key=lambda member: member.filename)
    ]


class ShortReads:
    """zipfile reads an archive's directory in one piece, however long that claims to be."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int = -1) -> bytes:
        if size > MAX_ZIP_DIRECTORY_BYTES:
            raise Unfit("The zip holds too many files. Unpack it first.")
        return self.stream.read(size)


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.filename.lower().endswith((".zip", ".zst")):  # the limits on expansion would multiply
        raise Unfit("It is packed inside another archive. Unpack the outer one first.")
    # zipfile puts no bound on what one read of the other methods expands to.
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unfit("It is encrypted, or packed by an unusual method. Unpack the zip first.")
    try:
        return archive.open(member)
    except (ValueError, NotImplementedError, OverflowError):
        raise Unfit("The zip is damaged here.") from None


def time_of(member: zipfile.ZipInfo, archive: File) -> datetime:
    try:
        at = datetime(*member.date_time, tzinfo=timezone.get_current_timezone())
    except ValueError:
        return archive.modified_at
    return at if at.year > 1980 else archive.modified_at  # 1980 stands for no time
