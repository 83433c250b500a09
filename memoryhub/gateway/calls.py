"""Running a tool, for REST and MCP alike."""

from contextlib import nullcontext
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.models import Scope
from core.tools.registry import Tool
from sessions_app.access import calling_from


def call_tool(actor: Actor, tool: Tool, arguments: Any) -> dict[str, Any]:
    """`arguments` have been through `clean_json`."""
    actor.require(tool.scope)
    # Naming a session may open it, and a refused write must leave nothing behind.
    with timezone.override(actor.person.zone), nullcontext() if tool.scope == Scope.READ else transaction.atomic():
        data = tool.input.read(arguments)
        if tool.calls_from_session:
            actor = calling_from(actor, data.pop("session", None), data.get("project", ""))
        return tool.function(actor, **data)
