"""Getting hold of a session by its key or id, and opening one."""

from contextlib import suppress
from dataclasses import replace
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from core.accounts import tombstones
from core.accounts.actor import Actor
from core.accounts.authentication import CIRCLE_HEADER
from core.accounts.labels import SHARED, Label, is_cleared, require_writable, shared_with
from core.accounts.models import Tombstone
from core.api.inputs import SESSION_KEY, SESSION_KEY_RULE
from core.errors import Conflict, Forbidden, Invalid, NotFound
from core.events import emit
from core.locks import lock, lock_person
from sessions_app import keys, resends
from sessions_app.events import SharedSessionOpened
from sessions_app.models import Message, Session, SessionQuerySet


def no_session() -> NotFound:
    return NotFound("There is no such session.", "session")


def as_id(handle: str) -> UUID | None:
    try:
        return UUID(handle)
    except ValueError:
        return None


def matching(actor: Actor, handle: str) -> Q:
    if not SESSION_KEY.fullmatch(handle):
        raise Invalid(SESSION_KEY_RULE, "session")
    person, session_id = actor.person, as_id(handle)
    by_key = Q(keyspace__in=[person.pk, person.namespace_id or person.pk], key=handle)
    if person.namespace_id:
        by_key |= Q(keyspace=person.namespace_id, key=keys.hidden(person.namespace_id, handle))
    return by_key | Q(pk=session_id) if session_id else by_key


def meant_by(actor: Actor, handle: str) -> SessionQuerySet:
    """What a key or id stands for. Once the host names a circle, a key also reaches a session that a member opened."""
    meant = Session.objects.filter(matching(actor, handle))
    if not actor.circle_id:
        return meant
    if not meant.exists():
        meant = Session.objects.filter(shared_with([actor.circle_id]), key=handle).order_by("created_at")
    # The header says that the whole circle sees the answer, so a session that asks for a rank is not its.
    audience = Label.of([actor.circle_id]).columns
    if not actor.session_id and meant.visible_to(alone(actor)).exclude(**audience).exists():
        raise other_audience()
    return meant


def alone(actor: Actor) -> Actor:
    """In no session, circle or project. It tells how to refuse a call, and must not be used to answer one."""
    return Actor(actor.person, actor.token, circle_cache=actor.circle_cache)


def other_audience() -> Conflict:
    detail = f"This session is not for the whole circle in {CIRCLE_HEADER}. Use another key, or leave that header out."
    return Conflict(detail, CIRCLE_HEADER)


def refuse_group_key(actor: Actor, key: str) -> None:
    """For a key that is not the actor's. A guess would give a group private facts, or a group a private chat."""
    if actor.circle_id:
        return
    shared = Session.objects.visible_to(alone(actor)).filter(shared_with(actor.readable_circles), key=key)
    if actor.person.circles.filter(name=key).exists() or shared.exists():
        mend = f"For that group chat, name its circle in {CIRCLE_HEADER}. For a private one, use another key."
        raise Conflict(f"This key is that of a shared session, or the name of a circle. {mend}", CIRCLE_HEADER)
    spoke = Exists(Message.objects.filter(session=OuterRef("pk"), owner=actor.person))
    if Session.objects.filter(SHARED, spoke, key=key).exists():  # and may no longer read it
        raise no_session()


def refuse_erased_group_key(actor: Actor, key: str) -> None:
    """The group may well talk on, and would be answered with this person's private facts."""
    keyspace = actor.person.namespace_id or actor.person.pk
    if tombstones.tombstoned(keys.key_ids(key, [keyspace], actor.readable_circles)):
        raise NotFound("The shared session of this key was erased. To open it again, name its circle.", "session")


def look_up(actor: Actor, handle: str) -> Session | None:
    """The session that a key or id means, in whichever project, or None if it is free to be a new key.

    One that the actor may not read is refused, never taken for unknown: a group chat would turn into a private one.
    """
    meant, session_id = meant_by(actor, handle), as_id(handle)
    readable = meant.visible_to(actor.across_projects())
    if session := readable.first():
        return session
    if meant.exists() or (session_id and Tombstone.objects.filter(pk=session_id).exists()):
        if session := readable.first():  # a parallel request has just opened it
            return session
        raise no_session()
    return None


def find(actor: Actor, handle: str) -> Session:
    """A session that the actor's project covers, or the calling session, wherever that was opened."""
    meant = meant_by(actor, handle)
    if session := meant.visible_to(actor).first():
        return session
    if actor.session_id and (session := meant.visible_to(actor.across_projects()).filter(pk=actor.session_id).first()):
        return session
    raise no_session()


