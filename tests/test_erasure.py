"""No model that holds users' text escapes forgetting."""

import pytest
from django.apps import apps
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.test.utils import isolate_apps

from memoryhub.erasure import TEXT_STORES

OURS = ("core.", "sessions_app.", "facts.", "memoryhub.")
TEXT = (models.CharField, models.TextField, models.JSONField, models.BinaryField)
# Fields that can hold text, but hold none from a memory or a conversation.
NO_MEMORY = {
    "accounts.Person": {"password", "username", "time_zone", "classes", "link_nonce"},
    "accounts.Circle": {"name"},
    "accounts.Token": {"name", "digest", "scopes"},
    "accounts.AuditEntry": {"action", "details"},  # ids and names
    "facts.Episode": {"reply"},  # ids and counts
}


def unlisted_text(model):
    if model in {store.model for store in TEXT_STORES}:
        return set()
    fields = {one.name: one.base_field if isinstance(one, ArrayField) else one for one in model._meta.get_fields()}
    return {name for name, one in fields.items() if isinstance(one, TEXT)} - NO_MEMORY.get(model._meta.label, set())


@pytest.mark.parametrize("model", [model for model in apps.get_models() if model.__module__.startswith(OURS)])
def test_a_model_that_holds_text_is_on_the_list(model):
    assert unlisted_text(model) == set(), "Add it to memoryhub/erasure.py, or say here why it holds no memory."


@isolate_apps("facts")
def test_a_new_model_would_be_noticed():
    class Highlight(models.Model):
        quote = models.TextField()
        cues = ArrayField(models.CharField())
        rank = models.IntegerField()

        class Meta:
            app_label = "facts"

    assert unlisted_text(Highlight) == {"quote", "cues"}


@pytest.mark.parametrize("store", TEXT_STORES, ids=lambda store: store.model.__name__)
def test_erasing_a_person_reaches_each_model_on_the_list(store):
    parents = [
        field.related_model
        for field in store.model._meta.get_fields()
        if field.many_to_one and field.remote_field.on_delete is models.CASCADE and not field.null
    ]
    assert store.erase_owned or (store.parent in parents and store.parent in [one.model for one in TEXT_STORES])


def test_a_model_that_does_not_look_for_copies_is_known_to_hold_none():
    without = {store.model.__name__ for store in TEXT_STORES if not store.remove_copies}
    assert without == {"Passage", "Cut", "Fact", "Forgetting", "Receipt", "Upload", "Chunk", "Job"}
