from django.urls import path

from sessions_app.models import Status
from sessions_app.views import sessions, state

urlpatterns = [
    path("sessions", sessions.SessionList.as_view()),
    path("sessions/<str:session>", sessions.SessionDetail.as_view()),
    path("sessions/<str:session>/finish", sessions.SetStatus.as_view(status=Status.FINISHED)),
    path("sessions/<str:session>/archive", sessions.SetStatus.as_view(status=Status.ARCHIVED)),
    path("sessions/<str:session>/resume", sessions.SetStatus.as_view(status=Status.ACTIVE)),
    path("sessions/<str:session>/messages", sessions.MessageList.as_view()),
    path("sessions/<str:session>/compact", state.Compact.as_view()),
    path("sessions/<str:session>/rescue", state.Rescue.as_view()),
    path("sessions/<str:session>/summaries", state.Summaries.as_view()),
    path("sessions/<str:session>/scratchpad", state.Scratchpad.as_view()),
    path("sessions/<str:session>/usage", state.Usage.as_view()),
]
