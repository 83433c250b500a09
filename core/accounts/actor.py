"""Who is acting. An Actor lasts for one request, so a change of membership or clearance holds from the next."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self
from uuid import UUID

from core import disk
from core.accounts import nesting
from core.accounts.models import Person, Scope, Token
from core.errors import Forbidden

if TYPE_CHECKING:
    from core.accounts.labels import Label


@dataclass(frozen=True)
class Actor:
    person: Person
    token: Token | None = None  # none in the browser, in commands and in jobs
    session_id: UUID | None = None  # the session that the call is made from
    session_label: "Label | None" = None  # with no session, that of the circle that the host named
    circle_id: int | None = None  # the audience that the host named
    session_project: str = ""
    # `visible_to` gives this project's rows, and rows of no project. As in a row, "" is no project. None is every one.
    project: str | None = None
    moderating: bool = False  # staff at work on shared facts, whatever their own circles
    circle_cache: dict[Hashable, frozenset[int]] = field(default_factory=dict, compare=False)  # copies share it

    def project_for(self, named: str | None = None, *, personal: bool = False) -> str:
        """The project of a new row: the one that the host fixed, else the one named, else the calling session's.

        A `personal` row follows the person from project to project, so it has one only if that was named.
        """
        if named is not None and self.project is None:
            return named
        if personal:
            return ""
        return self.session_project if self.project is None else self.project

    def in_project(self, named: str | None = None) -> Self:
        """For a search, which covers the project that `project_for` gives. With none, it covers them all."""
        return replace(self, project=self.project_for(named or None) or None)

    def across_projects(self) -> Self:
        return replace(self, project=None)

    def as_moderator(self) -> "Actor":
        return Actor(self.person, project=self.project, moderating=True)

    @property
    def shared_label(self) -> "Label | None":
        """The calling session's label, if that session is shared."""
        return self.session_label if self.session_label and self.session_label.circles else None

    @property
    def is_service(self) -> bool:
        """A service acting for its namespace, not for one end user."""
        return bool(self.token and self.token.is_service and self.token.person_id == self.person.pk)

    @property
    def direct_circles(self) -> frozenset[int]:
        return self._circles("direct", lambda: self.person.circles.values_list("pk", flat=True))

    @property
    def readable_circles(self) -> frozenset[int]:
        return self._circles("readable", lambda: nesting.readable_by(self.person.pk))

    @property
    def shared_circles(self) -> frozenset[int]:
        """The calling session's circle, and those inside it."""
        label = self.shared_label
        return self._circles(label.circles, lambda: nesting.inside(label.circles)) if label else frozenset()

    def _circles(self, key: Hashable, look_up: Callable[[], Iterable[int]]) -> frozenset[int]:
        if key not in self.circle_cache:
            self.circle_cache[key] = frozenset(look_up())
        return self.circle_cache[key]

    def has(self, scope: Scope) -> bool:
        return not self.token or scope in self.token.scopes

    def require(self, scope: Scope) -> None:
        if not self.has(scope):
            raise Forbidden(f"This token lacks the `{scope}` scope. Make one with `--scope {scope}`.", "Authorization")
        if scope == Scope.WRITE:
            disk.require_space()

    def require_privacy(self) -> None:
        if self.shared_label:
            raise Forbidden("This concerns private data, so it cannot be done from a shared session.", "session")


class Operator:
    """Whoever runs commands on the server. They hold the database, so they may manage anything in it."""


Manager = Actor | Operator


def require_manager(manager: Manager, namespace_id: int | None) -> None:
    """Staff manage people and circles. A service manages those in its namespace, and no others."""
    if isinstance(manager, Operator):
        return
    if manager.token and manager.token.is_service:
        allowed = namespace_id == manager.token.person_id
    else:
        allowed = manager.person.is_staff
    if not allowed:
        raise Forbidden("Only staff, or a service within its own namespace, may manage people and circles.")
