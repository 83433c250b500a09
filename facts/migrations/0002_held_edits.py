from django.apps.registry import Apps
from django.db import migrations, models


def copy_from_audit_log(apps: Apps, schema_editor: object) -> None:
    """In 0.1.0 an edit was held for as long as the last entry that named its version was `fact.hold`."""
    facts, entries = apps.get_model("facts", "Fact").objects, apps.get_model("accounts", "AuditEntry").objects
    edits = entries.filter(action__in=["fact.hold", "fact.edit"], details__has_key="version").order_by("pk")
    for version, entry in {entry.details["version"]: entry for entry in edits}.items():
        if entry.action == "fact.hold" and facts.filter(pk=entry.details["fact"]).exists():
            facts.filter(pk=version).update(edit_of=entry.details["fact"])


class Migration(migrations.Migration):
    dependencies = [("facts", "0001_initial"), ("accounts", "0001_initial")]

    operations = [
        migrations.AlterModelOptions("forgetting", {"verbose_name_plural": "forgotten facts"}),
        migrations.AddField(
            "fact",
            "edit_of",
            models.ForeignKey("facts.fact", models.SET_NULL, blank=True, db_index=False, null=True, related_name="+"),
        ),
        migrations.AddIndex(
            "fact", models.Index(fields=["edit_of"], condition=models.Q(edit_of__isnull=False), name="fact_held_edit")
        ),
        migrations.RunPython(copy_from_audit_log, migrations.RunPython.noop),
    ]
