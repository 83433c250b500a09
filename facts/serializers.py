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
    editor = serializers.CharField(allow_null=True, help_text="Who wrote this version, if it came from an edit.")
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
    names: dict[int | None, str] = {actor.person.pk: actor.person.name}
    if others := {pk for fact in facts for pk in (fact.owner_id, fact.editor_id) if pk and pk not in names}:
        names |= {person.pk: person.name for person in Person.objects.filter(pk__in=others).only("username")}
    shown = []
    for fact in facts:
        item = {name: getattr(fact, name) for name in FIELDS if name not in ("owner", "editor")}
        item |= {"owner": names[fact.owner_id], "editor": names.get(fact.editor_id)}
        # In the reader's zone, or "3 February" would come back as the evening of the 2nd.
        item |= {name: getattr(fact, name).astimezone(actor.person.zone) for name in TIMES if item[name]}
        shown.append(item | {"circles": sorted(circles[pk] for pk in fact.circles if pk in circles)})
    return shown
