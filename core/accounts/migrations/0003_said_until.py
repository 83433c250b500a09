from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_link_state")]

    operations = [migrations.AddField("tombstone", "said_until", models.DateTimeField(null=True))]
