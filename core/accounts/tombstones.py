from collections.abc import Collection, Iterable
from uuid import UUID

from django.utils.crypto import salted_hmac

from core.accounts.models import Tombstone


def add_tombstones(ids: Iterable[UUID]) -> None:
    Tombstone.objects.bulk_create([Tombstone(pk) for pk in ids], ignore_conflicts=True, batch_size=5000)


def remove_tombstones(ids: Collection[UUID]) -> None:
    Tombstone.objects.filter(pk__in=ids).delete()


def tombstoned(ids: Collection[UUID]) -> set[UUID]:
    return set(Tombstone.objects.filter(pk__in=ids).values_list("pk", flat=True))


def digest(*parts: object) -> UUID:
    """A tombstone for what has no id, such as a text. It is keyed, so the database alone cannot confirm a guess."""
    return UUID(bytes=salted_hmac("tombstone", repr(parts), algorithm="sha256").digest()[:16])
