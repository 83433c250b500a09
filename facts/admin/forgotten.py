from django.contrib import admin
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from core.accounts.actor import Actor
from core.accounts.admin.actions import action, counted
from core.accounts.admin.base import ReadOnlyModelAdmin, moderator
from facts import versions
from facts.forgetting import restore as restoring
from facts.models import RESTORE_WINDOW, Fact, Forgetting


@action("Restore")
def restore(actor: Actor, rows: list[Forgetting]) -> str:
    facts = [fact for forgetting in rows for fact in versions.newest_among(forgetting.facts.all())]
    for forgetting in rows:  # newest first, the order in which a chain of versions comes back whole
        restoring.restore(Actor(actor.person), pk=forgetting.pk)
    return f"Restored {counted(facts, 'fact')}."


@admin.register(Forgetting)
class ForgettingAdmin(ReadOnlyModelAdmin):
    introduction = f"Shared facts that staff forgot. Each is erased after {RESTORE_WINDOW.days} days unless restored."
    actions = [restore]
    list_display = fields = ("text", "owner", "reason", "created_at", "erased_at")
    ordering = ["-created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Forgetting]:
        actor = moderator(request)
        # Forgetting a fact of one's own is not marked as staff's doing, even here.
        own_shared = Fact.objects.shared().filter(owner=actor.person).values("forgetting")
        rows = restoring.restorable(actor) | restoring.restorable(Actor(actor.person)).filter(pk__in=own_shared)
        shared = versions.all_facts().shared().order_by("-version")
        return rows.select_related("owner").prefetch_related(Prefetch("facts", shared))

    def text(self, forgetting: Forgetting) -> str:
        facts = versions.newest_among(forgetting.facts.all())
        return " · ".join(Truncator(fact.content).chars(300) for fact in facts)

    def title_of(self, row: Forgetting) -> str:
        return f"{row.owner}: {self.text(row)}"
