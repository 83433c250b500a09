"""A person's activity log, in words."""

from collections import defaultdict

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.accounts.actor import Actor
from core.accounts.models import AuditEntry
from memoryhub.portal.decorators import page
from memoryhub.portal.facts.cards import by_ids
from memoryhub.portal.pagination import paged

WORDS = {
    "fact.remember": "Remembered a fact",
    "fact.learn": "Learnt from a session",
    "fact.edit": "Edited a fact",
    "fact.hold": "Made an edit that waits in Review",
    "fact.share": "Changed who reads a fact",
    "fact.status": "Marked a fact as {status}",
    "fact.undo_supersede": "Made a replaced fact live again",
    "fact.forget": "Forgot a fact",
    "fact.restore": "Restored what was forgotten",
    "fact.erase": "Erased what was forgotten",
    "fact.reveal": "Revealed a private fact of yours",
    "message.forget": "Forgot a message",
    "session.open": "Opened a shared session",
    "session.erase": "Erased a session",
    "job.retry": "Retried a job",
    "token.add": "Made a token",
    "token.revoke": "Revoked a token",
    "person.add": "Created your account",
    "person.first_admin": "Made you the first admin",
    "person.staff": "Changed whether you are an admin",
    "person.invite": "Made your invitation link",
    "person.reset_link": "Made a link that resets your password",
    "person.password": "Set your password",
    "person.clearance": "Set your clearance to rank {rank}",
    "person.time_zone": "Set your time zone to {time_zone}",
    "person.activate": "Activated your account",
    "person.deactivate": "Deactivated your account",
    "person.hand_over": "Handed you the shared facts of {former_owner}",
    "person.erase": "Erased everything that you owned",
    "person.erase_name": "Erased your name",
    "circle.add": "Created the circle {circle}",
    "circle.delete": "Deleted the circle {circle}",
    "circle.join": "Added you to {circle}",
    "circle.leave": "Removed you from {circle}",
    "circle.nest": "Let {circle}’s members read {contains}",
    "circle.unnest": "Stopped {circle}’s members reading {contains}",
    "person.export": "Exported your memory",
    "person.import": "Imported a file",
    "import.learn": "Asked for facts to be learnt from imported sessions",
    "backup.restore": "Restored a backup",
}


@page
def activity(request: HttpRequest, actor: Actor) -> HttpResponse:
    entries = actor.person.activity.select_related("actor", "token").order_by("-pk")
    # An agent's day of remembering must not bury the one line that says an admin read something.
    by_others = request.GET.get("by") == "others"
    found = paged(request, entries.exclude(actor=actor.person) if by_others else entries)
    about = {entry: fact_in(entry) for entry in found.rows}
    facts = by_ids(actor, list(filter(None, about.values())))
    rows = [(entry, in_words(entry), facts.get(fact_id)) for entry, fact_id in about.items()]
    context = {"page": found, "rows": rows, "tab": "others" if by_others else "activity"}
    return render(request, "portal/activity.html", context)


def in_words(entry: AuditEntry) -> str:
    words = WORDS.get(entry.action) or entry.action.replace(".", ": ").replace("_", " ").capitalize()
    return words.format_map(defaultdict(str, entry.details))


def fact_in(entry: AuditEntry) -> str:
    """The fact that the entry is about, if it is about one. It may have been forgotten since."""
    if not entry.action.startswith("fact."):
        return ""
    ids = [*entry.details.get("created", []), *entry.details.get("reinforced", [])]
    return entry.details.get("version") or entry.details.get("fact") or next(iter(ids), "")
