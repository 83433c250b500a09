"""What an agent is told of a forgetting: as much as its session may read."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from rest_framework import serializers

from core.accounts.actor import Actor
from core.accounts.models import Scope
from facts import receipts
from facts.evidence.parts import Part
from facts.evidence.wording import key_terms
from facts.forgetting import offers
from facts.forgetting.reach import Reach
from facts.models import Fact
from sessions_app.models import Message
from sessions_app.serializers import PlaceResponse, show_place

MAX_OFFERED = 10
EXCERPT_CHARACTERS = 300


class ExcerptResponse(PlaceResponse):
    message_id = serializers.UUIDField()
    excerpt = serializers.CharField(required=False, allow_blank=True, help_text="If the caller may read the message.")


class GoneResponse(PlaceResponse):
    message_id = serializers.UUIDField()
    whole = serializers.BooleanField(help_text="If not, only some of its sentences went.")


class SimilarResponse(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    excerpt = serializers.CharField()


class ForgetResponse(serializers.Serializer[Any]):
    forgotten = serializers.ListField(child=serializers.UUIDField(), help_text="The facts that were named.")
    also_forgotten = serializers.ListField(child=serializers.UUIDField(), help_text="Their older versions and twins.")
    messages = GoneResponse(many=True, help_text="What went with them.")
    also_mentioned_in = ExcerptResponse(many=True, help_text="Messages that may be about it, and stay.")
    similar_facts = SimilarResponse(many=True, help_text="Facts that may be about it, and stay.")
    degraded = serializers.ListField(child=serializers.CharField(), help_text="Why less may have been found, if so.")


def reply_for(actor: Actor, ids: Collection[UUID], reaches: Collection[Reach]) -> dict[str, Any]:
    own = [reach for reach in reaches if not reach.by_staff]
    offered = [message for reach in own for message in offers.offers(reach, actor, MAX_OFFERED)]
    gone = {message: part for reach in reaches for message, part in reach.messages.items()}
    readable = Message.objects.visible_to(actor.across_projects()).filter(pk__in=[message.pk for message in gone])
    went = readable.select_related("session").order_by("at", "seq")
    similar_ids = [fact.pk for reach in own for fact in reach.similar] if actor.has(Scope.READ) else []
    found = Fact.objects.visible_to(actor).in_bulk(similar_ids)
    similar = [found[pk] for pk in similar_ids if pk in found][:MAX_OFFERED]
    receipts.leave(actor, "forget", [fact.pk for fact in similar], [message.pk for message in offered])
    # Another project's message can be forgotten from here, but not read.
    in_project = set(Message.objects.visible_to(actor).filter(pk__in=[message.pk for message in offered]).only("pk"))
    terms = {term for reach in reaches for signs in reach.facts.values() for term in signs.statement.terms}
    along = [fact for reach in reaches for fact in reach.facts if fact.pk not in ids]
    return {
        "forgotten": list(dict.fromkeys(ids)),
        "also_forgotten": [fact.pk for fact in along if actor.shared_label in (None, fact.label)],
        "messages": [show_gone(actor, message, gone[message]) for message in went],
        "also_mentioned_in": [show(actor, message, terms, message in in_project) for message in offered],
        "similar_facts": [{"id": fact.pk, "excerpt": excerpt(fact.content, terms)} for fact in similar],
        "degraded": sorted({reason for reach in reaches for reason in reach.similarity.degraded}),
    }


def show(actor: Actor, message: Message, terms: set[str], is_readable: bool) -> dict[str, Any]:
    shown = show_place(actor, message) | {"message_id": message.pk}
    return shown | {"excerpt": excerpt(message.content, terms)} if is_readable and actor.has(Scope.READ) else shown


def show_gone(actor: Actor, message: Message, part: Part) -> dict[str, Any]:
    """Without its text: an agent is not to see that again."""
    return show_place(actor, message) | {"message_id": message.pk, "whole": part is None}


def excerpt(text: str, terms: set[str]) -> str:
    """The stretch that has most of the fact's words."""
    starts = range(0, max(len(text) - EXCERPT_CHARACTERS // 2, 1), EXCERPT_CHARACTERS // 2)
    start = max(starts, key=lambda place: len(terms & key_terms(text[place : place + EXCERPT_CHARACTERS])))
    end = start + EXCERPT_CHARACTERS
    return "…" * bool(start) + text[start:end] + "…" * (end < len(text))
