"""A session's context, with memory in it."""

from typing import Any

from core.accounts.actor import Actor
from core.tools import schemas
from core.tools.registry import offered_to
from memoryhub.recall import guidance, recall, snapshot, turn
from sessions_app import access
from sessions_app.context import build, vendors
from sessions_app.models import Message

MEMORY_SHARE = 8  # the snapshot and the turn block each take an eighth of the budget at most


def for_session(
    actor: Actor,
    handle: str,
    budget_tokens: int,
    system: str | None = None,
    tools: list[Any] | None = None,
    memory: bool = True,
) -> build.Built:
    session = access.find_to_continue(actor, handle)
    actor = access.inside(actor, session).in_project()
    if tools is None:
        ours = [schemas.for_anthropic(tool) for tool in offered_to(actor)]
        tools = ours if memory and build.tokens_of_tools(ours) <= budget_tokens // 2 else []
    tools = [vendors.read_tool(tool, f"tools[{number}]") for number, tool in enumerate(tools)]
    added = memory_for(actor, budget_tokens) if memory else build.Memory()
    return build.build(actor, session, system, tools, budget_tokens, added)


def memory_for(actor: Actor, budget_tokens: int) -> build.Memory:
    share = budget_tokens // MEMORY_SHARE
    frozen = snapshot.current(actor, min(snapshot.TOKENS, share))
    tokens = min(recall.TOKENS, share)

    def turn_block(question: Message, first_seq: int) -> str:
        known = turn.Known(frozen, first_seq, exact=True)
        return recall.for_turn(actor, question.content, known, tokens).text

    return build.Memory(guidance.GUIDANCE, frozen.text, tokens, turn_block)
