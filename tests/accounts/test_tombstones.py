from datetime import UTC, datetime
from uuid import UUID, uuid4

from django.utils.crypto import salted_hmac

from core.accounts import tombstones


def test_a_tombstone_keeps_its_latest_date(db):
    pk, early, late = uuid4(), datetime(2025, 1, 1, tzinfo=UTC), datetime(2026, 1, 1, tzinfo=UTC)
    for added, kept in ((None, None), (late, late), (early, late), (None, late)):
        tombstones.add_dated({pk: added})
        tombstones.add_tombstones([pk, pk])
        assert tombstones.dates([pk]) == {pk: kept}


def test_a_digest_is_made_with_the_secret_key_of_the_moment(settings):
    for settings.SECRET_KEY in ("one", "another"):
        expected = salted_hmac("tombstone", "('title', 7)", algorithm="sha256").digest()[:16]
        assert tombstones.digest("title", 7) == UUID(bytes=expected)
