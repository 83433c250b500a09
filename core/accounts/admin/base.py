"""The base of every admin page. It only shows rows: each change is an action that calls a write function."""

from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse

from core.accounts.actor import Actor
from core.accounts.admin.steps import Step
from core.accounts.models import Person
from core.text.cleaning import clean


def moderator(request: HttpRequest) -> Actor:
    return Actor(cast(Person, request.user), moderating=True)


class ReadOnlyModelAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    introduction = ""
    adding: Step | None = None  # its function takes the actor and the form's fields
    change_form_template = "admin/row.html"
    change_list_template = "admin/rows.html"
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.adding is not None

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: Any, request: HttpRequest | None = None) -> bool:
        """Django would filter by any column in the address, and so spell out private text or a password's hash."""
        offered = set()
        for entry in self.list_filter:
            offered |= {entry, f"{entry}__exact"} if isinstance(entry, str) else {cast(Any, entry).parameter_name}
        return lookup in offered and "\0" not in value

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return super().get_search_results(request, queryset, clean(search_term))

    def get_urls(self) -> list[Any]:
        return [url for url in super().get_urls() if not (url.name or "").endswith(("_history", "_delete"))]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        return None if "\0" in object_id else super().get_object(request, object_id)

    def offers(self, action: str, row: Any) -> bool:
        """Whether the row's own page has a button for this action. The write function still decides."""
        return True

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": str(self.opts.verbose_name_plural).capitalize()})

    def response_action(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        try:
            for chosen in request.POST.getlist(ACTION_CHECKBOX_NAME):
                self.opts.pk.to_python(chosen)
        except ValidationError:
            raise BadRequest from None
        return super().response_action(request, *args, **options)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **options: Any) -> HttpResponse:
        choices = self.get_action_choices(request, default_choices=[])
        context["buttons"] = [(name, label) for name, label in choices if self.offers(name, options["obj"])]
        context |= {"title": self.title_of(options["obj"]), "subtitle": None}
        return super().render_change_form(request, context, *args, **options)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.adding:
            raise PermissionDenied
        return self.adding.respond(self, request, moderator(request), None)

    def title_of(self, row: Any) -> str:
        return str(row)
