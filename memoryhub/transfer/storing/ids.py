"""Which row here a record from a file is, or was."""

from collections.abc import Collection, Iterable, Mapping
from uuid import UUID, uuid5

from core.accounts.actor import Actor
from core.accounts.models import Tombstone
from facts.models import Fact
from memoryhub.transfer.models import Origin
from sessions_app.models import Message, Session

IMPORTED = UUID("6c1e0b52-7f3a-4d88-b5c4-2a9d81e7f630")


def derived(actor: Actor, name: UUID | str) -> UUID:
    return uuid5(IMPORTED, f"{actor.person.pk}/{name}")


def for_new_rows(actor: Actor, exported: Collection[UUID]) -> dict[UUID, UUID]:
    """A row keeps its exported id if it can, so that stored tool results and tombstones still point to it.

    Only a random id can be kept: any other might be one that somebody else's next message will need.
    """
    free = {pk for pk in exported if pk.version == 4}
    if free:
        first, *rest = (
            model.objects.filter(pk__in=free).values_list("pk") for model in (Fact, Message, Session, Tombstone)
        )
        free -= {pk for (pk,) in first.union(*rest, all=True)}
    return {pk: pk if pk in free else derived(actor, pk) for pk in exported}


def targets(actor: Actor, names: Iterable[str]) -> dict[str, UUID]:
    by_id = {derived(actor, name): name for name in names}
    return {by_id[pk]: target for pk, target in Origin.objects.filter(pk__in=by_id).values_list("pk", "target")}


def note(actor: Actor, found: Mapping[str, UUID]) -> None:
    """The first target of a name stays."""
    origins = [Origin(derived(actor, name), target) for name, target in found.items()]
    Origin.objects.bulk_create(origins, ignore_conflicts=True)
