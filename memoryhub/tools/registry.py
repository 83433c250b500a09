"""The tools that agents call. Each is declared once, in an app's `tools.py`, and every door is made from this."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from rest_framework.serializers import Serializer

from memoryhub.accounts.actor import Actor
from memoryhub.accounts.models import Scope
from memoryhub.api.doors import calling_from
from memoryhub.api.inputs import Input

Function = Callable[..., dict[str, Any]]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    function: Function
    input: type[Input]
    output: type[Serializer[Any]]
    scope: Scope
    calls_from_session: bool  # whether the `session` argument is the calling session, or one to read

    def call(self, actor: Actor, arguments: Any) -> dict[str, Any]:
        """`arguments` have been through `clean_json`."""
        actor.require(self.scope)
        # Naming a session may open it, and a refused write must leave nothing behind.
        with timezone.override(actor.person.zone), nullcontext() if self.scope == Scope.READ else transaction.atomic():
            data = self.input.read(arguments)
            if actor.fixed_project:
                data.pop("project", None)
            if self.calls_from_session:
                actor = calling_from(actor, data.pop("session", None), data.get("project", ""))
            return self.function(actor, **data)


tools: dict[str, Tool] = {}


def tool(
    input: type[Input], output: type[Serializer[Any]], scope: Scope, *, calls_from_session: bool = True
) -> Callable[[Function], Function]:
    """The function's name is the tool's, and its docstring is what the model reads."""

    def register(function: Function) -> Function:
        name, description = function.__name__, " ".join(cleandoc(function.__doc__ or "").split())
        tools[name] = Tool(name, description, function, input, output, scope, calls_from_session)
        return function

    return register


def offered_to(actor: Actor) -> list[Tool]:
    """In a fixed order, so that a prompt which holds them stays cacheable."""
    return [tool for _, tool in sorted(tools.items()) if actor.has(tool.scope)]


def guidance(*, writing: bool = True) -> str:
    """What an agent is told about its memory."""
    text: str = import_string(f"facts.recall.guidance.{'GUIDANCE' if writing else 'READING'}")
    return text


def is_ours(name: str) -> bool:
    """Whether a tool call is one of ours. Hosts put a prefix, such as `mcp__memoryhub__`, before the name."""
    return name.endswith(tuple(tools))
