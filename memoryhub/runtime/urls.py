from django.urls import path

from memoryhub.runtime import metrics

urlpatterns = [path("metrics", metrics.scrape, name="metrics")]
