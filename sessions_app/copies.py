"""When a fact or a message is forgotten or erased, its copies go too. `memoryhub/erasure.py` lists where they are."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from core.accounts import tombstones
from sessions_app import signals

MIN_TEXT_BYTES = 12  # a shorter text is found by id alone: "ok" is in "token"
MIN_DISTINCTIVE_BYTES = 60  # outside its session, a shorter message may be there by chance, as "run the tests" is


@dataclass(frozen=True)
class Removed:
    owner_id: int
    ids: list[UUID]  # of facts, messages or sessions. A copy that holds one goes, whoever has it.
    # Only the owner's copies are looked for by text. A message's text comes with its session, and a fact's with None.
    texts: Sequence[tuple[str, UUID | None]] = ()
    forgetting_id: UUID | None = None  # what can restore the copies. Without it they go for good.
    # Whether a text of that session gives a fact away in other words.
    paraphrases: Callable[[str, UUID], bool] = lambda text, session_id: False

    @cached_property
    def spellings(self) -> dict[UUID | None, set[str]]:
        found: dict[UUID | None, set[str]] = {}
        for text, session_id in self.texts:
            if (size := len(text.strip().encode())) >= MIN_TEXT_BYTES:
                found.setdefault(session_id if size < MIN_DISTINCTIVE_BYTES else None, set()).update(spelt(text))
        return found

    def said_in(self, session_id: UUID) -> list[str]:
        return [text for text, place in self.texts if place == session_id]

    def quoted_in(self, text: str, session_id: UUID) -> list[str]:
        """The spellings that this text holds, longest first."""
        spellings = (one for place in (None, session_id) for one in self.spellings.get(place, ()))
        return sorted({spelling for spelling in spellings if spelling in text}, key=len, reverse=True)

    def is_revealed_by(self, text: str, session_id: UUID) -> bool:
        return bool(self.quoted_in(text, session_id)) or self.paraphrases(text, session_id)


def remove_copies(removed: Removed) -> None:
    tombstones.add_tombstones(removed.ids)
    signals.text_removed.send(None, removed=removed)


def spelt(text: str) -> set[str]:
    """The ways a text stands in a tool's JSON."""
    once = {json.dumps(text, ensure_ascii=ascii)[1:-1] for ascii in (True, False)}
    return {text} | once | {json.dumps(spelling, ensure_ascii=False)[1:-1] for spelling in once}
