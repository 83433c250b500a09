from django.apps.registry import Apps
from django.db import migrations, models


def copy_from_audit_log(apps: Apps, schema_editor: object) -> None:
    """0.1.0 stamped a link with the id of its audit entry. With that id as the nonce, open links go on working."""
    people, entries = apps.get_model("accounts", "Person").objects, apps.get_model("accounts", "AuditEntry").objects
    links = entries.filter(action__in=["person.invite", "person.reset_link"])
    for person_id, newest in links.values_list("person").annotate(models.Max("pk")):
        people.filter(pk=person_id).update(link_nonce=str(newest))
    for entry in entries.filter(action="person.first_admin").order_by("pk").values("person", "created_at"):
        people.filter(pk=entry["person"]).update(first_admin_at=entry["created_at"])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.AddField("person", "link_nonce", models.CharField(blank=True, editable=False, max_length=32)),
        migrations.AddField("person", "first_admin_at", models.DateTimeField(editable=False, null=True)),
        migrations.RunPython(copy_from_audit_log, migrations.RunPython.noop),
    ]
