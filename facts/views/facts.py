"""REST for facts."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.labels import shared_with
from core.accounts.models import Circle, Scope
from core.accounts.views.base import BaseAPIView
from core.api.inputs import Input, Name, Time, names_field, rank_field, session_field
from core.api.pagination import PageInput, page_of, paginate
from core.text.cleaning import normal
from facts import editing, reading, receipts
from facts.forgetting import erase, forget, restore
from facts.forgetting.replies import ForgetResponse, reply_for
from facts.models import Fact, Kind, Status
from facts.serializers import FactResponse, show
from facts.tools import content_field
from sessions_app import access


class FactsQuery(PageInput):
    kind = serializers.ChoiceField(Kind.values, required=False)
    tag = serializers.CharField(required=False)
    project = serializers.CharField(required=False, help_text="This project's facts, and those that have none.")
    circle = serializers.CharField(required=False)
    session = session_field()
    mine = serializers.BooleanField(required=False)
    as_of = Time(required=False, help_text="What was true then, in place of what is live.")
    status = serializers.ChoiceField(Status.values, default=Status.ACTIVE, help_text="Others list what you may edit.")


class FactChange(Input):
    content = content_field(required=False, help_text="New text makes a new version, with a new id.")
    kind = serializers.ChoiceField(Kind.values, required=False)
    tags = names_field()
    subject = serializers.CharField(max_length=200, required=False, allow_blank=True)
    project = Name(500, required=False, allow_blank=True)
    valid_from = Time(required=False)
    valid_until = Time(required=False, allow_null=True)


class Audience(Input):
    circles = names_field(required=True, help_text="None makes it private.")
    rank = rank_field()
    classes = names_field()


class StatusChange(Input):
    status = serializers.ChoiceField(Status.values)


class EraseQuery(Input):
    erase = serializers.BooleanField(default=False, help_text="Skip the 7 days. It needs the `erase` scope.")


class ForgetQuery(EraseQuery):
    dry_run = serializers.BooleanField(default=False, help_text="Say what would go, and change nothing.")


class HistoryResponse(serializers.Serializer[Any]):
    versions = FactResponse(many=True)


class ForgettingView(BaseAPIView):
    query = EraseQuery

    def scope_for(self, method: str) -> Scope:
        if method != "DELETE":
            return super().scope_for(method)
        return Scope.ERASE if self.erases else Scope.FORGET

    @property
    def erases(self) -> bool:
        return bool(self.request and self.query.read(self.request.query_params)["erase"])


class FactView(BaseAPIView):
    def shown(self, facts: Collection[Fact]) -> list[dict[str, Any]]:
        receipts.leave(self.actor, "read", (fact.pk for fact in facts))
        return show(self.actor, facts)

    def reply(self, fact: Fact) -> Response:
        """After a write, which a token may be allowed without being allowed to read."""
        if not self.actor.has(Scope.READ):
            return Response(status=204)
        return Response(self.shown([fact])[0])


class FactList(FactView):
    @extend_schema(operation_id="facts_list", parameters=[FactsQuery], responses=page_of(FactResponse))
    def get(self, request: Request) -> Response:
        """The live facts that the caller may read, newest first."""
        query, actor = FactsQuery.read(request.query_params), self.actor
        actor = actor.in_project(query["project"]) if "project" in query else actor
        if query["status"] == Status.ACTIVE:
            facts = Fact.objects.visible_to(actor).true_at(query.get("as_of"))
        else:
            facts = Fact.objects.viewable_by(actor).current().filter(status=query["status"])
        kinds, tags = ([query[name]] if name in query else [] for name in ("kind", "tag"))
        facts = reading.narrowed(facts, kinds=kinds, tags=tags)
        if "circle" in query:
            named = Circle.objects.filter(name=normal(query["circle"]), namespace=actor.person.namespace_id)
            facts = facts.filter(shared_with(named.values_list("pk", flat=True)))
        if "session" in query:
            facts = facts.filter(pk__in=reading.said_in(actor, access.find(actor, query["session"])).values("pk"))
        if "mine" in query:
            facts = facts.filter(Q(owner=actor.person) if query["mine"] else ~Q(owner=actor.person))
        return paginate(request, facts, query, self.shown)


class FactDetail(FactView, ForgettingView):
    query = ForgetQuery

    @extend_schema(responses=FactResponse)
    def get(self, request: Request, id: UUID) -> Response:
        """A live fact."""
        return self.reply(reading.live(self.actor, id))

    @extend_schema(request=FactChange, responses=FactResponse)
    def patch(self, request: Request, id: UUID) -> Response:
        """Edit a fact."""
        return self.reply(editing.edit(self.actor, id, **FactChange.read(request.data)))

    @extend_schema(parameters=[ForgetQuery], responses=ForgetResponse)
    def delete(self, request: Request, id: UUID) -> Response:
        """Forget a fact, with its older versions, its twins, and the messages that said it or went on about it."""
        actor, dry_run = self.actor, ForgetQuery.read(request.query_params)["dry_run"]
        if waiting := self.erases and restore.restorable(actor).filter(facts=id).first():
            reply = reply_for(actor, [id], [forget.what_went(waiting)])
            if not dry_run:
                erase.erase_now(actor, waiting)
            return Response(reply)
        message_ids = forget.chosen_by_model(actor, [id])
        if dry_run:
            return Response(reply_for(actor, [id], forget.plan(actor, [id], message_ids)))
        with transaction.atomic():
            [(forgetting, reach)] = forget.forget(actor, [id], message_ids=message_ids).items()
            if self.erases:
                erase.erase_now(actor, forgetting)
        return Response(reply_for(actor, [id], [reach]))


class History(FactView):
    @extend_schema(responses=HistoryResponse)
    def get(self, request: Request, id: UUID) -> Response:
        """The versions of a fact that the caller may read, oldest first. Any version's id will do."""
        return Response({"versions": self.shown(reading.history(self.actor, id))})


class Share(FactView):
    @extend_schema(request=Audience, responses=FactResponse)
    def post(self, request: Request, id: UUID) -> Response:
        """Change who reads a fact. Widening reveals this version alone; narrowing covers the older ones too."""
        return self.reply(editing.share(self.actor, id, **Audience.read(request.data)))


class SetStatus(FactView):
    @extend_schema(request=StatusChange, responses=FactResponse)
    def post(self, request: Request, id: UUID) -> Response:
        """Approve a draft, or deprecate, archive or revive a fact."""
        return self.reply(editing.set_status(self.actor, id, **StatusChange.read(request.data)))


class UndoSupersede(FactView):
    @extend_schema(request=None, responses=FactResponse)
    def post(self, request: Request, id: UUID) -> Response:
        """Make a superseded version live again."""
        return self.reply(editing.undo_supersede(self.actor, id))


class Restore(FactView):
    @extend_schema(request=None, responses=FactResponse)
    def post(self, request: Request, id: UUID) -> Response:
        """Bring back a fact that was forgotten in the last 7 days, with what went with it."""
        restore.restore(self.actor, facts=id)
        # Staff may restore what they may not read, such as an older version that was private.
        fact = Fact.objects.visible_to(self.actor).filter(pk=id).first()
        return self.reply(fact) if fact else Response(status=204)
