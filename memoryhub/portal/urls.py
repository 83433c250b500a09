from django.contrib.auth.views import LogoutView
from django.urls import URLPattern, URLResolver, include, path

from memoryhub.portal import account, activity, circles, connect, jobs, login

urlpatterns: list[URLPattern | URLResolver] = [
    path("login", login.LogIn.as_view(), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
    path("link/<str:code>/first-run", login.first_run, name="first-run"),
    path("link/<str:code>/join", login.join, name="join"),
    path("connect", connect.connect, name="connect"),
    path("account", account.account, name="account"),
    path("account/tokens/<uuid:id>/revoke", account.revoke, name="revoke"),
    path("account/time-zone", account.time_zone, name="time-zone"),
    path("account/password", account.password, name="password"),
    path("account/activity", activity.activity, name="activity"),
    path("circles", circles.circles, name="circles"),
    path("jobs", jobs.jobs, name="jobs"),
    path("jobs/<uuid:id>/retry", jobs.retry, name="retry"),
    path("", include("memoryhub.portal.transfer.urls")),
    path("", include("memoryhub.portal.sessions.urls")),
    path("", include("memoryhub.portal.facts.urls")),
]
