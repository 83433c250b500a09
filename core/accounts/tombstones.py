import hmac
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.utils.crypto import salted_hmac

from core.accounts.models import Tombstone
from core.sql import binary_cursor

# Erasing a person adds several for each message, which the ORM would take many times as long over.
ADD = "INSERT INTO accounts_tombstone (id) SELECT unnest(%b::uuid[]) ORDER BY 1 ON CONFLICT DO NOTHING"
ADD_DATED = """
    INSERT INTO accounts_tombstone AS old (id, said_until)
    SELECT * FROM unnest(%b::uuid[], %b::timestamptz[]) ORDER BY 1
    ON CONFLICT (id) DO UPDATE SET said_until = greatest(old.said_until, excluded.said_until)
"""


def add_tombstones(ids: Iterable[UUID]) -> None:
    if ids := list(ids):
        with binary_cursor(connection) as cursor:
            cursor.execute(ADD, [ids])


def add_dated(said_until: Mapping[UUID, datetime | None]) -> None:
    if said_until:
        with binary_cursor(connection) as cursor:
            cursor.execute(ADD_DATED, [list(said_until), list(said_until.values())])


def remove_tombstones(ids: Collection[UUID]) -> None:
    among(ids).delete()


def tombstoned(ids: Collection[UUID]) -> set[UUID]:
    return set(among(ids).values_list("pk", flat=True))


def dates(ids: Collection[UUID]) -> dict[UUID, datetime | None]:
    return dict(among(ids).values_list("pk", "said_until"))


def among(ids: Collection[UUID]) -> QuerySet[Tombstone]:
    return Tombstone.objects.filter(pk__in=RawSQL("SELECT unnest(%s::uuid[])", [list(ids)]) if ids else [])


def digest(*parts: object) -> UUID:
    """A tombstone for what has no id, such as a text. It is keyed, so the database alone cannot confirm a guess."""
    mac = keyed(settings.SECRET_KEY).copy()
    mac.update(ascii(parts).encode())
    return UUID(bytes=mac.digest()[:16])


@lru_cache(maxsize=1)
def keyed(secret: str) -> hmac.HMAC:
    """Deriving the key takes longer than a digest does."""
    return salted_hmac("tombstone", "", secret, algorithm="sha256")
