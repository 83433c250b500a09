from collections.abc import Collection
from typing import Any
from uuid import UUID

from rest_framework import serializers

from core.accounts.actor import Actor
from core.accounts.models import Scope
from core.api.inputs import Text
from core.tools.registry import tool
from facts import receipts
from facts.forgetting import forget
from facts.models import Fact
from facts.tools import ReadInput, ids_field
from sessions_app.serializers import PlaceResponse, show_place


class ForgetInput(ReadInput):
    reason = Text(max_length=1000, required=False, allow_blank=True)


class ForgetResponse(serializers.Serializer[Any]):
    forgotten = ids_field(required=True)
    also_mentioned_in = PlaceResponse(many=True, help_text="Messages that say it too. They stay unless forgotten.")


def forgotten_reply(actor: Actor, facts: list[Fact]) -> dict[str, Any]:
    mentions = {message.pk: message for fact in facts for message in forget.other_mentions(actor, fact)}
    places = [show_place(actor, message) for message in mentions.values()]
    return {"forgotten": [fact.pk for fact in facts], "also_mentioned_in": places}


@tool(ForgetInput, ForgetResponse, Scope.FORGET)
def memory_forget(actor: Actor, fact_ids: Collection[UUID], reason: str = "") -> dict[str, Any]:
    """Forget facts that you were just shown, and the messages they came from. Use it only when the person asks. Skip
    it for a fact that has changed: supersede that instead."""
    receipts.require_shown(actor, fact_ids)
    return forgotten_reply(actor, forget.forget(actor, fact_ids, reason, "fact_ids"))
