from django.urls import path

from core.jobs.views import JobDetail, JobList, Retry, Status

urlpatterns = [
    path("status", Status.as_view()),
    path("jobs", JobList.as_view()),
    path("jobs/<uuid:id>", JobDetail.as_view()),
    path("jobs/<uuid:id>/retry", Retry.as_view()),
]
