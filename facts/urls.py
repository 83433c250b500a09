from django.urls import path

from facts.views import facts, forgotten, learning

urlpatterns = [
    path("facts", facts.FactList.as_view()),
    path("facts/<uuid:id>", facts.FactDetail.as_view()),
    path("facts/<uuid:id>/history", facts.History.as_view()),
    path("facts/<uuid:id>/share", facts.Share.as_view()),
    path("facts/<uuid:id>/status", facts.SetStatus.as_view()),
    path("facts/<uuid:id>/undo-supersede", facts.UndoSupersede.as_view()),
    path("facts/<uuid:id>/restore", facts.Restore.as_view()),
    path("forgotten", forgotten.ForgottenList.as_view()),
    path("forgotten/<uuid:id>", forgotten.ForgottenDetail.as_view()),
    path("forgotten/<uuid:id>/restore", forgotten.RestoreForgotten.as_view()),
    path("sessions/<str:session>/messages/<int:seq>", forgotten.MessageDetail.as_view()),
    path("me", forgotten.Me.as_view()),
    path("profile", learning.Profile.as_view()),
    path("episodes", learning.Episodes.as_view()),
]
