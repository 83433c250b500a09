from django.urls import path

from core.accounts.views.circles import CircleDetail, CircleList
from core.accounts.views.people import PersonDetail, PersonList

urlpatterns = [
    path("circles", CircleList.as_view()),
    path("circles/<path:name>", CircleDetail.as_view()),
    path("people", PersonList.as_view()),
    path("people/<path:name>", PersonDetail.as_view()),
]
