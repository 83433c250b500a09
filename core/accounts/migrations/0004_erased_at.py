from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_said_until")]

    operations = [migrations.AddField("person", "erased_at", models.DateTimeField(editable=False, null=True))]
