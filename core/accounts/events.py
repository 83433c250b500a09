"""The base of the events that go into a person's activity log, and those about people, circles and tokens."""

from dataclasses import dataclass
from typing import ClassVar
from uuid import UUID

from core.accounts.actor import Actor, Manager
from core.events import Event


@dataclass
class Activity(Event):
    """A subclass's action and fields are stored in the log, so renaming one needs a migration."""

    action: ClassVar[str]
    by: Manager
    person_id: int | None = None  # whose log it goes into; by default the actor's

    def __post_init__(self) -> None:
        if not self.person_id and isinstance(self.by, Actor):
            self.person_id = self.by.person.pk


@dataclass(kw_only=True)
class CircleEvent(Activity):
    circle: str


@dataclass(kw_only=True)
class TokenEvent(Activity):
    token: UUID


@dataclass(kw_only=True)
class PersonAdded(Activity):
    action = "person.add"
    admin: bool
    rank: int
    classes: list[str]


class PersonInvited(Activity):
    action = "person.invite"


class ResetLinkMade(Activity):
    action = "person.reset_link"


class FirstAdminMade(Activity):
    action = "person.first_admin"


class PasswordSet(Activity):
    action = "person.password"


@dataclass(kw_only=True)
class ClearanceSet(Activity):
    action = "person.clearance"
    rank: int
    classes: list[str]


@dataclass(kw_only=True)
class TimeZoneSet(Activity):
    action = "person.time_zone"
    time_zone: str


@dataclass(kw_only=True)
class StaffSet(Activity):
    action = "person.staff"
    admin: bool


class PersonActivated(Activity):
    action = "person.activate"


class PersonDeactivated(Activity):
    action = "person.deactivate"


class EndUserErased(Activity):
    action = "person.erase_name"


class CircleAdded(CircleEvent):
    action = "circle.add"


class CircleDeleted(CircleEvent):
    action = "circle.delete"


class CircleJoined(CircleEvent):
    action = "circle.join"


class CircleLeft(CircleEvent):
    action = "circle.leave"


@dataclass(kw_only=True)
class CircleNested(CircleEvent):
    action = "circle.nest"
    contains: str


@dataclass(kw_only=True)
class CircleUnnested(CircleEvent):
    action = "circle.unnest"
    contains: str


@dataclass(kw_only=True)
class TokenAdded(TokenEvent):
    action = "token.add"
    scopes: list[str]
    service: bool


class TokenRevoked(TokenEvent):
    action = "token.revoke"
