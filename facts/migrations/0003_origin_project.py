from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("facts", "0002_held_edits")]

    operations = [migrations.AddField("fact", "origin_project", models.TextField(blank=True))]
