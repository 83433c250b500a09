from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from memoryhub.api.health import healthz

api: list[URLPattern | URLResolver] = [
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path(
        "docs",
        SpectacularSwaggerSplitView.as_view(url_name="schema", template_name="portal/api_docs.html"),
        name="api-docs",
    ),
    path("", include("memoryhub.accounts.api")),
    path("", include("memoryhub.jobs.api")),
    path("", include("memoryhub.tools.api")),
    path("", include("sessions_app.api.urls")),
    path("", include("facts.api.urls")),
]

urlpatterns = [
    path("healthz", healthz),
    path("api/v1/", include(api)),
    path("admin/", admin.site.urls),
    path("", include("memoryhub.runtime.urls")),
    path("", include("memoryhub.portal.urls")),
    path("", include("facts.transfer.urls")),
]

handler400 = "memoryhub.api.problems.bad_request"
handler404 = "memoryhub.portal.errors.not_found"
handler500 = "memoryhub.portal.errors.server_error"
