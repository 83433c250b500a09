"""Storing the sessions, messages and summaries of MemoryHub's own export. The person is locked."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import takewhile
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, Value
from django.db.models.functions import Replace
from django.db.models.lookups import IEndsWith

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.accounts.labels import Label, is_cleared
from core.errors import Conflict, Invalid, NotFound
from core.text.fence import unfenced
from core.text.secrets import redact
from memoryhub.transfer.readers import chats
from memoryhub.transfer.readers.own import NamedLabel, SavedMessage, SavedSession, SavedSummary, Source
from memoryhub.transfer.report import Report
from memoryhub.transfer.storing import ids, labels
from memoryhub.transfer.storing.messages import append, count_seen
from sessions_app import access, budget, resends, scratchpad
from sessions_app.compaction import compact
from sessions_app.models import Message, Note, Role, Session, Status
from sessions_app.resends import Seen
from sessions_app.shapes import Part
from sessions_app.turns import Turn


def find(actor: Actor, exported: Collection[UUID]) -> dict[UUID, Session | None]:
    """The sessions here that these were imported as, or are. None stands for one that was erased."""
    imported = ids.targets(actor, (f"session/{pk}" for pk in exported))
    local = {pk: imported.get(f"session/{pk}", pk) for pk in exported}
    theirs = Q(owner=actor.person)
    for model in (Message, Note):
        theirs |= Q(Exists(model.objects.filter(session=OuterRef("pk"), owner=actor.person)))
    here = Session.objects.filter(theirs).in_bulk(local.values())
    erased = tombstones.tombstoned(set(local.values()) - here.keys())
    return {pk: here.get(target) for pk, target in local.items() if target in here or target in erased}


def store_session(actor: Actor, saved: SavedSession, report: Report) -> None:
    if find(actor, [saved.id]):
        return
    label = label_for(actor, saved, report)
    key, session = place_for(actor, saved, label)
    if not session:
        session = access.open_session(actor, key, label, pk=id_for(actor, saved, label))[0]
        columns = saved.columns | {"title": resends.allowed_title(session, saved.columns.get("title", ""))}
        Session.objects.filter(pk=session.pk).update(**columns, last_message_at=saved.columns["created_at"])
        report.sessions += 1
        turned_private = saved.label.circles and not label.circles  # which has had its remark
        if key != saved.key and not turned_private:
            report.remark("A session's key was in use here, so it has a few characters added.")
        try:
            report.redacted += scratchpad.write(actor, session, saved.scratchpad) if saved.scratchpad else 0
        except Invalid as problem:
            report.damage(f"{saved.place}, scratchpad", problem.detail)
    if session.pk != saved.id:
        ids.note(actor, {f"session/{saved.id}": session.pk})


def id_for(actor: Actor, saved: SavedSession, label: Label) -> UUID:
    """A session answers to its id, so a shared one would get the turns of a member who uses that id as a key."""
    keyed = Session.objects.filter(IEndsWith(Replace("key", Value("-")), saved.id.hex))
    if label.circles and (not saved.by_operator or keyed.exists()):
        return ids.derived(actor, saved.id)
    return ids.for_new_rows(actor, [saved.id])[saved.id]


def label_for(actor: Actor, saved: SavedSession, report: Report) -> Label:
    if len(saved.label.circles) > 1:
        raise Invalid("A session has one circle at most.", "circles")
    label = labels.granted(saved.label, labels.circles_of(actor) if saved.label.circles else {}, "session", report)
    if label.circles and not is_cleared(actor, label):
        report.remark("A session is private, since sharing it needs a higher rank or a further class.")
        return replace(label, circles=frozenset())
    return label


def place_for(actor: Actor, saved: SavedSession, label: Label) -> tuple[str, Session | None]:
    """A free key, or the same conversation as a hook or another import stored it. Two called "main" are not that."""
    try:
        session = access.look_up(actor, saved.key)
        if not session:
            if not label.circles:
                access.refuse_group_key(actor, saved.key)
                access.refuse_erased_group_key(actor, saved.key)
            return saved.key, None
        unique = access.as_id(saved.key) or saved.key.startswith((chats.CHATGPT, chats.CLAUDE))
        if unique and session.key == saved.key and session.label == label and not label.circles:
            return saved.key, session
    except (NotFound, Conflict):
        pass
    return f"{saved.key[:190]}.{ids.derived(actor, saved.id).hex[:8]}", None


def ids_here(actor: Actor, session: Session, source: Source) -> list[UUID]:
    """The ids that an exported message may have here."""
    if source.client_id:
        freed_at = resends.ids_freed_at(session, actor.person.pk)
        return list(resends.message_ids(session, actor.person.pk, source.client_id, freed_at))
    return [source.id, ids.derived(actor, source.id)]


def store_messages(actor: Actor, batch: list[SavedMessage], report: Report) -> None:
    """They are all of one session."""
    exported = batch[0].source.session
    if not (found := find(actor, [exported])):
        store_session(actor, stand_in(batch[0]), report)
        report.remark(
            "Messages whose session's record is missing are in a private session `recovered:`, with no project."
        )
        found = find(actor, [exported])
    if not (session := found[exported]):
        report.forgotten += len(batch)
    elif new := unseen(actor, session := access.locked(session), batch, report):
        access.require_member(actor, session.label)
        rows = [row_for(session, pk, saved, turn) for pk, saved, turn in new]
        report.redacted += sum(turn.safe.secrets for _, _, turn in new)
        append(session, rows, report, learnt=len(list(takewhile(bool, (saved.learnt for _, saved, _ in new)))))
        if blanks := [row.pk for row in rows if row.forgotten_at]:
            tombstones.add_tombstones(blanks)


def stand_in(first: SavedMessage) -> SavedSession:
    pk, columns = first.source.session, {"status": Status.FINISHED, "created_at": first.columns["at"]}
    return SavedSession(first.place, columns, pk, f"recovered:{pk.hex}", NamedLabel([], 0, []), {})


def unseen(
    actor: Actor, session: Session, batch: list[SavedMessage], report: Report
) -> list[tuple[UUID, SavedMessage, Turn]]:
    """With the id that each is to have."""
    unnamed = [saved for saved in batch if not saved.source.client_id]
    seen = iter(seen_without_client_id(actor, session, unnamed))
    fresh = ids.for_new_rows(actor, [saved.source.id for saved in unnamed])
    turns = [as_turn(actor, saved) for saved in batch]
    fates = resends.sort_out(session, actor.person, [[turn] for turn in turns])
    for number, (saved, fate) in enumerate(zip(batch, fates, strict=True)):
        if not saved.source.client_id:
            fates[number] = next(seen) or (fate if isinstance(fate, Seen) else fresh[saved.source.id])
    count_seen(fates, report)
    return [(pk, saved, turn) for pk, saved, turn in zip(fates, batch, turns, strict=True) if isinstance(pk, UUID)]


def as_turn(actor: Actor, saved: SavedMessage) -> Turn:
    columns = saved.columns
    part = Part(Role(columns["role"]), columns["content"], columns["tool_calls"], columns["tool_call_id"])
    return Turn(actor.person.pk, part, saved.source.client_id, columns["speaker"], columns["at"])


def seen_without_client_id(actor: Actor, session: Session, batch: list[SavedMessage]) -> Iterator[Seen | None]:
    candidates = [ids_here(actor, session, saved.source) for saved in batch]
    every = [pk for some in candidates for pk in some]
    gone = tombstones.tombstoned(every)
    same = Message.objects.filter(Q(owner=actor.person) | Q(session=session), pk__in=every)
    present = set(same.values_list("pk", flat=True))
    # An id that cannot be kept changes with each import, so such a message is also known by where and when it stands.
    at_places = session.messages.filter(owner=actor.person, seq__in=[saved.seq for saved in batch])
    places = {row[1:]: row[0] for row in at_places.values_list("forgotten_at", "seq", "role", "at")}
    for saved, pks in zip(batch, candidates, strict=True):
        place = (saved.seq, saved.columns["role"], saved.columns["at"])
        if gone.intersection(pks) or places.get(place):
            yield Seen.FORGOTTEN
        elif present.intersection(pks) or place in places:
            yield Seen.STORED
        else:
            present.update(pks)
            yield None


def row_for(session: Session, pk: UUID, saved: SavedMessage, turn: Turn) -> Message:
    part, speaker, _ = turn.safe
    return Message(
        id=pk,
        client_id="" if saved.columns["forgotten_at"] else saved.source.client_id,
        session=session,
        owner_id=turn.owner_id,
        **saved.columns | {"content": part.content, "tool_calls": part.tool_calls, "speaker": speaker},
        **session.label.columns,
    )


def store_summary(actor: Actor, saved: SavedSummary, report: Report) -> None:
    """Only straight after the last message that it covers, and never once any text of the session has been blanked."""
    session, columns = find(actor, [saved.session]).get(saved.session), saved.columns
    if not session or session.circles:
        return
    session = access.locked(session)
    if session.revision or session.last_seq != columns["through_seq"] or session.epoch >= columns["epoch"]:
        return
    if (latest := budget.latest_summary(session)) and latest.through_seq >= columns["through_seq"]:
        return
    text, redacted = redact(unfenced(columns["content"]))
    report.redacted += redacted
    session.epoch = columns["epoch"] - 1
    summary = compact.add(session, columns["through_seq"], text, columns["written_by"], columns["rescued"])
    summary.created_at = columns["created_at"]
    summary.save(update_fields=["created_at"])
