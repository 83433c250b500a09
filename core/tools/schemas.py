"""Tools as the function schemas that models read. They go into every prompt, so they say no more than they must."""

from functools import cache
from typing import Any

from rest_framework import serializers

from core.accounts.models import Scope
from core.tools.registry import Tool

TYPES = {serializers.IntegerField: "integer", serializers.BooleanField: "boolean", serializers.ListField: "array"}


def field_schema(field: Any) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": next((name for kind, name in TYPES.items() if isinstance(field, kind)), "string")}
    if isinstance(field, serializers.ListField):
        schema["items"] = field_schema(field.child)
    if isinstance(field, serializers.ChoiceField):
        schema["enum"] = list(field.choices)
    if field.help_text:
        schema["description"] = str(field.help_text)
    return schema


@cache
def parameters(tool: Tool) -> dict[str, Any]:
    """Leaves out the fields in `for_hosts`, which a program sets and a model has no way to know."""
    hidden = getattr(tool.input, "for_hosts", ())
    fields = {name: field for name, field in tool.input().fields.items() if name not in hidden}
    return {
        "type": "object",
        "properties": {name: field_schema(field) for name, field in fields.items()},
        "required": [name for name, field in fields.items() if field.required],
    }


def for_openai(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": parameters(tool)}
    return {"type": "function", "function": function}


def for_anthropic(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "input_schema": parameters(tool)}


def for_mcp(tool: Tool) -> dict[str, Any]:
    hints = {
        "readOnlyHint": tool.scope == Scope.READ,
        "destructiveHint": tool.scope in (Scope.FORGET, Scope.ERASE),
        "openWorldHint": False,
    }
    return {"name": tool.name, "description": tool.description, "inputSchema": parameters(tool), "annotations": hints}
