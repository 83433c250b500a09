"""Who is told of each event, so that their open pages fetch what changed."""

from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session as Login
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from core.accounts.actor import Actor
from core.accounts.events import Activity, CircleDeleted, CircleNested, CircleUnnested, TokenEvent
from core.accounts.models import Person
from core.events import emitted
from core.jobs.events import JobChanged, JobRetried
from facts.events import FactEvent
from memoryhub.portal.live.notices import FACTS, JOBS, LOGIN, announce, publish
from memoryhub.transfer.events import FactsImported
from sessions_app.events import SharedSessionOpened


@receiver(emitted, sender=JobChanged)
def tell_job_owner(event: JobChanged, **kwargs: Any) -> None:
    announce(JOBS, event.owner_id)


@receiver(emitted, sender=FactsImported)
def tell_importer(event: FactsImported, **kwargs: Any) -> None:
    announce(FACTS, event.owner_id)


@receiver(emitted, sender=Activity)
def tell_person(event: Activity, **kwargs: Any) -> None:
    if not isinstance(event, SharedSessionOpened | TokenEvent | JobRetried):
        announce(FACTS, event.person_id)


@receiver(emitted, sender=FactEvent)
def tell_readers(event: FactEvent, **kwargs: Any) -> None:
    for label in event.audience:
        publish(topic=FACTS, label=label.columns)


@receiver(emitted, sender=CircleNested)
@receiver(emitted, sender=CircleUnnested)
@receiver(emitted, sender=CircleDeleted)
def tell_everyone(event: Activity, **kwargs: Any) -> None:
    # A service's circles hold nobody who can log in.
    if not (isinstance(event.by, Actor) and event.by.token and event.by.token.is_service):
        publish(topic=FACTS)


# Django's own code changes passwords and ends log-ins too, so these two are heard from the rows.


@receiver(post_save, sender=Person)
def person_saved(instance: Person, created: bool, **kwargs: Any) -> None:
    if not created:
        announce(LOGIN, instance.pk)


@receiver(post_delete, sender=Login)
def logged_out(instance: Login, **kwargs: Any) -> None:
    announce(LOGIN, int(instance.get_decoded().get(SESSION_KEY, 0)))
