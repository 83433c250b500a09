from django.urls import path

from facts.transfer import api

urlpatterns = [
    path("api/v1/export", api.Export.as_view()),
]
