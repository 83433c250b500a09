from django.contrib import admin
from django.utils.text import Truncator

from core.accounts.admin.base import ReadOnlyModelAdmin
from core.accounts.models import AuditEntry


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyModelAdmin):
    introduction = "Who did what to whose data. Entries hold ids and names, never a memory's text."
    list_display = ["created_at", "by", "action", "person", "summary"]
    list_filter = ["action"]
    list_select_related = ["actor", "person"]
    search_fields = ["actor__username", "person__username", "details"]
    search_help_text = "A name, or the id of a fact, session or token."
    ordering = ["-pk"]
    fields = ["created_at", "by", "token", "action", "person", "details"]

    def by(self, entry: AuditEntry) -> str:
        return str(entry.actor or "the server")

    @admin.display(description="details")
    def summary(self, entry: AuditEntry) -> str:
        shown = {name: ", ".join(map(str, v)) if isinstance(v, list) else v for name, v in entry.details.items()}
        return Truncator("; ".join(f"{name}: {value}" for name, value in shown.items() if value != "")).chars(100)
