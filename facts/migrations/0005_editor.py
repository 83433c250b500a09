from typing import Any

from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def copy_from_audit_log(apps: Apps, schema_editor: object) -> None:
    """In 0.1.0 an edit belonged to its editor. The log is read in order, so that an edit of an edit follows it."""
    facts = apps.get_model("facts", "Fact").objects.defer("vector", "sketch", "terms", "word_sketches")
    entries = apps.get_model("accounts", "AuditEntry").objects.filter(actor__isnull=False, details__has_key="version")
    for entry in entries.filter(action__in=["fact.edit", "fact.hold"]).order_by("pk").iterator():
        # One that was handed over since is left as it is.
        if new := facts.filter(pk=entry.details["version"], owner=entry.actor_id).first():
            old = facts.filter(pk=entry.details["fact"]).first()
            owner_id = old.owner_id if old and can_go_back(old, new) else new.owner_id
            facts.filter(pk=new.pk).update(editor=entry.actor_id, owner=owner_id)


def can_go_back(old: Any, new: Any) -> bool:
    """Only if the editor has not made it their own since, and the owner gains nothing that they cannot read today."""
    owner = old.owner
    same_label = (old.circles, old.rank, old.classes) == (new.circles, new.rank, new.classes)
    as_edited = old.superseded_by_id == new.pk and same_label and new.status != "draft" and not new.forgetting_id
    cleared = owner.is_active and owner.rank >= new.rank and set(new.classes) <= set(owner.classes)
    return bool(
        as_edited and cleared and owner.circles.filter(pk__in=new.circles).exists() and not new.sources.exists()
    )


class Migration(migrations.Migration):
    dependencies = [
        ("facts", "0004_held_and_upcoming_corrections"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            "fact",
            "editor",
            models.ForeignKey(
                settings.AUTH_USER_MODEL, models.SET_NULL, blank=True, db_index=False, null=True, related_name="+"
            ),
        ),
        migrations.AddIndex(
            "fact", models.Index(fields=["editor"], condition=models.Q(editor__isnull=False), name="fact_editor")
        ),
        migrations.RunPython(copy_from_audit_log, migrations.RunPython.noop),
    ]
