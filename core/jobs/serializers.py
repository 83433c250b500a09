from typing import Any

from rest_framework import serializers

from core.api.pagination import PageInput
from core.jobs.models import Job, State


class JobResponse(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "subject", "state", "attempts", "result", "error", "created_at", "finished_at"]


class JobsQuery(PageInput):
    state = serializers.ChoiceField(State.values, required=False)
    kind = serializers.CharField(required=False)


class StatusResponse(serializers.Serializer[Any]):
    pending_jobs = serializers.IntegerField()
    failed_jobs = serializers.IntegerField()
