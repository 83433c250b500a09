from django.urls import path

from facts.api import facts, forgotten, recall

urlpatterns = [
    path("facts", facts.Facts.as_view()),
    path("facts/<uuid:id>", facts.OneFact.as_view()),
    path("facts/<uuid:id>/history", facts.History.as_view()),
    path("facts/<uuid:id>/share", facts.Share.as_view()),
    path("facts/<uuid:id>/status", facts.SetStatus.as_view()),
    path("facts/<uuid:id>/undo-supersede", facts.UndoSupersede.as_view()),
    path("facts/<uuid:id>/restore", facts.Restore.as_view()),
    path("forgotten", forgotten.Forgotten.as_view()),
    path("forgotten/<uuid:id>", forgotten.OneForgotten.as_view()),
    path("forgotten/<uuid:id>/restore", forgotten.RestoreForgotten.as_view()),
    path("sessions/<str:session>/messages/<int:seq>", forgotten.OneMessage.as_view()),
    path("me", forgotten.Me.as_view()),
    path("recall", recall.Recall.as_view()),
    path("sessions/<str:session>/context", recall.Context.as_view()),
    path("profile", recall.Profile.as_view()),
    path("episodes", recall.Episodes.as_view()),
]
