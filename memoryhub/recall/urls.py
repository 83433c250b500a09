from django.urls import path

from memoryhub.recall import views

urlpatterns = [
    path("recall", views.Recall.as_view()),
    path("sessions/<str:session>/context", views.Context.as_view()),
]
