"""A person's live facts as Markdown, for reading."""

import re
from typing import IO

from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import circle_names
from facts.models import Fact, Kind

TITLE = "# MemoryHub: what is remembered about"
HEADINGS = {
    Kind.IDENTITY: "Identity",
    Kind.PREFERENCE: "Preferences",
    Kind.FACT: "Facts",
    Kind.EVENT: "Events",
    Kind.TEMPORARY: "For the time being",
    Kind.ENVIRONMENT: "Environment",
    Kind.CONVENTION: "Conventions",
    Kind.EXPERIENCE: "Lessons",
}
# What a viewer would take for markup: anywhere, and at the start of an item.
MARKUP = re.compile(r"[\\`*\[<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+-]")
NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")


def write(actor: Actor, file: IO[bytes]) -> int:
    """Returns how many facts there were."""
    live = Fact.objects.visible_to(actor).live().filter(owner=actor.person)
    names = circle_names(live.shared().only("circles"))
    today = timezone.localdate(timezone=actor.person.zone)
    file.write(f"{TITLE} {as_text(actor.person.name)}\n\nLive facts on {today}.\n".encode())
    count = 0
    for kind, heading in HEADINGS.items():
        for number, fact in enumerate(live.filter(kind=kind).order_by("project", "valid_from", "pk").iterator()):
            if not number:
                file.write(f"\n## {heading}\n\n".encode())
            file.write(f"- {as_text(fact.content)} *({as_text(details(actor, fact, names))})*\n".encode())
            count += 1
    return count


def details(actor: Actor, fact: Fact, names: dict[int, str]) -> str:
    zone = actor.person.zone
    labelled = {
        "since": fact.valid_from.astimezone(zone).date(),
        "until": fact.valid_until and fact.valid_until.astimezone(zone).date(),
        "about": fact.subject,
        "project": fact.project,
        "tags": ", ".join(fact.tags),
        "shared with": ", ".join(sorted(names[pk] for pk in fact.circles if pk in names)),
    }
    return "; ".join(f"{name} {value}" for name, value in labelled.items() if value)


def as_text(text: str) -> str:
    return NUMBERED.sub(r"\1\\\2", MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
