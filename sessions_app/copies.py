"""When a fact or a message is forgotten or erased, its copies go too. `memoryhub/erasure.py` lists where they are."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from core.accounts import tombstones
from sessions_app import signals


@dataclass(frozen=True)
class Removed:
    owner_id: int
    ids: list[UUID]  # of facts, messages or sessions. A copy that holds one goes, whoever has it.
    spellings: list[str]  # of their text, longest first. Only the owner's copies are looked for by text.

    def is_quoted_in(self, text: str) -> bool:
        return any(spelling in text for spelling in self.spellings)


def remove_copies(owner_id: int, ids: Collection[UUID], texts: Collection[str] = ()) -> None:
    tombstones.add_tombstones(ids)
    spellings = {spelling for text in texts if text.strip() for spelling in spelt(text)}
    signals.text_removed.send(None, removed=Removed(owner_id, list(ids), sorted(spellings, key=len, reverse=True)))


def spelt(text: str) -> set[str]:
    """The ways a text stands in a tool's JSON. A very short one is found by id alone: "ok" is in "token"."""
    once = {json.dumps(text, ensure_ascii=ascii)[1:-1] for ascii in (True, False)}
    spellings = {text} | once | {json.dumps(spelling, ensure_ascii=False)[1:-1] for spelling in once}
    return spellings if len(text.encode()) >= 12 else set()
