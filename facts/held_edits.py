"""An edit that waits as a draft follows what happens to its fact's details meanwhile."""

from typing import Any

from facts import versions
from facts.models import Fact, Kind, Status

FOLLOWED = ("kind", "tags", "subject", "project", "valid_from", "valid_until")


def details_of(fact: Fact) -> dict[str, Any]:
    return {name: getattr(fact, name) for name in FOLLOWED}


def pass_on(fact: Fact, was: dict[str, Any]) -> None:
    """Give a change of details to the fact's held edits, or approving one would undo it. What an edit set stays."""
    changed = {name: value for name, value in details_of(fact).items() if value != was[name]}
    if not changed or fact.status == Status.DRAFT:
        return
    waiting = versions.held_edits_of([fact, *versions.before([fact])]).current().filter(**fact.label.columns)
    for held in waiting.order_by("pk").select_for_update(no_key=True):
        added, removed = {*held.tags} - {*was["tags"]}, {*was["tags"]} - {*held.tags}
        vars(held).update({name: value for name, value in changed.items() if getattr(held, name) == was[name]})
        held.tags = sorted(({*fact.tags} | added) - removed)
        held.save(update_fields=FOLLOWED if has_valid_end(held) else ["tags", "subject", "project"])


def has_valid_end(fact: Fact) -> bool:
    return fact.valid_until > fact.valid_from if fact.valid_until else fact.kind != Kind.TEMPORARY
