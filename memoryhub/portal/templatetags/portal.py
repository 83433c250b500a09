from datetime import datetime
from typing import Any

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from core.accounts.actor import Actor
from core.accounts.models import Person
from memoryhub.portal.facts import review

register = template.Library()

# Strokes on a 20 by 20 grid.
ICONS = {
    "profile": "M10 3a3.2 3.2 0 1 0 0 6.4A3.2 3.2 0 0 0 10 3M3.5 17c.7-3 3.2-4.6 6.5-4.6s5.8 1.6 6.5 4.6",
    "memories": "M10 3l7.5 3.8L10 10.6 2.5 6.8zM2.5 10.2L10 14l7.5-3.8M2.5 13.6l7.5 3.8 7.5-3.8",
    "review": "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15M6.8 10.2l2.2 2.2 4.2-4.6",
    "forgotten": "M3.5 5.5h13M8 5.5V3h4v2.5M5 5.5l.8 11.5h8.4L15 5.5M8.5 9v5M11.5 9v5",
    "sessions": "M3 4h14v10H9l-4 3v-3H3zM6.5 7.5h7M6.5 10.5h4",
    "recall": "M9 3a6 6 0 1 0 0 12A6 6 0 0 0 9 3M13.4 13.4L17.5 17.5",
    "circles": "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15M10 8.5a3.4 3.4 0 1 0 0 6.8 3.4 3.4 0 0 0 0-6.8",
    "jobs": "M2.5 10H6l2.2-6 3.6 12 2.2-6h3.5",
    "connect": "M7.5 2.5v4M12.5 2.5v4M5 6.5h10V9a5 5 0 0 1-10 0zM10 14v3.5",
    "transfer": "M6.5 16V4M3.5 7l3-3 3 3M13.5 4v12M10.5 13l3 3 3-3",
    "account": "M3 6h7M14 6h3M3 14h3M10 14h7M12 4a2 2 0 1 0 0 4 2 2 0 0 0 0-4M8 12a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
    "admin": "M10 2.5l6.5 2.3v4.7c0 4-2.7 6.6-6.5 8-3.8-1.4-6.5-4-6.5-8V4.8z",
    "lock": "M5 9h10v8H5zM7 9V6.5a3 3 0 0 1 6 0V9",
    "menu": "M3 5.5h14M3 10h14M3 14.5h14",
}


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d="{}"/></svg>', ICONS[name])


@register.simple_tag(takes_context=True)
def nav_link(context: Any, name: str, label: str) -> str:
    """The current section's link is marked on its inner pages too."""
    url, path = reverse(name), context["request"].path
    current = "page" if path == url else "true" if path.startswith(f"{url}/") else "false"
    return format_html('<a href="{}" aria-current="{}">{}{}</a>', url, current, icon(name), label)


@register.simple_tag
def drafts_waiting(person: Person) -> str:
    return review.waiting(Actor(person))


@register.filter
def day(moment: datetime) -> str:
    local = timezone.localtime(moment)
    return time_element(local, f"{local.day} {local:%b %Y}")


@register.filter
def minute(moment: datetime) -> str:
    local = timezone.localtime(moment)
    return time_element(local, f"{local.day} {local:%b %Y, %H:%M}")


def time_element(local: datetime, text: str) -> str:
    return format_html('<time datetime="{}">{}</time>', local.isoformat(timespec="seconds"), text)


@register.filter
def clip(text: str, max_length: int) -> str:
    """Django's `truncatechars` walks the text a character at a time, which is slow on a page of long messages."""
    return text if len(text) <= max_length else f"{text[:max_length]}…"


@register.simple_tag
def filtered_memories(**filters: str) -> str:
    return reverse("memories", query=filters)
