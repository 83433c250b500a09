from django.urls import path

from memoryhub.portal.sessions import browsing, transcript

urlpatterns = [
    path("sessions", browsing.sessions, name="sessions"),
    path("sessions/<uuid:id>", transcript.session, name="session"),
    path("sessions/<uuid:id>/erase", transcript.erase, name="erase-session"),
    path("sessions/<uuid:id>/<int:seq>", transcript.go_to, name="message-in-session"),
    path("sessions/<uuid:id>/<int:seq>/whole", transcript.whole_message, name="message"),
]
