"""Sums what an agent's model calls cost, from either vendor's `usage` object."""

from typing import Any

from django.db.models import F

from core.accounts.actor import Actor
from core.errors import Invalid
from sessions_app import access
from sessions_app.models import Session

MAX_TOKENS = 10**9


def report(actor: Actor, handle: str, usage: dict[str, Any]) -> Session:
    session = access.find_writable(actor, handle)
    amounts = read(usage) | {"model_calls": 1}
    Session.objects.filter(pk=session.pk).update(**{name: F(name) + amount for name, amount in amounts.items()})
    return access.find_to_continue(actor, handle)


def read(usage: dict[str, Any]) -> dict[str, int]:
    chat_completions = usage.get("prompt_tokens") is not None
    sent, received = ("prompt", "completion") if chat_completions else ("input", "output")
    if usage.get(f"{sent}_tokens") is None:
        raise Invalid("Send the reply's `usage`, with `prompt_tokens` or `input_tokens`.", "usage")
    details = usage.get(f"{sent}_tokens_details") or {}
    if not isinstance(details, dict):
        raise Invalid("Send an object.", f"{sent}_tokens_details")

    total = count(usage, f"{sent}_tokens")
    cache_read = count(details, "cached_tokens") or count(usage, "cache_read_input_tokens")
    cache_write = count(details, "cache_write_tokens") or count(usage, "cache_creation_input_tokens")
    if not chat_completions and not details:
        total += cache_read + cache_write  # Anthropic leaves them out of its input; OpenAI counts them in
    if cache_read > total:
        raise Invalid("More tokens were read from the cache than were sent.", "usage")
    return {
        "input_tokens": total,
        "output_tokens": count(usage, f"{received}_tokens"),
        "cache_read_tokens": cache_read,
        "cache_write_tokens": cache_write,
    }


def count(source: dict[str, Any], name: str) -> int:
    value = source.get(name)
    if value is not None and (type(value) is not int or not 0 <= value <= MAX_TOKENS):
        raise Invalid("Send a whole number of tokens.", name)
    return value or 0
