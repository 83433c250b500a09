"""Keeping the titles, notes and summaries that forgetting takes, so that restoring can put them back."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, QuerySet

from sessions_app.copies import Removed
from sessions_app.models import Withheld


def withhold(
    forgetting_id: UUID | None, model: type[Model], session_id: UUID, owner_id: int, key: str, fields: dict[str, Any]
) -> None:
    """Call it before the row is changed."""
    if forgetting_id:
        place = {"model": model._meta.model_name, "session_id": session_id, "key": key}
        Withheld.objects.create(forgetting_id=forgetting_id, owner_id=owner_id, fields=fields, **place)


def withhold_too(forgetting_id: UUID | None, rows: Collection[Withheld]) -> None:
    """These are withheld already, and this forgetting concerns them too."""
    for row in rows:
        if not forgetting_id:
            row.delete()
        elif not same_as(row).filter(forgetting_id=forgetting_id).exists():
            row.pk, row.forgetting_id = None, forgetting_id
            row.save(force_insert=True)


def scrub(removed: Removed) -> None:
    rows = Withheld.objects.filter(owner=removed.owner_id) if removed.texts else Withheld.objects.none()
    revealing = [row for row in rows if removed.is_revealed_by(text_in(row.fields), row.session_id)]
    withhold_too(removed.forgetting_id, revealing)


def text_in(value: Any) -> str:
    """The text of a JSON value, keys and all, as it would be read."""
    if isinstance(value, dict):
        return "\n".join(f"{key} {text_in(item)}" for key, item in value.items())
    return "\n".join(map(text_in, value)) if isinstance(value, list) else str(value)


def same_as(row: Withheld) -> QuerySet[Withheld]:
    return Withheld.objects.filter(model=row.model, session=row.session_id, key=row.key, fields=row.fields)


def released(model: type[Model], forgetting_id: UUID) -> list[Withheld]:
    """Let go of this forgetting's rows, and return those that no other still withholds."""
    rows = Withheld.objects.filter(model=model._meta.model_name, forgetting_id=forgetting_id)
    mine = list(rows.order_by("pk"))
    rows.delete()
    return [row for row in mine if not same_as(row).exists()]


def make_final(forgetting_ids: Collection[UUID]) -> None:
    same = {name: OuterRef(name) for name in ("model", "session", "key", "fields")}
    Withheld.objects.filter(Exists(Withheld.objects.filter(forgetting_id__in=forgetting_ids, **same))).delete()
