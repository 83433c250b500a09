"""Telling a new message from one that was sent before, and is stored or was forgotten. Likewise a title."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from enum import Enum, auto
from uuid import UUID, uuid4, uuid5

from django.db.models import Q
from django.utils import timezone

from core.accounts import tombstones
from core.accounts.models import Person
from core.accounts.tombstones import digest
from sessions_app import forks, keys
from sessions_app.models import Message, Session
from sessions_app.turns import Turn, is_distinctive, neighbours, stored_turn

MESSAGE_IDS = UUID("0d3c6f1e-5a52-4c0b-9a0e-6f7d1b2c8e41")


class Seen(Enum):
    STORED = auto()
    FORGOTTEN = auto()


def message_ids(session: Session, owner_id: int, client_id: str, freed_at: datetime | None) -> tuple[UUID, UUID]:
    """The first is made from the key, so that it is the same after the session is erased and opened anew.

    The second is for when another member's message has the first, or one that went with the erased session.
    It changes each time that the owner's ids are freed.
    """
    first = uuid5(MESSAGE_IDS, f"{session.keyspace}/{session.key}/{client_id}")
    return first, uuid5(first, f"{session.pk}/{owner_id}" + (f"/{freed_at.timestamp()}" if freed_at else ""))


def free_ids(session_ids: Collection[UUID], owner_id: int) -> None:
    """The owner has erased their part of these shared sessions, where their rows stay as blanks."""
    tombstones.add_dated({uuid5(pk, f"freed/{owner_id}"): timezone.now() for pk in session_ids})


def ids_freed_at(session: Session, owner_id: int) -> datetime | None:
    mark = uuid5(session.pk, f"freed/{owner_id}")
    return tombstones.dates([mark]).get(mark) if session.circles else None


def words_recorded(pk: UUID) -> UUID:
    """Beside an id's tombstone, it says that the words have theirs too, so that other words may take the id.

    Those of 0.1.0 lack it, and under another secret key it is not found. The id alone then keeps a message away.
    """
    return digest("words recorded", pk)


def sort_out(session: Session, sender: Person, turns: list[list[Turn]]) -> list[UUID | Seen]:
    """For each message, given as its turns, the id to store it under or why not to store it. The sender is locked."""
    firsts = {parts[0].client_id: parts[0] for parts in reversed(turns) if parts[0].client_id}
    named = sort_by_id(session, sender, firsts.values())
    fates = [named.get(parts[0], Seen.STORED) if parts[0].client_id else uuid4() for parts in turns]
    new = {turn for parts, fate in zip(turns, fates, strict=True) if isinstance(fate, UUID) for turn in parts}
    copies = forks.forgotten_among([turn for parts in turns for turn in parts], new)
    left: set[UUID] = set()
    for number, (parts, pk) in enumerate(zip(turns, fates, strict=True)):
        if isinstance(pk, UUID) and copies.intersection(parts):
            fates[number] = Seen.FORGOTTEN
            if parts[0].client_id:  # When it is sent again, it may come without its neighbours.
                left |= {pk, words_recorded(pk), *parts[0].by_key(session)}
    tombstones.add_dated(dict.fromkeys(left, timezone.now()))
    if copies:
        drop_erased_title(session)
    return fates


def sort_by_id(session: Session, sender: Person, turns: Collection[Turn]) -> dict[Turn, UUID | Seen]:
    freed_at = ids_freed_at(session, sender.pk)
    ids = {turn: message_ids(session, sender.pk, turn.client_id, freed_at) for turn in turns}
    freed = Q(owner=sender, forgotten_at__lte=freed_at) if freed_at else Q()
    holders = stored_under(session, {pk: turn.client_id for turn in turns for pk in ids[turn]}, freed)
    stored = {turn: row.pk for turn in turns for row in holders[turn.client_id] if is_same(stored_turn(row), turn)}
    words = {turn: turn.by_key(session) for turn in turns if turn not in stored}
    asked = [pk for turn in words for pk in (*ids[turn], words_recorded(ids[turn][0]), *words[turn])]
    gone = tombstones.dates([*stored.values(), *asked])
    resent = {turn for turn in words if forks.was_said(words[turn], gone)}
    # A counter starts again with the session, and so does a greeting.
    later = {turn for turn in resent if turn.has_counted_id and not forks.was_said(words[turn], gone, turn.at)}
    starts_anew = any(turn.has_counted_id and ids[turn][0] in gone for turn in words.keys() - resent)
    if starts_anew or forks.weight(later) < forks.MIN_WEIGHT:
        resent -= later

    def fate(turn: Turn) -> UUID | Seen:
        first, second = ids[turn]
        if turn in stored:
            return Seen.FORGOTTEN if stored[turn] in gone else Seen.STORED
        if second in gone or turn in resent:
            return Seen.FORGOTTEN
        if holders[turn.client_id]:
            return second
        if first not in gone:
            return first
        # An id that is made from the text tells by itself, however the text is cleaned by now.
        return second if words_recorded(first) in gone and not turn.has_id_from_text else Seen.FORGOTTEN

    return {turn: fate(turn) for turn in turns}


def stored_under(session: Session, client_ids: dict[UUID, str], freed: Q) -> dict[str, list[Message]]:
    """By client id, whoever's they are. An erased row has lost that id, and is known by its own."""
    meant = Q(pk__in=client_ids)
    if keys.is_hidden(session.key):  # Earlier rows' ids were made from the key as it was.
        meant |= Q(session=session.pk, client_id__in=client_ids.values())
    holders = defaultdict(list)
    for row in Message.objects.filter(meant).exclude(freed):
        holders[client_ids.get(row.pk, row.client_id)].append(row)
    return holders


