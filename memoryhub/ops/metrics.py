"""Prometheus metrics. Requests are counted by each node; the rest is read from the database at each scrape."""

import os
import time
from collections.abc import Callable, Iterator
from hmac import compare_digest

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from core.api import problems
from core.api.body_limit import Application, Event, Receive, Send
from core.jobs.models import UNFINISHED, Job, State
from core.jobs.registry import kinds
from memoryhub.portal.live.listener import listener

View = Callable[[HttpRequest], HttpResponse]

METHODS = {"GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"}
COUNTED_STATES = [*UNFINISHED, State.FAILED]

registry = CollectorRegistry()
requests = Histogram(
    "memoryhub_request_seconds", "Time to answer a request", ["route", "method", "status"], registry=None
)


def count(route: str, method: str | None, status: int, started: float) -> None:
    requests.labels(route, method if method in METHODS else "other", status).observe(time.perf_counter() - started)


def count_requests(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        # Nothing that a caller chose becomes a label: a path can hold a name or a one-time link.
        route = request.resolver_match.route if request.resolver_match else "other"
        count(route, request.method, response.status_code, started)
        return response

    return middleware


def counted(route: str, application: Application) -> Application:
    """For an ASGI application beside Django, whose middleware never sees its requests."""

    async def counting(scope: Event, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def sending(event: Event) -> None:
            if event["type"] == "http.response.start":
                count(route, scope["method"], event["status"], started)
            await send(event)

        await application(scope, receive, sending)

    return counting


class Gauges(Collector):
    def collect(self) -> Iterator[Metric]:
        sockets = sum(map(len, list(listener.inboxes.values())))
        yield GaugeMetricFamily("memoryhub_sockets", "Live-update sockets open on this process", sockets)
        try:
            stored = [job_counts(), job_delay(), database_size()]
        except DatabaseError:
            stored = []
        yield GaugeMetricFamily("memoryhub_database_up", "Whether the database answers", bool(stored))
        yield from stored


def job_counts() -> Metric:
    rows = Job.objects.filter(state__in=COUNTED_STATES).values_list("kind", "state").annotate(Count("pk"))
    counts = {(kind, state): count for kind, state, count in rows}
    gauge = GaugeMetricFamily("memoryhub_jobs", "Jobs that are not done", labels=["kind", "state"])
    for kind in sorted(kinds):
        for state in COUNTED_STATES:
            gauge.add_metric([kind, state.value], counts.get((kind, state.value), 0))
    return gauge


def job_delay() -> Metric:
    oldest = Job.objects.due().aggregate(at=Min("due_at"))["at"]
    seconds = (timezone.now() - oldest).total_seconds() if oldest else 0
    return GaugeMetricFamily("memoryhub_job_delay_seconds", "How long the oldest due job has waited", seconds)


def database_size() -> Metric:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return GaugeMetricFamily("memoryhub_database_bytes", "The size of the database", cursor.fetchone()[0])


registry.register(MultiProcessCollector(None) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else requests)  # type: ignore[no-untyped-call]
registry.register(Gauges())
ProcessCollector(registry=registry)


@require_safe
def scrape(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return problems.respond(problems.document(404, "Metrics are off. Set MEMORYHUB_METRICS_TOKEN."))
    if not compare_digest(
        request.headers.get("Authorization", "").encode(), f"Bearer {settings.METRICS_TOKEN}".encode()
    ):
        detail = "Send `Bearer` and the value of MEMORYHUB_METRICS_TOKEN."
        return problems.respond(problems.document(401, detail, "Authorization"))
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
