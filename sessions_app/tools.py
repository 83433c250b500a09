from typing import Any

from rest_framework import serializers

from core.accounts.actor import Actor
from core.accounts.models import Scope
from core.api.inputs import Input, Name, Text, Time, limit_field, seq_field, session_field
from core.errors import Invalid
from core.search.engine import Hit
from core.text.cleaning import normal
from core.tools.registry import tool
from sessions_app import access, reading, scratchpad, signals
from sessions_app.models import Passage
from sessions_app.serializers import (
    MessageResponse,
    PlaceResponse,
    SessionResponse,
    show_message,
    show_place,
    show_sessions,
)


class SessionSearchInput(Input):
    query = Text(required=False, allow_blank=True)
    session = session_field()
    around = seq_field(help_text="A hit's seq")
    limit = limit_field()
    since = Time(required=False, help_text="ISO 8601")
    until = Time(required=False)
    now = Time(required=False)
    project = Name(500, required=False, allow_blank=True)
    explain = serializers.BooleanField(required=False)

    for_hosts = ("now", "project", "explain")


class HitResponse(PlaceResponse, MessageResponse):
    score = serializers.FloatField()
    signals = serializers.DictField(required=False, help_text="With `explain`: what the score is the sum of.")


class SessionSearchResponse(serializers.Serializer[Any]):
    mode = serializers.ChoiceField(["discover", "scroll", "read", "browse"])
    hits = HitResponse(many=True, required=False)
    degraded = serializers.ListField(child=serializers.CharField(), required=False)
    session = serializers.CharField(required=False)
    messages = MessageResponse(many=True, required=False)
    left_out = serializers.IntegerField(required=False, help_text="How many lie between the head and the tail.")
    last_seq = serializers.IntegerField(required=False)
    sessions = SessionResponse(many=True, required=False)


@tool(SessionSearchInput, SessionSearchResponse, Scope.READ, calls_from_session=False)
def session_search(
    actor: Actor,
    limit: int,
    query: str = "",
    session: str | None = None,
    around: int | None = None,
    explain: bool = False,
    **filters: Any,
) -> dict[str, Any]:
    """Look through past conversations. `query` finds messages; `session` with `around` shows a hit in context;
    `session` alone shows its start and end; no arguments lists recent sessions. Use it when the person refers to
    something said before. Skip it if memory_search has the answer."""
    found = access.find_spoken_in(actor, session) if session else None
    if around and not found:
        raise Invalid("`around` needs the session to scroll in.", "session")
    if query and not around:
        results = reading.discover(actor, query, limit=limit, session=found, **filters)
        hits = [show_hit(actor, hit, explain) for hit in results.hits]
        return {"mode": "discover", "hits": noted(actor, hits), "degraded": results.degraded}
    if not found:
        sessions = reading.browse(actor, filters.get("project", "")).filter(last_seq__gt=0)
        bounds = {"last_message_at__gte": filters.get("since"), "last_message_at__lt": filters.get("until")}
        sessions = sessions.filter(**{lookup: bound for lookup, bound in bounds.items() if bound})
        return {"mode": "browse", "sessions": show_sessions(actor, list(sessions[:limit]), usage=False)}

    place = {"session": found.handle_for(actor), "last_seq": found.last_seq}
    if around:
        window = reading.scroll(actor, found, around, limit // 2)
        return {"mode": "scroll", **place, "messages": noted(actor, list(map(show_message, window)))}
    excerpt = reading.read(actor, found, limit)
    return {
        "mode": "read",
        **place,
        "messages": noted(actor, list(map(show_message, excerpt.messages))),
        "left_out": excerpt.left_out,
    }


def noted(actor: Actor, shown: list[dict[str, Any]]) -> list[dict[str, Any]]:
    signals.messages_shown.send(None, actor=actor, ids=[message["message_id"] for message in shown])
    return shown


def show_hit(actor: Actor, hit: Hit[Passage], explain: bool) -> dict[str, Any]:
    passage = hit.row
    shown = show_place(actor, passage) | {"speaker": passage.speaker, "content": passage.content}
    shown |= {"message_id": passage.message_id, "score": round(hit.score, 4)}
    return shown | {"signals": hit.signals} if explain else shown


class ScratchpadInput(Input):
    key = serializers.CharField(max_length=200, required=False)
    value = Text(required=False, allow_blank=True, trim_whitespace=False, help_text="Empty removes the key")
    session = session_field()

    for_hosts = ("session",)


class ScratchpadResponse(serializers.Serializer[Any]):
    values = serializers.DictField(required=False)
    redacted = serializers.IntegerField(required=False)


@tool(ScratchpadInput, ScratchpadResponse, Scope.WRITE)
def session_scratchpad(actor: Actor, key: str | None = None, value: str | None = None) -> dict[str, Any]:
    """Keep working notes for this conversation only: `key` and `value` to write, no value to read. They survive
    compaction. Skip it for anything that matters later: use memory_remember."""
    if not actor.session_id:
        raise Invalid("A scratchpad belongs to a session. Name one, or send the Memoryhub-Session header.", "session")
    session = access.find_to_continue(actor, str(actor.session_id))
    if value is not None:
        if not key:
            raise Invalid("Name the key to write.", "key")
        return {"redacted": scratchpad.write(actor, session, {key: value or None})}
    actor.require(Scope.READ)
    values = scratchpad.read(actor, session)
    return {"values": {name: kept for name, kept in values.items() if key is None or normal(key) == name}}
