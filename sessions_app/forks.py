"""Finding forgotten turns in a fork: the same conversation, sent under another key.

Words alone are not enough, since the person may say them afresh. A copy also repeats the turn's time, its id or the
turns beside it.
"""

from collections import defaultdict
from datetime import datetime, timedelta
from itertools import chain
from uuid import UUID

from core.accounts import tombstones
from sessions_app.models import Role
from sessions_app.turns import Turn, neighbours

COPIED_WITHIN = timedelta(seconds=1)  # A fork may give its copies new times, but it is faster than any conversation.


def forgotten_among(turns: list[Turn]) -> set[Turn]:
    """`turns` arrive together, in this order."""
    ids, times = {turn: turn.by_id() for turn in turns}, {turn: turn.by_time() for turn in turns}
    pairs = {(turn, other): turn.by_neighbour(side, other) for turn, side, other in neighbours(turns)}
    found = tombstones.dates(list(chain(*ids.values(), *times.values(), *pairs.values())))
    if not found:
        return set()

    def matches(digests: set[UUID], at: datetime | None = None) -> bool:
        """What was said after the forgetting is new."""
        return any(not at or at <= (found[pk] or at) for pk in digests if pk in found)

    beside = defaultdict(list)
    for (turn, other), digests in pairs.items():
        at_once = turn.at and other.at and abs(turn.at - other.at) < COPIED_WITHIN
        if matches(digests, None if at_once else turn.at):
            beside[turn].append(other)
    history = len(pairs) > 2  # more than the one exchange that a live conversation sends at a time
    copies = set()
    for turn in turns:
        if is_copy(turn, beside[turn], matches(ids[turn]), matches(times[turn], turn.at), history):
            copies.add(turn)
    for turn in [*turns, *reversed(turns)]:  # Even "yes" is a copy where it stands beside one, as it did before.
        if copies.intersection(beside[turn]):
            copies.add(turn)
    return copies


def is_copy(turn: Turn, beside: list[Turn], same_id: bool, same_time: bool, history: bool) -> bool:
    """`beside` are those of its neighbours that the forgotten turn had too."""
    if same_id and turn.has_unique_id:
        return True
    if same_time:
        return turn.is_distinctive or bool(beside)
    telling = [one for one in (turn, *beside) if one.is_distinctive]
    if not (beside and telling):
        return False
    # A greeting and its stock reply open many conversations, so a pair tells only if the person said something in it.
    by_person = any(one.part.role == Role.USER for one in telling)
    return len(telling) > 1 or len(beside) > 1 or (by_person and (same_id or history))
