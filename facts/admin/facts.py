from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from core.accounts.admin.base import ReadOnlyModelAdmin
from core.accounts.labels import circle_names
from core.accounts.models import Circle, Person
from core.text.cleaning import clean
from facts import versions
from facts.admin import actions
from facts.admin.masking import masked
from facts.models import SHARED_AND_REVIEWED, Fact, Status
from sessions_app.access import as_id


class AudienceFilter(admin.SimpleListFilter):
    title = parameter_name = "audience"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        circles = Circle.objects.filter(namespace=None).order_by("name")
        return [("shared", "Shared"), ("private", "Private or draft"), *((str(one.pk), one.name) for one in circles)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Fact]) -> QuerySet[Fact]:
        choice = self.value() or ""
        if choice in ("shared", "private"):
            return queryset.filter(SHARED_AND_REVIEWED if choice == "shared" else ~SHARED_AND_REVIEWED)
        return (
            queryset.filter(SHARED_AND_REVIEWED, circles__contains=[int(choice)])
            if choice in dict(self.lookup_choices)
            else queryset
        )


@admin.register(Fact)
class FactAdmin(ReadOnlyModelAdmin):
    introduction = "Shared facts can be moderated. Private ones and drafts are masked, and a search never reads them."
    actions = [
        actions.deprecate,
        actions.archive,
        actions.activate,
        actions.undo_supersede,
        actions.forget,
        actions.reveal,
    ]
    list_display = ["text", "owner", "audience", "kind", "state", "created_at"]
    list_filter = [AudienceFilter, "status", "kind"]
    search_fields = ["owner__username", "=id"]
    search_help_text = "Words in a shared fact, an owner's name, or a fact's id."
    ordering = ["-created_at"]
    fields = [
        *["whole_text", "owner", "editor", "audience", "rank", "classes", "kind", "state", "tag_names", "about"],
        *["project_name", "valid_from", "valid_until", "superseded_at", "superseded_by", "reinforced", "created_at"],
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Fact]:
        return versions.all_facts().filter(forgetting=None).select_related("owner").order_by(*self.ordering)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        page = super().get_changelist_instance(request)
        names = circle_names(page.result_list)
        for fact in page.result_list:
            fact.circle_names = names
        return page

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if not (words := clean(search_term).split()):
            return queryset, False
        # Django's own search would spell out the id and the owner's name of every fact.
        if pk := as_id(words[0]):
            return queryset.filter(pk=pk), False
        owners = Person.objects.filter(*(Q(username__icontains=word) for word in words))
        by_text = Q(SHARED_AND_REVIEWED, *(Q(content__icontains=word) for word in words))
        return queryset.filter(by_text | Q(owner__in=owners)), False

    def text(self, fact: Fact) -> str:
        return masked(fact, Truncator(fact.content).chars(160))

    @admin.display(description="text")
    def whole_text(self, fact: Fact) -> str:
        return masked(fact, fact.content)

    @admin.display(description="tags")
    def tag_names(self, fact: Fact) -> str:
        return masked(fact, ", ".join(fact.tags))

    @admin.display(description="subject")
    def about(self, fact: Fact) -> str:
        return masked(fact, fact.subject)

    @admin.display(description="project")
    def project_name(self, fact: Fact) -> str:
        return masked(fact, fact.project)

    def audience(self, fact: Any) -> str:
        names = fact.circle_names if hasattr(fact, "circle_names") else circle_names([fact])
        return ", ".join(names.get(pk, "a deleted circle") for pk in fact.circles) or "Its owner"

    def state(self, fact: Fact) -> str:
        return fact.state.capitalize()

    def offers(self, action: str, row: Fact) -> bool:
        if not row.is_shared:
            return action == "reveal"
        if action == "undo_supersede":
            return row.can_undo_supersede
        offered: dict[str, list[str]] = {
            Status.ACTIVE: ["deprecate", "archive"],
            Status.DEPRECATED: ["activate", "archive"],
            Status.ARCHIVED: ["activate"],
        }
        return action in ["forget", *offered.get(row.state, [])]

    def title_of(self, row: Fact) -> str:
        return f"{row.owner}: {self.text(row)}"
