"""The tools that agents call. Each is declared once, in an app's `tools.py`, and every interface is made from this."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import cleandoc
from typing import Any

from rest_framework.serializers import Serializer

from core.accounts.actor import Actor
from core.accounts.models import Circle, Scope
from core.api.inputs import Input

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
    circle: str = ""  # as it is offered in a shared session: that session's circle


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
    offered = [tool for _, tool in sorted(tools.items()) if actor.has(tool.scope)]
    if actor.shared_label and (circle := Circle.objects.filter(pk__in=actor.shared_label.circles).first()):
        return [replace(tool, circle=circle.name) for tool in offered]
    return offered


def may_be_ours(name: str) -> bool:
    """Hosts put the server's name before a tool's, as in `mcp__memoryhub__memory_search`, and people choose it."""
    return name.endswith(tuple(tools))


def is_ours(name: str) -> bool:
    return name in tools or (may_be_ours(name) and "memoryhub" in re.sub(r"[\W_]", "", name.lower()))
