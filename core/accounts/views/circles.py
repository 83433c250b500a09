"""REST for circles."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts import circles, end_users, people
from core.accounts.actor import require_manager
from core.accounts.models import Circle
from core.accounts.serializers import (
    CircleChange,
    CircleResponse,
    NewCircle,
    show_circle,
)
from core.accounts.views.base import BaseAPIView
from core.api.pagination import PageInput, page_of, paginate
from core.errors import NotFound


class NamespaceView(BaseAPIView):
    needs_person = False

    @property
    def service_id(self) -> int | None:
        token = self.actor.token
        return token.person_id if token and token.is_service else None

    def managed_circle(self, name: str) -> Circle:
        require_manager(self.actor, self.service_id)
        return circles.named(name, self.service_id, "name")

    def circle_reply(self, circle: Circle, change: circles.AccessChange | None = None, status: int = 200) -> Response:
        members = sorted(person.name for person in circle.members.filter(erased_at=None))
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
            elif service:
                found[field] = [end_users.find(service, name, "members") for name in listed]
            else:
                found[field] = [people.named(name, None, "members") for name in listed]
        return circles.change(self.actor, circle, **found)


class CircleList(NamespaceView):
    @extend_schema(operation_id="circles_list", parameters=[PageInput], responses=page_of(CircleResponse))
    def get(self, request: Request) -> Response:
        """The circles that the caller reads or manages."""
        rows = Circle.objects.visible_to(self.actor).prefetch_related("contains")
        query = PageInput.read(request.query_params)
        return paginate(request, rows, query, lambda found: [show_circle(self.actor, circle) for circle in found])

    @extend_schema(request=NewCircle, responses={201: CircleResponse})
    @transaction.atomic
    def post(self, request: Request) -> Response:
        """Create a circle, or add to the one of that name. For staff, and for a service in its own namespace."""
        data = NewCircle.read(request.data)
        circle = circles.add(self.actor, data.pop("name"), self.service_id)
        return self.circle_reply(circle, self.change(circle, {f"add_{key}": data[key] for key in data}), 201)


class CircleDetail(NamespaceView):
    @extend_schema(responses=CircleResponse)
    def get(self, request: Request, name: str) -> Response:
        """A circle and its direct members."""
        if circle := Circle.objects.visible_to(self.actor).filter(name=people.checked_name(name)).first():
            return self.circle_reply(circle)
        raise NotFound("There is no such circle.", "name")

    @extend_schema(request=CircleChange, responses=CircleResponse)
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
