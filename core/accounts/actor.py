"""Who is acting. An Actor lasts for one request, so a change of membership or clearance holds from the next."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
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
    session_label: "Label | None" = None
    session_project: str = ""  # the project that the call is made in: the fixed one, or else its session's
    fixed_project: str = ""  # set by the host, so that no argument can name another
    moderating: bool = False  # staff at work on shared facts, whatever their own circles

    @property
    def shared_label(self) -> "Label | None":
        """The calling session's label, if that session is shared."""
        return self.session_label if self.session_label and self.session_label.circles else None

    @property
    def is_service(self) -> bool:
        """A service acting for its namespace, not for one end user."""
        return bool(self.token and self.token.is_service and self.token.person_id == self.person.pk)

    @cached_property
    def direct_circles(self) -> frozenset[int]:
        return frozenset(self.person.circles.values_list("pk", flat=True))

    @cached_property
    def readable_circles(self) -> frozenset[int]:
        return nesting.readable_by(self.person.pk)

    @cached_property
    def shared_circles(self) -> frozenset[int]:
        return nesting.inside(self.shared_label.circles) if self.shared_label else frozenset()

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
