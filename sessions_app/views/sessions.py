"""REST for sessions and their messages."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.accounts.actor import Actor
from core.accounts.labels import Label, circles_named
from core.accounts.models import Scope
from core.accounts.people import checked_classes
from core.accounts.views.base import BaseAPIView
from core.api.inputs import BoundedList, Input, Name, limit_field, names_field, rank_field, seq_field, session_field
from core.api.pagination import PageInput, page_of, paginate
from sessions_app import access, capture, lifecycle, shapes, signals
from sessions_app.models import Message, Session, Status
from sessions_app.serializers import SessionResponse, StoredMessageResponse, show_sessions, show_stored


def budget_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=100, max_value=10**7, **options)


def messages_field() -> BoundedList:
    shape = (
        "In OpenAI's or Anthropic's shape: `role` and `content`; optionally `id` (a resend is a no-op), `speaker`, "
        "`at`, `tool_calls` and `tool_call_id`."
    )
    return BoundedList(AnyObject(), max_length=limits.BATCH_MESSAGES, required=True, help_text=shape)


class AnyObject(serializers.DictField):
    def to_internal_value(self, data: Any) -> Any:
        return data  # `shapes` reads it, and names the field that is wrong


class LabelInput(Input):
    circle = serializers.CharField(max_length=100, required=False, help_text="Share it, as a group chat is shared.")
    rank = rank_field()
    classes = names_field()
    project = Name(500, required=False, allow_blank=True)
    title = Name(500, required=False, allow_blank=True)


def label_from(actor: Actor, data: dict[str, Any]) -> Label:
    circles = circles_named(actor, [data["circle"]] if "circle" in data else [], "circle")
    if actor.circle_id and not circles:
        circles = frozenset([actor.circle_id])
    return Label.of(circles, data.get("rank", 0), checked_classes(data.get("classes", [])))


class NewSession(LabelInput):
    key = session_field(required=True)
    budget_tokens = budget_field(required=False, help_text="Compact near this size. Asking for a context sets it too.")


class SessionChange(Input):
    title = Name(500, required=False, allow_blank=True)
    status = serializers.ChoiceField(Status.values, required=False, help_text="`active` resumes it.")
    budget_tokens = budget_field(required=False)


class SessionsQuery(PageInput):
    status = serializers.ChoiceField(Status.values, required=False, help_text="Archived ones are left out otherwise.")
    project = serializers.CharField(required=False)


class Batch(Input):
    messages = messages_field()
    expected_seq = seq_field(0, help_text="Refuse with 409 unless this is the session's last seq.")


class AppendResponse(serializers.Serializer[Any]):
    accepted = serializers.IntegerField()
    duplicates = serializers.IntegerField()
    last_seq = serializers.IntegerField()
    redacted = serializers.IntegerField()


class MessagesQuery(Input):
    after = seq_field(0, help_text="The last seq that you have.")
    limit = limit_field(100)


class MessagesResponse(serializers.Serializer[Any]):
    messages = StoredMessageResponse(many=True)
    last_seq = serializers.IntegerField()


class SessionView(BaseAPIView):
    def reply(self, session: Session, status: int = 200) -> Response:
        return Response(show_sessions(self.actor, [session])[0], status)


class SessionList(SessionView):
    def opens(self, session: str) -> bool:
        data = self.request.data if self.request.method == "POST" else None
        return isinstance(data, dict) and data.get("key") == session

    @extend_schema(operation_id="sessions_list", parameters=[SessionsQuery], responses=page_of(SessionResponse))
    def get(self, request: Request) -> Response:
        """The sessions that the caller may read, newest first."""
        query = SessionsQuery.read(request.query_params)
        sessions = Session.objects.visible_to(self.actor)
        if "project" in query:
            sessions = sessions.filter(project=self.actor.project_for(query["project"]))
        if "status" in query:
            sessions = sessions.filter(status=query["status"])
        else:
            sessions = sessions.exclude(status=Status.ARCHIVED)
        return paginate(request, sessions, query, lambda found: show_sessions(self.actor, found))

    @extend_schema(request=NewSession, responses={200: SessionResponse, 201: SessionResponse})
    @transaction.atomic
    def post(self, request: Request) -> Response:
        """Open a session. Opening it again with the same label returns it; with another, it is a conflict."""
        data = NewSession.read(request.data)
        details = {name: data[name] for name in data.keys() & {"project", "title"}}
        session, created = access.open_session(self.actor, data["key"], label_from(self.actor, data), **details)
        if "budget_tokens" in data:
            session = lifecycle.update(self.actor, str(session.pk), budget_tokens=data["budget_tokens"])
        return self.reply(session, 201 if created else 200)


class SessionDetail(SessionView):
    scopes = {"DELETE": Scope.ERASE}

    @extend_schema(responses=SessionResponse)
    def get(self, request: Request, session: str) -> Response:
        """A session, with its usage."""
        return self.reply(access.find(self.actor, session))

    @extend_schema(request=SessionChange, responses=SessionResponse)
    def patch(self, request: Request, session: str) -> Response:
        """Rename, finish, archive or resume a session."""
        return self.reply(lifecycle.update(self.actor, session, **SessionChange.read(request.data)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, session: str) -> Response:
        """Erase a session. In a shared one, other people's messages stay. So do facts that were drawn from it."""
        lifecycle.erase(self.actor, session)
        return Response(status=204)


class SetStatus(SessionView):
    status = Status.ACTIVE

    @extend_schema(request=None, responses=SessionResponse)
    def post(self, request: Request, session: str) -> Response:
        """The same as changing its `status`. A finished or archived session is learnt from at once."""
        return self.reply(lifecycle.update(self.actor, session, status=self.status))


class MessageList(BaseAPIView):
    def opens(self, session: str) -> bool:
        return self.request.method == "POST" and self.kwargs["session"] == session

    @extend_schema(parameters=[MessagesQuery], responses=MessagesResponse)
    def get(self, request: Request, session: str) -> Response:
        """Whole messages in order, tool and system ones too, for resuming."""
        query, found = MessagesQuery.read(request.query_params), access.find(self.actor, session)
        readable = Message.objects.visible_to(self.actor.across_projects())  # `find` has checked the project
        messages = readable.filter(session=found, seq__gt=query.get("after", 0))
        shown = list(map(show_stored, messages.order_by("seq")[: query["limit"]]))
        signals.messages_shown.send(None, actor=self.actor, ids=[message["message_id"] for message in shown])
        return Response({"messages": shown, "last_seq": found.last_seq})

    @extend_schema(request=Batch, responses=AppendResponse)
    def post(self, request: Request, session: str) -> Response:
        """Append messages. An unknown key opens a private session, or one of the circle in `Memoryhub-Circle`."""
        data = Batch.read(request.data)
        batch = shapes.read_messages(data["messages"])
        return Response(asdict(capture.append(self.actor, session, batch, expected_seq=data.get("expected_seq"))))
