"""Facts as agents see them. A field that is not listed here never leaves the server."""

from collections.abc import Collection
from typing import Any

from rest_framework import serializers

from core.accounts.actor import Actor
from core.accounts.labels import circle_names
from core.accounts.models import Person
from facts.models import Fact, Kind, Status


class FactResponse(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    content = serializers.CharField()
    kind = serializers.ChoiceField(Kind.values)
    tags = serializers.ListField(child=serializers.CharField())
    subject = serializers.CharField(allow_blank=True)
    project = serializers.CharField(allow_blank=True)
    owner = serializers.CharField()
    circles = serializers.ListField(child=serializers.CharField(), help_text="None means private.")
    rank = serializers.IntegerField()
    classes = serializers.ListField(child=serializers.CharField())
    status = serializers.ChoiceField(Status.values)
    version = serializers.IntegerField()
    reinforced = serializers.IntegerField()
    valid_from = serializers.DateTimeField()
    valid_until = serializers.DateTimeField(allow_null=True)
    superseded_at = serializers.DateTimeField(allow_null=True)


FIELDS = tuple(map(str, FactResponse().fields))
TIMES = ("valid_from", "valid_until", "superseded_at")


def show(actor: Actor, facts: Collection[Fact]) -> list[dict[str, Any]]:
    circles = circle_names(facts)
    owners = {actor.person.pk: actor.person.name}
    if others := {fact.owner_id for fact in facts} - owners.keys():
        owners |= {person.pk: person.name for person in Person.objects.filter(pk__in=others).only("username")}
    shown = []
    for fact in facts:
        item = {name: getattr(fact, name) for name in FIELDS if name != "owner"} | {"owner": owners[fact.owner_id]}
        # In the reader's zone, or "3 February" would come back as the evening of the 2nd.
        item |= {name: getattr(fact, name).astimezone(actor.person.zone) for name in TIMES if item[name]}
        shown.append(item | {"circles": sorted(circles[pk] for pk in fact.circles if pk in circles)})
    return shown
