from typing import Any

from rest_framework import serializers

from core.accounts.actor import Actor
from core.accounts.models import Circle, Person
from core.api.inputs import BoundedList, Input, names_field, rank_field


class NewCircle(Input):
    name = serializers.CharField(max_length=100)
    members = BoundedList(serializers.CharField(max_length=200), max_length=1000)
    contains = names_field(help_text="Circles that this one's members may read.")


class CircleChange(Input):
    add_members = BoundedList(serializers.CharField(max_length=200), max_length=1000)
    remove_members = BoundedList(serializers.CharField(max_length=200), max_length=1000)
    add_contains = names_field()
    remove_contains = names_field()


class CircleResponse(serializers.Serializer[Any]):
    name = serializers.CharField()
    can_read = serializers.BooleanField()
    can_write = serializers.BooleanField()
    contains = names_field(required=True)
    members = names_field(max_length=None, help_text="Only when one circle is asked for.")
    gained = serializers.DictField(required=False, help_text="After a change: by circle, who can now read it.")
    lost = serializers.DictField(required=False, help_text="After a change: by circle, who no longer can.")


class PersonChange(Input):
    time_zone = serializers.CharField(required=False)
    rank = rank_field()
    classes = names_field()
    active = serializers.BooleanField(required=False)


class PersonResponse(PersonChange):
    name = serializers.CharField()


def show_circle(actor: Actor, circle: Circle) -> dict[str, Any]:
    return {
        "name": circle.name,
        "can_read": circle.pk in actor.readable_circles,
        "can_write": circle.pk in actor.direct_circles,
        "contains": sorted(inner.name for inner in circle.contains.all()),
    }


def show_person(person: Person) -> dict[str, Any]:
    clearance = {"rank": person.rank, "classes": person.classes}
    return {"name": person.name, "time_zone": person.time_zone, "active": person.is_active, **clearance}