def find_to_continue(actor: Actor, handle: str) -> Session:
    """A conversation goes on in the project that it was opened in, whichever one its host has fixed since."""
    if session := look_up(actor, handle):
        return session
    refuse_group_key(actor, handle)
    raise no_session()


def find_spoken_in(actor: Actor, handle: str) -> Session:
    """As `find`, but also a session that the actor has left. Of that, show nothing but their own messages."""
    meant = meant_by(actor, handle)
    spoke = Exists(Message.objects.visible_to(actor).filter(session=OuterRef("pk"), owner=actor.person))
    if session := meant.visible_to(actor).first() or meant.filter(spoke).first():
        return session
    raise no_session()


def find_writable(actor: Actor, handle: str) -> Session:
    session = find_to_continue(actor, handle)
    require_member(actor, session.label)
    return session


def require_member(actor: Actor, label: Label) -> None:
    require_writable(actor, label, "circle")
    if label.circles and not is_cleared(actor, label):
        raise Forbidden("A shared session cannot ask a higher rank or a further class than its writer has.", "rank")


def reads_whole(actor: Actor, session: Session) -> bool:
    """An owner who has left a shared session's circle keeps only their own messages, and no summary or scratchpad."""
    return not session.circles or is_cleared(actor, session.label)


def inside(actor: Actor, session: Session) -> Actor:
    return replace(actor, session_id=session.pk, session_label=session.label, session_project=session.project)


def enter(actor: Actor, handle: str, project: str = "") -> Actor:
    """The actor, calling from this session.

    A service must have opened it, or name its circle: an unknown key may be a group chat, which must not be answered as
    a private one.
    """
    if actor.token and actor.token.is_service and not actor.circle_id:
        return inside(actor, find_to_continue(actor, handle))
    return inside(actor, look_up(actor, handle) or open_session(actor, handle, project=project)[0])


def calling_from(actor: Actor, handle: str | None, project: str = "") -> Actor:
    """As `enter`, for a session that an argument may name. One that is already fixed, as by the header, stays."""
    return actor if actor.session_id or handle is None else enter(actor, handle, project)


def inside_if_open(actor: Actor, handle: str | None) -> Actor:
    """For a call that reads no memory, and may come before the session is opened."""
    with suppress(NotFound):
        if handle is not None and (session := look_up(actor, handle)):
            return inside(actor, session)
    return actor


@transaction.atomic
def open_session(
    actor: Actor, key: str, label: Label | None = None, *, project: str = "", title: str = "", pk: UUID | None = None
) -> tuple[Session, bool]:
    """Return the session of this key and whether it is new.

    Without a label, any will do, and a new one is private unless the host named a circle.
    """
    person = actor.person
    lock_person(person.pk)
    lock(f"session key {person.namespace_id or person.pk} {key!r}")
    if actor.circle_id:
        if label and label.circles != {actor.circle_id}:
            raise other_audience()
        lock(f"circle's session key {actor.circle_id} {key!r}")  # or two members would each open one
    if session := look_up(actor, key):
        if label and label != session.label:
            raise label_is_fixed()
        return session, False

    if actor.circle_id:
        label = label or actor.session_label
    elif not (label and label.circles):
        refuse_group_key(actor, key)
    if not label:
        refuse_erased_group_key(actor, key)
    label = label or Label()
    if actor.session_id and label != actor.shared_label:
        actor.require_privacy()
    require_member(actor, label)
    keyspace = person.pk
    if label.circles and person.namespace_id:
        keyspace = person.namespace_id
        # Whoever uses this key for a private chat would from now on be speaking to the group.
        if Session.objects.filter(key=key, owner__namespace=keyspace).exists():
            raise label_is_fixed()
    session = Session(
        id=pk or uuid4(),
        keyspace=keyspace,
        key=key,
        owner=person,
        project=actor.project_for(project),
        **label.columns,
    )
    session.title = resends.allowed_title(session, title)
    session.save(force_insert=True)
    if label.circles:
        emit(SharedSessionOpened(actor, session=session.pk, **label.columns))
    return session, True


def label_is_fixed() -> Conflict:
    return Conflict("A session of this key is open with another circle, rank or classes. Use a new key.", "key")


def locked(session: Session) -> Session:
    """The session as it is now, held until the transaction ends."""
    if current := Session.objects.select_for_update(no_key=True).filter(pk=session.pk).first():
        return current
    raise no_session()
