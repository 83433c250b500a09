"""Messages as an agent would store them."""

import json


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def assistant(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def chatter(count, start=0):
    """Turns that differ from each other and are about nothing."""
    return [
        (assistant if n % 2 else user)(f"Step {n} of the rollout went through on host number {n * 7}.", id=f"m{n}")
        for n in range(start, start + count)
    ]


def call(name, call_id, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]}


def result(call_id, reply):
    return {"role": "tool", "tool_call_id": call_id, "content": json.dumps(reply)}


def use(caller, name, call_id, **arguments):
    """Call a tool, and return the two messages that an agent would store."""
    return call(f"mcp__memoryhub__{name}", call_id, **arguments), result(call_id, caller.tool(name, **arguments))
