from django.http import HttpRequest, HttpResponse
from django.urls import resolve

from memoryhub.ops.metrics import View

PATHS = ("/healthz", "/metrics")


def answer_probes(get_response: View) -> View:
    """Load balancers and Prometheus call a node by its address over plain HTTP, which Django would turn away."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path not in PATHS:
            return get_response(request)
        request.resolver_match = resolve(request.path)
        response: HttpResponse = request.resolver_match.func(request)
        return response

    return middleware
