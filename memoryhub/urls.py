from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

api: list[URLPattern | URLResolver] = [
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path(
        "docs",
        SpectacularSwaggerSplitView.as_view(url_name="schema", template_name="portal/api_docs.html"),
        name="api-docs",
    ),
    path("", include("core.accounts.urls")),
    path("", include("core.jobs.urls")),
    path("", include("memoryhub.gateway.urls")),
    path("", include("sessions_app.urls")),
    path("", include("facts.urls")),
    path("", include("memoryhub.recall.urls")),
    path("", include("memoryhub.transfer.urls")),
]

urlpatterns = [
    path("api/v1/", include(api)),
    path("admin/", admin.site.urls),
    path("", include("memoryhub.ops.urls")),
    path("", include("memoryhub.portal.urls")),
]

handler400 = "core.api.problems.bad_request"
handler404 = "memoryhub.portal.errors.not_found"
handler500 = "memoryhub.portal.errors.server_error"
