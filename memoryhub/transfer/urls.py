from django.urls import path

from memoryhub.transfer import views

urlpatterns = [path("export", views.Export.as_view())]
