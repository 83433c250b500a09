from uuid import UUID

from django.apps.registry import Apps
from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models
from django.utils import timezone


def copy_from_replies(apps: Apps, schema_editor: object) -> None:
    """In 0.1.0 only the stored reply tells which facts a draft named. Approving it checks each of them again."""
    facts, episodes = apps.get_model("facts", "Fact").objects, apps.get_model("facts", "Episode").objects
    named: dict[UUID, set[str]] = {}
    for pk, reply in episodes.filter(fact__status="draft", reply__status="draft").values_list("fact", "reply"):
        named.setdefault(pk, set()).update(refused["id"] for refused in reply.get("not_superseded", []))
    for pk, ids in named.items():
        facts.filter(pk=pk).update(will_supersede=sorted(ids))


def keep_changed_plans_retired(apps: Apps, schema_editor: object) -> None:
    """A future `superseded_at` now leaves a fact live, which a corrected event or plan must not become again."""
    now = timezone.now()
    due = apps.get_model("facts", "Fact").objects.filter(superseded_at__gt=now)
    due.filter(models.Q(kind="event") | models.Q(valid_from__gt=now)).update(superseded_at=now)


class Migration(migrations.Migration):
    dependencies = [("facts", "0003_origin_project")]

    operations = [
        migrations.AddField("fact", "will_supersede", ArrayField(models.UUIDField(), blank=True, default=list)),
        migrations.AddIndex(
            "fact",
            models.Index(
                fields=["superseded_at"], condition=models.Q(superseded_at__isnull=False), name="fact_superseded"
            ),
        ),
        migrations.RunPython(copy_from_replies, migrations.RunPython.noop),
        migrations.RunPython(keep_changed_plans_retired, migrations.RunPython.noop),
    ]
