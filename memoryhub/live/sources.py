"""What is announced, and to whom. Jobs announce themselves; the rest is heard from the rows that writes save."""

from typing import Any

from django.apps import apps
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session as Login
from django.db.models.signals import post_delete, post_save, pre_save
from django.dispatch import receiver

from memoryhub.accounts.labels import Label
from memoryhub.accounts.models import AuditEntry, Person
from memoryhub.live.events import FACTS, LOGIN, announce, publish

FACT = "facts.Fact"
DRAFT = "draft"
LEAVE_FACTS_ALONE = ("session.open", "token.", "job.")
UPDATE_WITHOUT_SAVING = ("fact.forget", "fact.restore", "fact.undo_supersede")
REARRANGE_CIRCLES = ("circle.nest", "circle.unnest", "circle.delete")


@receiver(post_save, sender=FACT)
def fact_saved(instance: Any, **kwargs: Any) -> None:
    announce(FACTS, instance.owner_id)
    if instance.status != DRAFT:
        tell_readers(instance.label)


@receiver(pre_save, sender=FACT)
def fact_changing(instance: Any, update_fields: frozenset[str] | None, **kwargs: Any) -> None:
    """Those who are about to lose sight of it."""
    if update_fields and update_fields & {"circles", "status"}:
        tell_readers_of([instance.pk])


@receiver(post_save, sender=AuditEntry)
def audited(instance: AuditEntry, **kwargs: Any) -> None:
    if not instance.action.startswith(LEAVE_FACTS_ALONE):
        announce(FACTS, instance.person_id)
    if instance.action in UPDATE_WITHOUT_SAVING:
        tell_readers_of(instance.details["facts"] if "facts" in instance.details else [instance.details["fact"]])
    # A service's circles hold nobody who can log in.
    if instance.action in REARRANGE_CIRCLES and not (instance.token and instance.token.is_service):
        publish(topic=FACTS)


@receiver(post_save, sender=Person)
def person_saved(instance: Person, created: bool, **kwargs: Any) -> None:
    if not created:
        announce(LOGIN, instance.pk)


@receiver(post_delete, sender=Login)
def logged_out(instance: Login, **kwargs: Any) -> None:
    announce(LOGIN, int(instance.get_decoded().get(SESSION_KEY, 0)))


def tell_readers_of(fact_ids: list[Any]) -> None:
    facts = apps.get_model(FACT).objects.filter(pk__in=fact_ids).exclude(status=DRAFT)
    for columns in facts.values_list("circles", "rank", "classes").distinct():
        tell_readers(Label.of(*columns))


def tell_readers(label: Label) -> None:
    if label.circles:
        publish(topic=FACTS, label=label.columns)
