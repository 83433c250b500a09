"""A backup is a zip file: a manifest, and each table's rows in PostgreSQL's COPY format.

It names its migrations in place of a schema. So it loads into any supported PostgreSQL, with or without pgvector,
and needs no client programs or superuser.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.db import connection, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from psycopg import sql

from core.errors import Conflict, Invalid
from memoryhub.client.files import replacing
from memoryhub.ops import history

MANIFEST = "memoryhub-backup.json"
FORMAT = 1
BLOCK = 1024**2

COLUMNS = """
    SELECT attname FROM pg_attribute
    WHERE attrelid = quote_ident(%s)::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    ORDER BY attnum
"""
LAST_ID = """
    SELECT pg_sequence_last_value(pg_get_serial_sequence(attrelid::regclass::text, 'id'))
    FROM pg_attribute WHERE attrelid = quote_ident(%s)::regclass AND attname = 'id'
"""


@dataclass
class Manifest:
    format: int
    taken_at: str
    migrations: list[history.Migration]
    columns: dict[str, list[str]]  # by table
    last_ids: dict[str, int]  # Labels hold circles' ids, so a deleted circle's must never be given out again.


def write(path: Path) -> None:
    """Copy the database as it is at one moment, while others go on writing. The caller holds the schema still."""
    try:
        if path.exists() and not is_backup(path):
            raise Conflict(f"{path} exists and is not a backup, so it was left alone. Choose another name.")
        with replacing(path, flush=True) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, json.dumps(asdict(copy_out(archive))))
            archive.comment = key_mark()  # 0.1.0 refuses a manifest with a field that it does not know.
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}.") from None


def key_mark() -> bytes:
    return salted_hmac("backup", "secret key", algorithm="sha256").hexdigest().encode()


def has_other_key(path: Path) -> bool:
    """Whether it was made under another secret key than this installation's."""
    with ZipFile(path) as archive:
        return archive.comment not in (b"", key_mark())


@transaction.atomic(durable=True)
def copy_out(archive: ZipFile) -> Manifest:
    with connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL datestyle = ISO")
        manifest = Manifest(FORMAT, timezone.now().isoformat(), history.applied(), {}, last_ids())
        for table in history.tables():
            cursor.execute(COLUMNS, [table])
            manifest.columns[table] = [name for (name,) in cursor.fetchall()]
            statement = copying(table, manifest, "TO STDOUT")
            with archive.open(table, "w", force_zip64=True) as member, cursor.copy(statement) as rows:
                member.writelines(rows)
    return manifest


def copy_in(archive: ZipFile, manifest: Manifest) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for table in manifest.columns:
            with archive.open(table) as member, cursor.copy(copying(table, manifest, "FROM STDIN")) as rows:
                while block := member.read(BLOCK):
                    rows.write(block)


def copying(table: str, manifest: Manifest, direction: str) -> sql.Composed:
    columns = sql.SQL(", ").join(map(sql.Identifier, manifest.columns[table]))
    return sql.SQL("COPY {} ({}) " + direction).format(sql.Identifier(table), columns)


def last_ids() -> dict[str, int]:
    found = {}
    with connection.cursor() as cursor:
        for table in history.tables():
            cursor.execute(LAST_ID, [table])
            if (row := cursor.fetchone()) and row[0]:
                found[table] = row[0]
    return found


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    try:
        with path.open("rb") as file, verified(file) as archive:
            yield archive, manifest_of(archive)
    except BadZipFile:
        raise Invalid(f"{path} is damaged, or was not made by `memoryhub backup`.") from None
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None


def verified(file: IO[bytes]) -> ZipFile:
    """Read to its end, so that a damaged file is refused before any table is locked."""
    with suppress(Exception):  # What zipfile and its decompressors raise shares no base class.
        if not (archive := ZipFile(file)).testzip():
            return archive
    raise BadZipFile


def manifest_of(archive: ZipFile) -> Manifest:
    try:
        fields = json.loads(archive.read(MANIFEST))
        migrations = [(app, name) for app, name in fields["migrations"]]
        if fields["format"] > FORMAT or history.unknown(migrations):
            raise Conflict("A later version of MemoryHub made this backup. Upgrade, then restore it.")
        manifest = Manifest(**fields | {"migrations": migrations})
    except (KeyError, TypeError, ValueError):
        raise BadZipFile from None
    if not set(manifest.columns) <= set(archive.namelist()):
        raise BadZipFile
    return manifest


def is_backup(path: Path) -> bool:
    """An empty file counts, as `mktemp` leaves one."""
    if not path.is_file():
        return False
    try:
        with ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (BadZipFile, NotImplementedError, ValueError):
        return not path.stat().st_size
