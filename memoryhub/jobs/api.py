from typing import Any
from uuid import UUID

from django.db.models import Count, Q
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memoryhub.api.doors import Door
from memoryhub.api.pages import PageInput, page, page_of
from memoryhub.jobs import queue
from memoryhub.jobs.models import UNFINISHED, Job, State


class JobReply(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "subject", "state", "attempts", "result", "error", "created_at", "finished_at"]


class JobsQuery(PageInput):
    state = serializers.ChoiceField(State.values, required=False)
    kind = serializers.CharField(required=False)


class StatusReply(serializers.Serializer[Any]):
    pending_jobs = serializers.IntegerField()
    failed_jobs = serializers.IntegerField()


class Status(Door):
    @extend_schema(responses=StatusReply)
    def get(self, request: Request) -> Response:
        """Two zeros mean that all the caller has sent is fully indexed."""
        # Counts tell nothing private, and from a shared session too they must cover the caller's indexing.
        jobs = Job.objects.filter(owner=self.actor.person, state__in=[*UNFINISHED, State.FAILED])
        failed = Q(state=State.FAILED)
        return Response(
            jobs.aggregate(pending_jobs=Count("pk", filter=~failed), failed_jobs=Count("pk", filter=failed))
        )


class Jobs(Door):
    @extend_schema(operation_id="jobs_list", parameters=[JobsQuery], responses=page_of(JobReply))
    def get(self, request: Request) -> Response:
        """The caller's jobs, newest first."""
        query = JobsQuery.read(request.query_params)
        jobs = Job.objects.visible_to(self.actor).filter(
            **{key: query[key] for key in query.keys() & {"state", "kind"}}
        )
        return page(request, jobs, query, lambda found: list(JobReply(found, many=True).data))


class OneJob(Door):
    @extend_schema(responses=JobReply)
    def get(self, request: Request, id: UUID) -> Response:
        """What a job has produced, or why it failed."""
        return Response(JobReply(queue.find(self.actor, id)).data)


class Retry(Door):
    @extend_schema(request=None, responses=JobReply)
    def post(self, request: Request, id: UUID) -> Response:
        """Replace a failed job with a queued one."""
        return Response(JobReply(queue.retry(self.actor, id)).data)


urlpatterns = [
    path("status", Status.as_view()),
    path("jobs", Jobs.as_view()),
    path("jobs/<uuid:id>", OneJob.as_view()),
    path("jobs/<uuid:id>/retry", Retry.as_view()),
]
