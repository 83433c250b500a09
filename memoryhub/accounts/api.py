"""REST for circles, and for a service's own people."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memoryhub.accounts import circles, people
from memoryhub.accounts.actor import Actor, require_manager
from memoryhub.accounts.models import Circle, Person
from memoryhub.api.doors import Door
from memoryhub.api.inputs import Input, Many, names_field, rank_field
from memoryhub.api.pages import PageInput, page, page_of
from memoryhub.errors import Forbidden, NotFound


class NewCircle(Input):
    name = serializers.CharField(max_length=100)
    members = Many(serializers.CharField(max_length=200), max_length=1000)
    contains = names_field(help_text="Circles that this one's members may read.")


class CircleChange(Input):
    add_members = Many(serializers.CharField(max_length=200), max_length=1000)
    remove_members = Many(serializers.CharField(max_length=200), max_length=1000)
    add_contains = names_field()
    remove_contains = names_field()


class CircleReply(serializers.Serializer[Any]):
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


class PersonReply(PersonChange):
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


class NamespaceDoor(Door):
    needs_person = False

    @property
    def service_id(self) -> int | None:
        token = self.actor.token
        return token.person_id if token and token.is_service else None

    def managed_circle(self, name: str) -> Circle:
        require_manager(self.actor, self.service_id)
        return circles.named(name, self.service_id, "name")

    def circle_reply(self, circle: Circle, change: circles.AccessChange | None = None, status: int = 200) -> Response:
        members = sorted(person.name for person in circle.members.all())
        reply = show_circle(self.actor, circle) | {"members": members}
        return Response(reply | (asdict(change) if change else {}), status)

    def change(self, circle: Circle, names: dict[str, list[str]]) -> circles.AccessChange:
        self.actor.require_privacy()
        service = self.service_id
        found: dict[str, Any] = {}
        for field, listed in names.items():
            if field.endswith("contains"):
                found[field] = [circles.named(name, service, "contains") for name in listed]
            elif service and field == "add_members":
                found[field] = [people.end_user(service, name, "members") for name in listed]
            else:
                found[field] = [people.named(name, service, "members") for name in listed]
        return circles.change(self.actor, circle, **found)


class Circles(NamespaceDoor):
    @extend_schema(operation_id="circles_list", parameters=[PageInput], responses=page_of(CircleReply))
    def get(self, request: Request) -> Response:
        """The circles that the caller reads or manages."""
        rows = Circle.objects.visible_to(self.actor).prefetch_related("contains")
        query = PageInput.read(request.query_params)
        return page(request, rows, query, lambda found: [show_circle(self.actor, circle) for circle in found])

    @extend_schema(request=NewCircle, responses={201: CircleReply})
    @transaction.atomic
    def post(self, request: Request) -> Response:
        """Create a circle, or add to the one of that name. For staff, and for a service in its own namespace."""
        data = NewCircle.read(request.data)
        circle = circles.add(self.actor, data.pop("name"), self.service_id)
        return self.circle_reply(circle, self.change(circle, {f"add_{key}": data[key] for key in data}), 201)


class OneCircle(NamespaceDoor):
    @extend_schema(responses=CircleReply)
    def get(self, request: Request, name: str) -> Response:
        """A circle and its direct members."""
        if circle := Circle.objects.visible_to(self.actor).filter(name=people.checked_name(name)).first():
            return self.circle_reply(circle)
        raise NotFound("There is no such circle.", "name")

    @extend_schema(request=CircleChange, responses=CircleReply)
    @transaction.atomic
    def patch(self, request: Request, name: str) -> Response:
        """Change members or nesting. The reply says who gains access and who loses it."""
        circle = self.managed_circle(name)
        return self.circle_reply(circle, self.change(circle, CircleChange.read(request.data)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Delete a circle. What was shared with it stays with its owners."""
        self.actor.require_privacy()
        circles.delete(self.actor, self.managed_circle(name))
        return Response(status=204)


class ServiceDoor(NamespaceDoor):
    def require_service(self) -> int:
        self.actor.require_privacy()
        if not self.service_id:
            raise Forbidden("Only a service token has people of its own.", "Authorization")
        return self.service_id


class People(ServiceDoor):
    @extend_schema(operation_id="people_list", parameters=[PageInput], responses=page_of(PersonReply))
    def get(self, request: Request) -> Response:
        """The service's end users."""
        rows = Person.objects.filter(namespace=self.require_service())
        return page(request, rows, PageInput.read(request.query_params), lambda found: list(map(show_person, found)))


class OnePerson(ServiceDoor):
    @extend_schema(responses=PersonReply)
    def get(self, request: Request, name: str) -> Response:
        """One of the service's end users."""
        return Response(show_person(people.named(name, self.require_service(), "name")))

    @extend_schema(request=PersonChange, responses=PersonReply)
    @transaction.atomic
    def patch(self, request: Request, name: str) -> Response:
        """Set an end user's time zone or clearance, or deactivate them. They are created if need be."""
        person = people.end_user(self.require_service(), name)
        data = PersonChange.read(request.data)
        if "time_zone" in data:
            people.set_time_zone(self.actor, person, data["time_zone"])
        if "rank" in data or "classes" in data:
            people.set_clearance(self.actor, person, data.get("rank", person.rank), data.get("classes", person.classes))
        if "active" in data:
            people.set_active(self.actor, person, data["active"])
        return Response(show_person(person))


urlpatterns = [
    path("circles", Circles.as_view()),
    path("circles/<path:name>", OneCircle.as_view()),
    path("people", People.as_view()),
    path("people/<path:name>", OnePerson.as_view()),
]
