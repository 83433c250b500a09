from django.urls import path

from memoryhub.ops import health, metrics

urlpatterns = [path("healthz", health.healthz), path("metrics", metrics.scrape, name="metrics")]
