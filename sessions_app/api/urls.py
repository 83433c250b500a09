from django.urls import path

from sessions_app.api import sessions, state
from sessions_app.models import Status

urlpatterns = [
    path("sessions", sessions.Sessions.as_view()),
    path("sessions/<session>", sessions.OneSession.as_view()),
    path("sessions/<session>/finish", sessions.SetStatus.as_view(status=Status.FINISHED)),
    path("sessions/<session>/archive", sessions.SetStatus.as_view(status=Status.ARCHIVED)),
    path("sessions/<session>/resume", sessions.SetStatus.as_view(status=Status.ACTIVE)),
    path("sessions/<session>/messages", sessions.Messages.as_view()),
    path("sessions/<session>/compact", state.Compact.as_view()),
    path("sessions/<session>/rescue", state.Rescue.as_view()),
    path("sessions/<session>/summaries", state.Summaries.as_view()),
    path("sessions/<session>/scratchpad", state.Scratchpad.as_view()),
    path("sessions/<session>/usage", state.Usage.as_view()),
]
