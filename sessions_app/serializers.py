"""Sessions and messages as agents see them."""

from collections.abc import Collection
from typing import Any

from rest_framework import serializers

from core.accounts.actor import Actor
from core.accounts.labels import circle_names
from sessions_app.models import Message, Passage, Role, Session, Status, Summary

EXCERPT_CHARACTERS = 4_000


class UsageResponse(serializers.Serializer[Any]):
    model_calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField(help_text="Cached ones included.")
    output_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    cache_hit_rate = serializers.FloatField(allow_null=True)


class SessionResponse(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    key = serializers.CharField()
    session = serializers.CharField(help_text="What to pass to mean this session: its key if yours, else its id.")
    title = serializers.CharField(allow_blank=True)
    project = serializers.CharField(allow_blank=True)
    circle = serializers.CharField(allow_null=True)
    rank = serializers.IntegerField()
    classes = serializers.ListField(child=serializers.CharField())
    status = serializers.ChoiceField(Status.values)
    last_seq = serializers.IntegerField()
    epoch = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    last_message_at = serializers.DateTimeField()
    usage = UsageResponse(required=False)


class PlaceResponse(serializers.Serializer[Any]):
    session = serializers.CharField(help_text="With `seq` as `around`, session_search scrolls here.")
    seq = serializers.IntegerField()
    role = serializers.ChoiceField(Role.values)
    at = serializers.DateTimeField()


class MessageResponse(serializers.Serializer[Any]):
    message_id = serializers.UUIDField()
    seq = serializers.IntegerField()
    role = serializers.ChoiceField(Role.values)
    speaker = serializers.CharField(allow_blank=True)
    at = serializers.DateTimeField()
    content = serializers.CharField(allow_blank=True)
    truncated = serializers.BooleanField(required=False, help_text="The message is longer than this.")


class StoredMessageResponse(MessageResponse):
    id = serializers.CharField(allow_null=True)
    tool_calls = serializers.ListField(child=serializers.DictField(), required=False)
    tool_call_id = serializers.CharField(required=False)
    forgotten = serializers.BooleanField()


class SummaryResponse(serializers.ModelSerializer[Summary]):
    class Meta:
        model = Summary
        fields = ["epoch", "through_seq", "content", "written_by", "rescued", "tokens_saved", "created_at"]


USAGE_FIELDS = tuple(map(str, UsageResponse().fields))
SESSION_FIELDS = tuple(
    name for name in map(str, SessionResponse().fields) if name not in ("session", "circle", "usage")
)


def show_usage(session: Session) -> dict[str, Any]:
    return {name: getattr(session, name) for name in USAGE_FIELDS}


def show_sessions(actor: Actor, sessions: Collection[Session], usage: bool = True) -> list[dict[str, Any]]:
    circles = circle_names(sessions)
    return [
        {name: getattr(session, name) for name in SESSION_FIELDS}
        | {"session": session.handle_for(actor), "circle": next(map(circles.get, session.circles), None)}
        | ({"usage": show_usage(session)} if usage else {})
        for session in sessions
    ]


def show_place(actor: Actor, row: Message | Passage) -> dict[str, Any]:
    return {"session": row.session.handle_for(actor), "seq": row.seq, "role": row.role, "at": row.at}


def show_message(message: Message, max_length: int | None = EXCERPT_CHARACTERS) -> dict[str, Any]:
    shown = {name: getattr(message, name) for name in ("seq", "role", "speaker", "at")}
    shown |= {"message_id": message.pk, "content": message.text[:max_length]}
    return shown | {"truncated": True} if max_length and len(message.text) > max_length else shown


def show_stored(message: Message) -> dict[str, Any]:
    """All of a message, in OpenAI's shape, for resuming."""
    shown = show_message(message, None)
    shown |= {"id": message.client_id or None, "content": message.content, "forgotten": bool(message.forgotten_at)}
    if message.tool_calls:
        shown["tool_calls"] = list(map(openai_call, message.tool_calls))
    if message.tool_call_id:
        shown["tool_call_id"] = message.tool_call_id
    return shown


def openai_call(call: dict[str, str]) -> dict[str, Any]:
    return {"id": call["id"], "type": "function", "function": {"name": call["name"], "arguments": call["arguments"]}}
