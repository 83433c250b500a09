from django.urls import path

from memoryhub.portal.transfer import pages

urlpatterns = [
    path("transfer", pages.transfer, name="transfer"),
    path("transfer/export", pages.download, name="transfer-export"),
    path("transfer/uploads", pages.begin, name="transfer-begin"),
    path("transfer/uploads/<uuid:id>/<int:number>", pages.chunk),
    path("transfer/uploads/<uuid:id>/cancel", pages.cancel, name="transfer-cancel"),
    path("transfer/learn/<int:through>", pages.learn, name="transfer-learn"),
    path("transfer/learn/stop", pages.stop_learning, name="transfer-stop-learning"),
]
