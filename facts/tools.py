from collections.abc import Collection
from typing import Any
from uuid import UUID

from rest_framework import serializers

from core import limits
from core.accounts.actor import Actor
from core.accounts.labels import shared_with
from core.accounts.models import Circle, Scope
from core.api.inputs import BoundedList, Input, Name, Text, Time, limit_field, names_field, session_field
from core.tools.registry import tool
from facts import reading, receipts, remembering
from facts.models import Fact, Kind, Status
from facts.serializers import FactResponse, show
from sessions_app.serializers import MessageResponse, show_message, show_place

MAX_SOURCES = 5
NOT_FOR_THE_GROUP = "This group chat will not find this fact. If it should, call again with {} in `circles`."


def ids_field(**options: Any) -> BoundedList:
    return BoundedList(serializers.UUIDField(), max_length=limits.RESULTS, **options)


def content_field(**options: Any) -> Text:
    too_long = f"A fact may be {limits.FACT_CHARACTERS:,} characters at most. Split it into short statements."
    return Text(max_length=limits.FACT_CHARACTERS, error_messages={"max_length": too_long}, **options)


class RememberInput(Input):
    content = content_field()
    kind = serializers.ChoiceField(Kind.values, required=False)
    tags = names_field()
    circles = names_field(help_text="Share with these. Omit for private.")
    valid_from = Time(required=False, help_text="ISO 8601")
    valid_until = Time(required=False, help_text="Needed if temporary")
    supersedes = ids_field(help_text="Ids of facts this replaces")
    subject = serializers.CharField(max_length=200, required=False, allow_blank=True)
    project = Name(500, required=False, allow_blank=True)
    draft = serializers.BooleanField(required=False)
    id = serializers.CharField(max_length=200, required=False)
    session = session_field()

    for_hosts = ("subject", "project", "draft", "id", "session")


class RememberResponse(serializers.Serializer[Any]):
    created = ids_field(required=True)
    superseded = ids_field(required=True, help_text="Holds the new fact itself if it is older than what it named.")
    reinforced = ids_field(required=True)
    not_superseded = serializers.ListField(child=serializers.DictField(), help_text="Each an `id` and a `reason`.")
    status = serializers.ChoiceField(Status.values, help_text="A draft awaits its owner's review.")
    redacted = serializers.IntegerField(help_text="How many secrets were taken out.")
    related = FactResponse(many=True)
    notice = serializers.CharField(required=False, help_text="From a shared session: that it will not find the fact.")


@tool(RememberInput, RememberResponse, Scope.WRITE)
def memory_remember(actor: Actor, **arguments: Any) -> dict[str, Any]:
    """Store one self-contained statement that will matter in later conversations: a preference, decision, correction
    or lesson. Skip small talk, task progress, secrets and what is easy to look up. If a fact in `related` is now
    wrong, call again with its id in `supersedes`."""
    remembered = remembering.remember(actor, **arguments)
    return remembered.reply | {"related": show(actor, remembered.related)} | notice(actor, remembered.reply)


def notice(actor: Actor, reply: dict[str, Any]) -> dict[str, str]:
    if not actor.shared_label:
        return {}
    stored = Fact.objects.filter(pk__in=reply["created"] + reply["reinforced"], forgetting=None)
    if not stored.exclude(shared_with(actor.shared_circles)).exists():
        return {}
    names = Circle.objects.filter(pk__in=actor.shared_label.circles).values_list("name", flat=True)
    return {"notice": NOT_FOR_THE_GROUP.format(", ".join(f'"{name}"' for name in names) or "its circle")}


class SearchInput(Input):
    query = Text()
    limit = limit_field()
    kinds = BoundedList(serializers.ChoiceField(Kind.values))
    tags = names_field()
    as_of = Time(required=False, help_text="What was true at this ISO time")
    project = Name(500, required=False, allow_blank=True)
    explain = serializers.BooleanField(required=False)
    session = session_field()

    for_hosts = ("project", "explain", "session")


class FoundFact(FactResponse):
    score = serializers.FloatField()
    signals = serializers.DictField(required=False, help_text="With `explain`: what the score is the sum of.")


class SearchResponse(serializers.Serializer[Any]):
    facts = FoundFact(many=True)
    upcoming = FactResponse(many=True, required=False, help_text="Corrections that hold only from their `valid_from`.")
    degraded = serializers.ListField(child=serializers.CharField(), help_text="Why a lane was left out, if one was.")


@tool(SearchInput, SearchResponse, Scope.READ)
def memory_search(actor: Actor, explain: bool = False, **arguments: Any) -> dict[str, Any]:
    """Find stored facts about the person, their team or project. Use it before answering from assumption or asking
    again. Skip it for general knowledge, or if the answer is already in the conversation."""
    results = reading.search(actor, **arguments)
    shown = show(actor, [hit.row for hit in results.hits])
    for fact, hit in zip(shown, results.hits, strict=True):
        fact["score"] = round(hit.score, 4)
        if explain:
            fact["signals"] = hit.signals
    upcoming = {"upcoming": show(actor, results.upcoming)} if results.upcoming else {}
    return {"facts": shown, **upcoming, "degraded": results.degraded}


class ReadInput(Input):
    fact_ids = ids_field(required=True, allow_empty=False)
    session = session_field()

    for_hosts = ("session",)


class ReadFact(FactResponse):
    sources = MessageResponse(many=True)


class ReadResponse(serializers.Serializer[Any]):
    facts = ReadFact(many=True)


@tool(ReadInput, ReadResponse, Scope.READ)
def memory_read(actor: Actor, fact_ids: Collection[UUID]) -> dict[str, Any]:
    """Read facts by id, with the messages they came from. Use it to check a fact's origin. Skip it if the search
    result is enough."""
    found = Fact.objects.visible_to(actor).live().in_bulk(fact_ids)
    if len(found) < len(set(fact_ids)):
        raise reading.no_fact("fact_ids")
    facts = [found[pk] for pk in dict.fromkeys(fact_ids)]
    receipts.leave(actor, "read", found)
    shown = show(actor, facts)
    for item, fact in zip(shown, facts, strict=True):
        sources = reading.sources(actor, fact)[:MAX_SOURCES]
        receipts.leave_for_messages(actor, [message.pk for message in sources])
        item["sources"] = [show_message(message) | show_place(actor, message) for message in sources]
    return {"facts": shown}
