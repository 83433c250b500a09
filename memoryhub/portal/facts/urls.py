from django.urls import path

from memoryhub.portal.facts import fact, forgetting, memories, profile, recall, review, topic, writing

urlpatterns = [
    path("", profile.home, name="profile"),
    path("memories", memories.memories, name="memories"),
    path("memories/add", writing.add, name="add-fact"),
    path("memories/readers", writing.would_read, name="readers"),
    path("memories/forget", forgetting.forget_facts, name="forget"),
    path("memories/forget-about", topic.forget_about, name="forget-about"),
    path("memories/<uuid:id>", fact.fact, name="fact"),
    path("memories/<uuid:id>/edit", writing.edit, name="edit-fact"),
    path("memories/<uuid:id>/share", writing.share, name="share-fact"),
    path("memories/<uuid:id>/status", writing.set_status, name="fact-status"),
    path("memories/<uuid:id>/undo-supersede", writing.undo_supersede, name="undo-supersede"),
    path("review", review.review, name="review"),
    path("review/count", review.count, name="review-count"),
    path("review/<uuid:id>/approve", review.approve, name="approve"),
    path("forgotten", forgetting.forgotten, name="forgotten"),
    path("forgotten/<uuid:id>/restore", forgetting.bring_back, name="restore"),
    path("forgotten/<uuid:id>/erase", forgetting.erase_now, name="erase-now"),
    path("sessions/<uuid:id>/<int:seq>/forget", forgetting.forget_message, name="forget-message"),
    path("recall", recall.try_recall, name="recall"),
    path("account/erase", forgetting.erase_everything, name="erase-everything"),
]
