from collections.abc import Collection
from typing import Any
from uuid import UUID

from core.accounts.actor import Actor
from core.accounts.models import Scope
from core.api.inputs import Input, Text, session_field
from core.errors import Invalid
from core.tools.registry import tool
from facts import receipts
from facts.forgetting import forget
from facts.forgetting.replies import ForgetResponse, reply_for
from facts.tools import ids_field


class ForgetInput(Input):
    fact_ids = ids_field()
    message_ids = ids_field()
    reason = Text(max_length=1000, required=False, allow_blank=True)
    session = session_field()

    for_hosts = ("session",)


@tool(ForgetInput, ForgetResponse, Scope.FORGET)
def memory_forget(
    actor: Actor, fact_ids: Collection[UUID] = (), message_ids: Collection[UUID] = (), reason: str = ""
) -> dict[str, Any]:
    """Forget facts or messages that you were just shown. Use it only when the person asks. If any of
    `also_mentioned_in` or `similar_facts` reveal it too, call again with their ids. Skip it for a fact that has
    changed: supersede that."""
    if not fact_ids and not message_ids:
        raise Invalid("Name something to forget, in `fact_ids` or `message_ids`.", "fact_ids")
    receipts.require_shown(actor, fact_ids, "fact_ids")
    receipts.require_shown(actor, message_ids, "message_ids")
    message_ids = [*message_ids, *forget.chosen_by_model(actor, fact_ids, "fact_ids")]
    done = forget.forget(actor, fact_ids, reason, message_ids=message_ids, field="fact_ids")
    return reply_for(actor, fact_ids, done.values())
