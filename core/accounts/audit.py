"""The activity log: a row for each Activity event. Only a restore acts on it, to learn what was changed since."""

import json
from dataclasses import fields
from typing import Any

from django.dispatch import receiver

from core.accounts.actor import Actor
from core.accounts.events import Activity
from core.accounts.models import AuditEntry
from core.events import emitted


@receiver(emitted, sender=Activity)
def record(event: Activity, **kwargs: Any) -> None:
    actor, token = (event.by.person, event.by.token) if isinstance(event.by, Actor) else (None, None)
    AuditEntry.objects.create(
        actor=actor, token=token, person_id=event.person_id, action=event.action, details=details_of(event)
    )


def details_of(event: Activity) -> Any:
    own = [field for field in fields(event)[len(fields(Activity)) :] if field.metadata.get("logged", True)]
    values = {field.name: getattr(event, field.name) for field in own}
    return json.loads(json.dumps({name: value for name, value in values.items() if value is not None}, default=str))
