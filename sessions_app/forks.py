"""Finding forgotten turns in a fork: the same conversation, sent under another key.

Words alone are not enough, since the person may say them afresh. A copy also repeats the turn's unique id, its time or
a run of the turns around it. Where that is unsure, the turn is stored: losing a new message is the worse fault.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import chain, zip_longest
from uuid import UUID

from core.accounts import tombstones
from core.search.terms import terms
from sessions_app.models import Role
from sessions_app.turns import Turn, neighbours

COPIED_WITHIN = timedelta(seconds=1)  # A fork may give its copies new times, but it is faster than any conversation.
MIN_WEIGHT = 3  # of a run that was not said twice by chance. A greeting and its stock reply weigh 2.
MIN_SENTENCE_BYTES = 30
MIN_PARAGRAPH_BYTES = 200


def forgotten_among(turns: list[Turn], new: set[Turn]) -> set[Turn]:
    """`turns` arrive together, in this order. The session has seen those that are not `new`."""
    ids, times = {turn: turn.by_id() for turn in new}, {turn: turn.by_time() for turn in new}
    pairs = {(turn, other): turn.by_neighbour(side, other) for turn, side, other in neighbours(turns) if turn in new}
    found = tombstones.dates(list(chain(*ids.values(), *times.values(), *pairs.values())))
    if not found:
        return set()

    links = {pair for pair in pairs if was_said(pairs[pair], found, None if at_once(*pair) else pair[0].at)}
    linked = {turn for turn, _ in links}  # Each has the words of a forgotten turn, and one of its neighbours.
    same_id = {turn for turn in new if was_said(ids[turn], found)}
    same_time = {turn for turn in new if was_said(times[turn], found, turn.at)}
    copies = {turn for turn in same_id if turn.has_unique_id}
    copies |= {turn for turn in same_time if turn.is_distinctive or turn in linked}

    is_history = sum(turn.part.role == Role.USER for turn in new) > 1  # A live conversation sends one exchange.
    runs = runs_of(turns, links)
    for run, following in zip_longest(runs, runs[1:]):
        if not (repeated := linked.intersection(run)):
            continue
        answered_anew = run[-1] in repeated and bool(following) and following[0].part.role != Role.USER
        doubt = any(turn.at for turn in repeated) + any(turn.has_unique_id for turn in repeated) + 2 * answered_anew
        if is_history:
            is_copy = weight(run) >= MIN_WEIGHT + doubt
        else:
            has_other_ids = any(ids[turn] for turn in repeated - same_id)
            enough = MIN_WEIGHT + repeated.isdisjoint(same_id) - echoes(run)
            is_copy = not (doubt or has_other_ids) and weight(run) >= enough
        if is_copy or copies.intersection(run):
            copies |= repeated
    return copies


def was_said(digests: set[UUID], found: dict[UUID, datetime | None], at: datetime | None = None) -> bool:
    """What was said after the forgetting is new."""
    return any(not at or at <= (found[pk] or at) for pk in digests if pk in found)


def at_once(turn: Turn, other: Turn) -> bool:
    return bool(turn.at and other.at and abs(turn.at - other.at) < COPIED_WITHIN)


def runs_of(turns: list[Turn], links: set[tuple[Turn, Turn]]) -> list[list[Turn]]:
    runs: list[list[Turn]] = []
    for turn in turns:
        if runs and ((runs[-1][-1], turn) in links or (turn, runs[-1][-1]) in links):
            runs[-1].append(turn)
        elif turn.part.role != Role.SYSTEM:
            runs.append([turn])
    return runs


def echoes(run: list[Turn]) -> bool:
    """Whether the reply takes up a word of the person's, as a stock reply to a greeting does not."""
    said = [{term for term in terms(turn.part.content) if len(term) > 4} for turn in run]
    return len(said) > 1 and bool(said[0] & said[-1])


def weight(turns: Iterable[Turn]) -> int:
    """How unlikely it is that they are said again word for word. People repeat themselves less than programs do."""
    total = 0
    for turn in turns:
        size = len(turn.part.content.encode())
        total += turn.is_distinctive + (size >= MIN_PARAGRAPH_BYTES)
        total += 2 if turn.part.role == Role.USER and size >= MIN_SENTENCE_BYTES else 0
    return total
