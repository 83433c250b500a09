import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.search.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("search", "0001_extensions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "circles",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), blank=True, default=list, size=None
                    ),
                ),
                ("rank", models.PositiveSmallIntegerField(default=0)),
                (
                    "classes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("client_id", models.TextField(blank=True)),
                ("seq", models.IntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[("user", "User"), ("assistant", "Assistant"), ("system", "System"), ("tool", "Tool")],
                        max_length=16,
                    ),
                ),
                ("speaker", models.TextField(blank=True)),
                ("at", models.DateTimeField()),
                ("content", models.TextField(blank=True)),
                ("tool_calls", models.JSONField(default=list)),
                ("tool_call_id", models.TextField(blank=True)),
                ("utc_offset", models.SmallIntegerField(db_default=0, default=0)),
                ("is_error", models.BooleanField(default=False)),
                ("tokens", models.IntegerField()),
                ("is_echo", models.BooleanField(default=False)),
                (
                    "mentions",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                ("forgotten_at", models.DateTimeField(null=True)),
                ("withheld", models.JSONField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "circles",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), blank=True, default=list, size=None
                    ),
                ),
                ("rank", models.PositiveSmallIntegerField(default=0)),
                (
                    "classes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("keyspace", models.BigIntegerField()),
                ("key", models.CharField(max_length=200)),
                ("project", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("active", "Active"), ("finished", "Finished"), ("archived", "Archived")],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_message_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("appended_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_seq", models.IntegerField(default=0)),
                ("extracted_seq", models.IntegerField(default=0)),
                ("budget_tokens", models.IntegerField(null=True)),
                ("context_tokens", models.BigIntegerField(default=0)),
                ("epoch", models.IntegerField(default=0)),
                ("compact_through", models.IntegerField(default=0)),
                ("revision", models.IntegerField(default=0)),
                ("model_calls", models.BigIntegerField(default=0)),
                ("input_tokens", models.BigIntegerField(default=0)),
                ("output_tokens", models.BigIntegerField(default=0)),
                ("cache_read_tokens", models.BigIntegerField(default=0)),
                ("cache_write_tokens", models.BigIntegerField(default=0)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("vector_model", models.BigIntegerField(default=0, editable=False)),
                ("terms_version", models.SmallIntegerField(default=0, editable=False)),
                ("sketch", core.search.models.SketchField(editable=False, null=True)),
                ("content", models.TextField()),
                ("terms", models.TextField(default="", editable=False)),
                ("vector", core.search.models.VectorField(editable=False, null=True)),
                ("word_sketches", models.BinaryField(null=True)),
                ("seq", models.IntegerField()),
                ("role", models.CharField(max_length=16)),
                ("speaker", models.CharField(blank=True, default="", max_length=200)),
                ("at", models.DateTimeField()),
                (
                    "circles",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), blank=True, default=list, size=None
                    ),
                ),
                ("rank", models.PositiveSmallIntegerField(default=0)),
                (
                    "classes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("part", models.IntegerField(default=0)),
                ("project", models.TextField(blank=True)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="passages", to="sessions_app.message"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200)),
                ("value", models.JSONField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="sessions_app.session",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="message",
            name="session",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="sessions_app.session",
            ),
        ),
        migrations.CreateModel(
            name="Summary",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("epoch", models.IntegerField()),
                ("through_seq", models.IntegerField()),
                ("content", models.TextField()),
                ("written_by", models.CharField(max_length=10)),
                ("rescued", models.IntegerField()),
                ("tokens_saved", models.BigIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="summaries",
                        to="sessions_app.session",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="session",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("circles", []), _negated=True),
                fastupdate=False,
                fields=["circles"],
                name="session_circles",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("last_seq__gt", models.F("extracted_seq"))), fields=["appended_at"], name="unread"
            ),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(fields=("keyspace", "key"), name="session_key"),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                fields=["owner", "vector_model", "terms_version"],
                include=("id", "sketch", "at", "session", "seq", "project"),
                name="passage_owner_indexed",
            ),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=django.contrib.postgres.indexes.GinIndex(
                models.Func("terms", models.Value(" "), function="string_to_array"),
                gin_pending_list_limit=256,
                name="passage_terms",
            ),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(fields=["session", "seq"], name="passage_place"),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("circles", []), _negated=True),
                fastupdate=False,
                fields=["circles"],
                name="passage_circles",
            ),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(fields=("session", "key"), name="note_key"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("is_echo", True)), fields=["mentions"], name="message_mentions"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(condition=models.Q(("is_echo", True)), fields=["owner"], name="message_echoes"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("session", "seq"), name="message_seq"),
        ),
        migrations.AddConstraint(
            model_name="summary",
            constraint=models.UniqueConstraint(fields=("session", "epoch"), name="summary_epoch"),
        ),
    ]
