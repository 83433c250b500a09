from django.contrib.postgres.indexes import GinIndex
from django.db import migrations, models

COPIES = models.Q(is_tool_copy=True)


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0001_initial")]

    operations = [
        migrations.RemoveIndex("message", "message_mentions"),
        migrations.RemoveIndex("message", "message_echoes"),
        migrations.RenameField("message", "is_echo", "is_tool_copy"),
        migrations.AddIndex("message", GinIndex(fields=["mentions"], condition=COPIES, name="message_mentions")),
        migrations.AddIndex("message", models.Index(fields=["owner"], condition=COPIES, name="message_tool_copies")),
    ]
