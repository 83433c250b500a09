from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from core.accounts import circles, nesting
from core.accounts.actor import Actor
from core.accounts.admin.actions import action
from core.accounts.admin.base import ReadOnlyModelAdmin
from core.accounts.admin.steps import ActionForm, Effects, Step
from core.accounts.admin.widgets import CIRCLES, PEOPLE
from core.accounts.models import Circle, Person
from core.errors import Invalid

MAX_NAMES = 50


def listed(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMES:,} more" if len(names) > MAX_NAMES else ""
    return ", ".join(names[:MAX_NAMES]) + more


def effects_of(change: circles.AccessChange) -> Effects:
    lines = [f"{listed(names)} can now read {circle}." for circle, names in change.gained.items()]
    lines += [f"{listed(names)} can no longer read {circle}." for circle, names in change.lost.items()]
    return Effects(lines or ["Nobody gains or loses the right to read."])


class NewCircleForm(ActionForm):
    name = forms.CharField()


def add(actor: Actor, name: str) -> str:
    return f"{circles.add(actor, name)} is ready. Open it to add members."


class CircleChangeForm(ActionForm):
    add_members = forms.ModelMultipleChoiceField(Person.objects.all(), required=False, widget=PEOPLE)
    add_contains = forms.ModelMultipleChoiceField(
        Circle.objects.all(), label="Let its members read", required=False, widget=CIRCLES
    )

    def fit(self, rows: list[Circle]) -> None:
        members, inner = rows[0].members.order_by("username"), rows[0].contains.order_by("name")
        self.offer_removal("remove_members", "Remove members", members, PEOPLE)
        self.offer_removal("remove_contains", "Stop its members reading", inner, CIRCLES)
        self.order_fields(["add_members", "remove_members"])

    def offer_removal(self, name: str, label: str, rows: QuerySet[Any], search: forms.Widget) -> None:
        if count := rows.count():
            widget = forms.CheckboxSelectMultiple() if count <= MAX_NAMES else search
            self.fields[name] = forms.ModelMultipleChoiceField(rows, label=label, required=False, widget=widget)


@action(
    "Change members and nesting",
    CircleChangeForm,
    "You will see who gains or loses access before it is saved.",
    max_rows=1,
)
def change(actor: Actor, rows: list[Circle], **changes: QuerySet[Any]) -> Effects:
    if not any(changes.values()):
        raise Invalid("Choose something to add or remove.")
    return effects_of(circles.change(actor, rows[0], **{name: list(chosen) for name, chosen in changes.items()}))


@action("Delete", ActionForm, "What was shared with it stays with its owners. This cannot be undone.", max_rows=1)
def delete(actor: Actor, rows: list[Circle]) -> Effects:
    affected = nesting.inside([rows[0].pk])
    before = circles.readers(affected)
    circles.delete(actor, Circle.objects.get(pk=rows[0].pk))  # a copy, since Django clears a deleted row's id
    return effects_of(circles.AccessChange({}, circles.by_circle(before - circles.readers(affected))))


@admin.register(Circle)
class CircleAdmin(ReadOnlyModelAdmin):
    introduction = "Members write to their circle, and read it and every circle that it contains."
    adding = Step("Add a circle", add, NewCircleForm)
    actions = [change, delete]
    list_display = ["name", "size", "nested", "service"]
    search_fields = ["name"]
    ordering = ["-namespace_id", "name"]
    fields = ["name", "service", "member_names", "reads", "read_by", "created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Circle]:
        rows = Circle.objects.select_related("namespace").prefetch_related("contains")
        return rows.annotate(size=Count("members")).order_by(*self.ordering)

    @admin.display(description="members", ordering="size")
    def size(self, circle: Any) -> int:
        return int(circle.size)

    @admin.display(description="contains")
    def nested(self, circle: Circle) -> str:
        return listed(sorted(inner.name for inner in circle.contains.all()))

    def service(self, circle: Circle) -> str:
        return str(circle.namespace or "")

    @admin.display(description="members")
    def member_names(self, circle: Circle) -> str:
        return listed([person.name for person in circle.members.order_by("username")]) or "None yet."

    @admin.display(description="its members read")
    def reads(self, circle: Circle) -> str:
        inner = others(circle, nesting.inside([circle.pk]))
        return f"{circle}'s members can read {listed(inner)}." if inner else "No other circle."

    @admin.display(description="also read by")
    def read_by(self, circle: Circle) -> str:
        outer = others(circle, nesting.around([circle.pk]))
        return "\n".join(f"{name}'s members can read {circle}." for name in outer) or "No other circle."

    def offers(self, action: str, row: Circle) -> bool:
        return not (action == "delete" and row.is_everyone)


def others(circle: Circle, ids: frozenset[int]) -> list[str]:
    return sorted(Circle.objects.filter(pk__in=ids - {circle.pk}).values_list("name", flat=True))
