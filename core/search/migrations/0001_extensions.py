from django.contrib.postgres.operations import TrigramExtension
from django.db import migrations


class Migration(migrations.Migration):
    # pgvector is optional and may arrive later, so `schema.adopt_pgvector` tries it after every `migrate`.
    operations = [TrigramExtension()]
