from typing import Any

from memoryhub.accounts.actor import Actor, Manager
from memoryhub.accounts.models import AuditEntry


def record(manager: Manager, action: str, person_id: int | None = None, **details: Any) -> None:
    """Add to the activity log of `person_id`, or else the actor's own. `details` hold ids and names, no text."""
    actor, token = (manager.person, manager.token) if isinstance(manager, Actor) else (None, None)
    concerned = person_id or (actor.pk if actor else None)
    AuditEntry.objects.create(actor=actor, token=token, person_id=concerned, action=action, details=details)
