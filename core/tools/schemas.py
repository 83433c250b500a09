"""Tools as the function schemas that models read. They go into every prompt, so they say no more than they must."""

import json
from functools import lru_cache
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


@lru_cache(maxsize=1024)
def parameters(tool: Tool) -> dict[str, Any]:
    """Leaves out the fields in `for_hosts`, which a program sets and a model has no way to know."""
    hidden = getattr(tool.input, "for_hosts", ())
    fields = {name: field for name, field in tool.input().fields.items() if name not in hidden}
    properties = {name: field_schema(field) for name, field in fields.items()}
    required = [name for name, field in fields.items() if field.required]
    if tool.circle and "circles" in fields:
        # Left to itself a model leaves `circles` out, and the group would never find what it was asked to remember.
        ours = json.dumps([tool.circle], ensure_ascii=False)
        properties["circles"]["description"] = f"{ours} so that this group can find it, or [] for the speaker alone."
        required.append("circles")
    return {"type": "object", "properties": properties, "required": required}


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
