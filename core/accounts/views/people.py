"""REST for a service's own people."""

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts import end_users, people
from core.accounts.models import Person, Scope
from core.accounts.serializers import (
    PersonChange,
    PersonResponse,
    show_person,
)
from core.accounts.views.circles import NamespaceView
from core.api.pagination import PageInput, page_of, paginate
from core.errors import Forbidden
from core.locks import lock_person


class ServiceView(NamespaceView):
    def require_service(self) -> int:
        self.actor.require_privacy()
        if not self.service_id:
            raise Forbidden("Only a service token has people of its own.", "Authorization")
        return self.service_id


class PersonList(ServiceView):
    @extend_schema(operation_id="people_list", parameters=[PageInput], responses=page_of(PersonResponse))
    def get(self, request: Request) -> Response:
        """The service's end users."""
        rows = Person.objects.filter(namespace=self.require_service(), erased_at=None)
        return paginate(
            request, rows, PageInput.read(request.query_params), lambda found: list(map(show_person, found))
        )


class PersonDetail(ServiceView):
    scopes = {"DELETE": Scope.ERASE}

    @extend_schema(responses=PersonResponse)
    def get(self, request: Request, name: str) -> Response:
        """One of the service's end users."""
        return Response(show_person(people.named(name, self.require_service(), "name")))

    @extend_schema(request=PersonChange, responses=PersonResponse)
    @transaction.atomic
    def patch(self, request: Request, name: str) -> Response:
        """Set an end user's time zone or clearance, or deactivate them. They are created if need be."""
        person = people.end_user(self.require_service(), name)
        data = PersonChange.read(request.data)
        lock_person(person.pk)
        person.refresh_from_db()  # or a change of rank would undo one of classes that came at the same moment
        if "time_zone" in data:
            people.set_time_zone(self.actor, person, data["time_zone"])
        if "rank" in data or "classes" in data:
            people.set_clearance(self.actor, person, data.get("rank", person.rank), data.get("classes", person.classes))
        if "active" in data:
            people.set_active(self.actor, person, data["active"])
        return Response(show_person(person))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Erase an end user: all that they own, their name, their circles and their clearance."""
        end_users.delete(self.actor, end_users.find(self.require_service(), name))
        return Response(status=204)
