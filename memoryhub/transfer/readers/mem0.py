"""mem0's memories, as `get_all` returns them."""

import unicodedata
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from core.text.cleaning import clean
from facts.models import Kind
from memoryhub.transfer.readers.fields import Fields
from memoryhub.transfer.readers.items import ImportedMemory, Item, Options, Remark, Unfit

KINDS = {"personal_details": Kind.IDENTITY, "user_preferences": Kind.PREFERENCE, "preferences": Kind.PREFERENCE}


def user_of(record: Any) -> str:
    user = record.get("user_id") if isinstance(record, dict) else None
    return unicodedata.normalize("NFC", clean(str(user))) if type(user) in (str, int) else ""


def chosen_user(records: Iterable[Any], options: Options) -> str:
    """One file may hold the memories of all of a service's users, and they must not become one person's."""
    users = set(map(user_of, records)) - {""}
    if options.mem0_user and options.mem0_user not in users:
        raise Unfit("It holds no memory of the mem0 user that you named.")
    if options.mem0_user or len(users) < 2:
        return options.mem0_user or "".join(users)
    if options.person in users:
        return options.person
    how = "with --mem0-user" if options.local else "under More options"
    raise Unfit(f"It holds the memories of {len(users):,} mem0 users. Name the `user_id` to import {how}.")


def read(place: str, record: Fields, file_time: datetime, user: str, options: Options) -> Iterator[Item]:
    if user_of(record.data) not in ("", user):
        yield Remark(place, "A memory of another mem0 user was left out.")
        return
    content, tags, created = record.text("memory"), record.names("categories"), record.time("created_at")
    stated = record.time("updated_at") or created or file_time
    # In memories about several things the category says little about the kind.
    kinds = {KINDS.get(tag, Kind.FACT) for tag in tags}
    details = {
        "kind": kinds.pop() if len(kinds) == 1 else Kind.FACT,
        "tags": [tag[:100] for tag in tags[:50] if tag],
        "project": options.project,
        "stated_at": stated,
        "valid_from": created or stated,
        "valid_until": record.time("expiration_date"),
    }
    # Ids such as "1" recur from one store to the next, so the id alone would not do.
    own_id = record.foreign_id("id") if created else ""
    yield ImportedMemory(
        place, content, f"mem0/{user}/{own_id}/{created}" if own_id else content, bool(own_id), details, created
    )
