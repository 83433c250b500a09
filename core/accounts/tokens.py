import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from core.accounts.actor import Actor, Manager, require_manager
from core.accounts.events import TokenAdded, TokenRevoked
from core.accounts.models import Person, Scope, Token
from core.errors import Invalid
from core.events import emit

DEFAULT_SCOPES = (Scope.READ, Scope.WRITE, Scope.FORGET)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def issue(
    manager: Manager,
    person: Person,
    *,
    name: str = "",
    service: bool = False,
    scopes: Collection[str] = DEFAULT_SCOPES,
    expires_at: datetime | None = None,
) -> str:
    """Return the token's secret, which is stored nowhere. People make their own personal tokens; staff make any."""
    if service or not is_self(manager, person.pk):
        require_manager(manager, None)
    if person.namespace_id or not person.is_active:
        raise Invalid("Only an active portal account can hold a token.", "person")
    if not scopes or not set(scopes) <= set(Scope.values):
        raise Invalid(f"Choose among {', '.join(Scope.values)}.", "scopes")
    if len(name) > 100:
        raise Invalid("A token's name is 100 characters at most.", "name")
    secret = f"mh_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(
        person=person,
        name=name,
        digest=digest(secret),
        is_service=service,
        scopes=[scope for scope in Scope.values if scope in scopes],
        expires_at=expires_at,
    )
    emit(TokenAdded(manager, person.pk, token=token.pk, scopes=token.scopes, service=service))
    return secret


@transaction.atomic
def revoke(manager: Manager, token: Token) -> None:
    if not is_self(manager, token.person_id):
        require_manager(manager, None)
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        emit(TokenRevoked(manager, token.person_id, token=token.pk))


def is_self(manager: Manager, person_id: int) -> bool:
    return isinstance(manager, Actor) and manager.person.pk == person_id


def usable(person: Person) -> list[Token]:
    """Oldest first."""
    return [token for token in person.tokens.order_by("created_at") if token.is_usable]
