from uuid import UUID

from django.db.models import Count, Q
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.views.base import BaseAPIView
from core.api.pagination import page_of, paginate
from core.jobs import queue
from core.jobs.models import UNFINISHED, Job, State
from core.jobs.serializers import JobResponse, JobsQuery, StatusResponse


class Status(BaseAPIView):
    @extend_schema(responses=StatusResponse)
    def get(self, request: Request) -> Response:
        """Two zeros mean that all the caller has sent is fully indexed."""
        # Counts tell nothing private, and from a shared session too they must cover the caller's indexing.
        jobs = Job.objects.filter(owner=self.actor.person, state__in=[*UNFINISHED, State.FAILED])
        failed = Q(state=State.FAILED)
        return Response(
            jobs.aggregate(pending_jobs=Count("pk", filter=~failed), failed_jobs=Count("pk", filter=failed))
        )


class JobList(BaseAPIView):
    @extend_schema(operation_id="jobs_list", parameters=[JobsQuery], responses=page_of(JobResponse))
    def get(self, request: Request) -> Response:
        """The caller's jobs, newest first."""
        query = JobsQuery.read(request.query_params)
        jobs = Job.objects.visible_to(self.actor).filter(
            **{key: query[key] for key in query.keys() & {"state", "kind"}}
        )
        return paginate(request, jobs, query, lambda found: list(JobResponse(found, many=True).data))


class JobDetail(BaseAPIView):
    @extend_schema(responses=JobResponse)
    def get(self, request: Request, id: UUID) -> Response:
        """What a job has produced, or why it failed."""
        return Response(JobResponse(queue.find(self.actor, id)).data)


class Retry(BaseAPIView):
    @extend_schema(request=None, responses=JobResponse)
    def post(self, request: Request, id: UUID) -> Response:
        """Replace a failed job with a queued one."""
        return Response(JobResponse(queue.retry(self.actor, id)).data)
