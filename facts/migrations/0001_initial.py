import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.search.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("search", "0001_extensions"),
        ("accounts", "0001_initial"),
        ("sessions_app", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Fact",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("vector_model", models.BigIntegerField(default=0, editable=False)),
                ("terms_version", models.SmallIntegerField(default=0, editable=False)),
                ("sketch", core.search.models.SketchField(editable=False, null=True)),
                ("content", models.TextField()),
                ("terms", models.TextField(default="", editable=False)),
                ("vector", core.search.models.VectorField(editable=False, null=True)),
                ("word_sketches", models.BinaryField(null=True)),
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
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("identity", "Identity"),
                            ("preference", "Preference"),
                            ("fact", "Fact"),
                            ("event", "Event"),
                            ("temporary", "Temporary"),
                            ("environment", "Environment"),
                            ("convention", "Convention"),
                            ("experience", "Experience"),
                        ],
                        default="fact",
                        max_length=12,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("active", "Active"),
                            ("deprecated", "Deprecated"),
                            ("archived", "Archived"),
                        ],
                        default="active",
                        max_length=12,
                    ),
                ),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("subject", models.TextField(blank=True)),
                ("project", models.TextField(blank=True)),
                ("digest", models.UUIDField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("stated_at", models.DateTimeField()),
                ("valid_from", models.DateTimeField()),
                ("valid_until", models.DateTimeField(blank=True, null=True)),
                ("superseded_at", models.DateTimeField(blank=True, null=True)),
                ("version", models.IntegerField(default=1)),
                ("reinforced", models.IntegerField(default=0)),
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
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sessions_app.session",
                    ),
                ),
                ("sources", models.ManyToManyField(blank=True, related_name="facts", to="sessions_app.message")),
                (
                    "superseded_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="supersedes",
                        to="facts.fact",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Episode",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("read_seq", models.IntegerField(default=0)),
                ("last_seq", models.IntegerField(default=0)),
                ("read_characters", models.IntegerField(default=0)),
                ("rescue", models.BooleanField(default=False)),
                ("reply", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sessions_app.session",
                    ),
                ),
                (
                    "fact",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="facts.fact"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Forgetting",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("by_staff", models.BooleanField(default=False)),
                ("reason", models.TextField(blank=True)),
                ("relinked", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("messages", models.ManyToManyField(related_name="forgettings", to="sessions_app.message")),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="fact",
            name="forgetting",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="facts",
                to="facts.forgetting",
            ),
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fact_ids", django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), size=None)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lines", models.JSONField()),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fact_ids", django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), size=None)),
                ("via", models.CharField(max_length=20)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "person",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="sessions_app.session",
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.token",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fact_ids", django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), size=None)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("epoch", models.IntegerField()),
                ("project", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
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
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(
                fields=["owner", "vector_model", "terms_version"],
                include=(
                    "id",
                    "sketch",
                    "status",
                    "forgetting",
                    "superseded_at",
                    "valid_from",
                    "valid_until",
                    "kind",
                    "project",
                ),
                name="fact_owner_indexed",
            ),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=django.contrib.postgres.indexes.GinIndex(
                models.Func("terms", models.Value(" "), function="string_to_array"),
                gin_pending_list_limit=256,
                name="fact_terms",
            ),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(fields=["digest"], name="fact_digest"),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(fields=["owner", "kind", "-created_at"], name="fact_by_kind"),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(fields=["owner", "-created_at"], name="fact_newest"),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(fields=["-created_at", "-id"], name="fact_recent"),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(
                condition=models.Q(
                    models.Q(("status", "active"), _negated=True),
                    ("superseded_at__isnull", False),
                    ("valid_until__isnull", False),
                    _connector="OR",
                ),
                fields=["owner", "status"],
                name="fact_ending",
            ),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(
                condition=models.Q(("kind__in", ["preference", "environment", "convention"])),
                fields=["owner", "kind", "-stated_at", "id"],
                name="fact_for_snapshot",
            ),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(
                models.F("owner"),
                django.db.models.functions.text.Upper("subject"),
                models.F("kind"),
                models.F("created_at"),
                condition=models.Q(("subject", ""), _negated=True),
                name="fact_about",
            ),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("circles", []), _negated=True),
                fastupdate=False,
                fields=["circles"],
                name="fact_circles",
            ),
        ),
        migrations.AddIndex(
            model_name="profile",
            index=django.contrib.postgres.indexes.GinIndex(fields=["fact_ids"], name="profile_facts"),
        ),
        migrations.AddConstraint(
            model_name="profile",
            constraint=models.UniqueConstraint(fields=("person",), name="profile_person"),
        ),
        migrations.AddIndex(
            model_name="receipt",
            index=models.Index(fields=["person", "-created_at"], name="receipt_newest"),
        ),
        migrations.AddIndex(
            model_name="snapshot",
            index=django.contrib.postgres.indexes.GinIndex(fields=["fact_ids"], name="snapshot_facts"),
        ),
        migrations.AddConstraint(
            model_name="snapshot",
            constraint=models.UniqueConstraint(fields=("session", "person"), name="snapshot_session"),
        ),
    ]