def is_same(stored: Turn, sent: Turn) -> bool:
    """They have the same id."""
    if stored.owner_id == sent.owner_id:
        return True
    return bool(sent.voice) and stored.voice == sent.voice and bool(stored.wordings & sent.wordings)


def block(messages: Collection[Message]) -> None:
    """They are about to be forgotten, in whole or in part. Each has its whole text, in `withheld` if that is set."""
    tombstones.add_tombstones(message.pk for message in messages)
    tombstones.add_dated(dict(digests_of(messages)))


def unblock(messages: Collection[Message]) -> None:
    """They have all their text back."""
    tombstones.remove_tombstones([*(message.pk for message in messages), *dict(digests_of(messages))])


def digests_of(messages: Collection[Message]) -> Iterator[tuple[UUID, datetime]]:
    """Each with the time after which the same words are new. A sender's clock may be ahead of ours."""
    now, by_session = timezone.now(), defaultdict[UUID, dict[int, Turn]](dict)
    for message in messages:
        if message.withheld or not message.forgotten_at:  # An erased one has no words left.
            by_session[message.session_id][message.seq] = stored_turn(message)
    for session in Session.objects.filter(pk__in=by_session):
        turns = by_session[session.pk]
        digests = {turn: turn.by_id() | turn.by_time() for turn in turns.values()}
        for turn, side, other in neighbours(with_neighbours(session, turns)):
            if turn in digests:
                digests[turn] |= turn.by_neighbour(side, other)
        for turn, own in digests.items():
            assert turn.stored
            if turn.client_id:
                own |= {words_recorded(turn.stored.pk), *turn.by_key(session)}
            yield from ((pk, max(now, turn.stored.at)) for pk in own)


def with_neighbours(session: Session, turns: dict[int, Turn]) -> list[Turn]:
    """Two on either side, as one may be a system message."""
    near = {seq + off for seq in turns for off in (-2, -1, 1, 2) if 0 < seq + off <= session.last_seq} - turns.keys()
    around = {message.seq: stored_turn(message) for message in session.messages.filter(seq__in=near)} | turns
    return [around[seq] for seq in sorted(around)]


def title_digest(title: str, *scope: object) -> UUID:
    return digest("title", *scope, " ".join(title.casefold().split()))


def title_digests(session: Session, title: str) -> list[UUID]:
    return [*title_digests_under_key(session, title), title_digest(title, session.owner_id)]


def title_digests_under_key(session: Session, title: str) -> list[UUID]:
    """Whoever opens it."""
    return [title_digest(title, key) for key in keys.key_ids(session.key, [session.keyspace], session.circles)]


def block_title(session: Session) -> None:
    """Its title is about to be forgotten. No session of the owner's opens with it, though one can be renamed so."""
    if session.title:
        tombstones.add_tombstones(title_digests(session, session.title))


def unblock_title(session: Session) -> None:
    """It has its title back."""
    tombstones.remove_tombstones(title_digests(session, session.title))


def block_erased_title(session: Session) -> None:
    """The session is about to be erased. A title such as "New chat" is kept from its key and its forks alone."""
    if is_distinctive(session.title):
        block_title(session)
    elif session.title:
        under_key = title_digests_under_key(session, session.title)
        tombstones.add_tombstones([*under_key, title_digest(session.title, "forks", session.owner_id)])


def allowed_title(session: Session, title: str) -> str:
    """For a title that comes with a session as it is opened or imported."""
    return "" if not title or tombstones.tombstoned(title_digests(session, title)) else title


def drop_erased_title(session: Session) -> None:
    """The session has turned out to be a fork."""
    if session.title and tombstones.tombstoned([title_digest(session.title, "forks", session.owner_id)]):
        session.title = ""
        Session.objects.filter(pk=session.pk).update(title="")
