"""pgvector is optional. Migrations are the same without it, and every `migrate` ends by adopting it if it can."""

from contextlib import suppress

from django.apps import apps
from django.db import DatabaseError, connections, models, transaction

from core.search.models import Indexed

# Only a yes is remembered, so a running server notices when pgvector is adopted.
_with_vectors: set[tuple[str, str]] = set()


def has_vectors(model: type[models.Model], using: str = "default") -> bool:
    key = (connections[using].settings_dict["NAME"], model._meta.db_table)
    if key not in _with_vectors and _vector_type(model, using) == "halfvec":
        _with_vectors.add(key)
    return key in _with_vectors


def adopt_pgvector(using: str = "default", **_: object) -> None:
    _with_vectors.clear()
    with connections[using].cursor() as cursor:
        # It may not be installed, or only a superuser may create it.
        with suppress(DatabaseError), transaction.atomic(using):
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        cursor.execute("SELECT to_regtype('halfvec') IS NOT NULL")
        if not cursor.fetchone()[0]:
            return
        for model in apps.get_models():
            if issubclass(model, Indexed) and _vector_type(model, using) == "text":
                # Every search reads `vector` and `terms` of all the reader's rows, so they stay in the table's pages.
                table = connections[using].ops.quote_name(model._meta.db_table)
                cursor.execute(
                    f"ALTER TABLE {table} ALTER vector TYPE halfvec USING vector::halfvec;"
                    f"ALTER TABLE {table} ALTER vector SET STORAGE MAIN, ALTER terms SET STORAGE MAIN,"
                    " ALTER sketch SET STORAGE MAIN, ALTER word_sketches SET STORAGE EXTERNAL"
                )
                with suppress(DatabaseError), transaction.atomic(using):  # Faster to read, but a build may lack it.
                    cursor.execute(f"ALTER TABLE {table} ALTER terms SET COMPRESSION lz4")


def _vector_type(model: type[models.Model], using: str) -> str | None:
    with connections[using].cursor() as cursor:
        cursor.execute(
            "SELECT (SELECT typname FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid"
            " WHERE attrelid = to_regclass(%s) AND attname = 'vector')",
            [model._meta.db_table],
        )
        name: str | None = cursor.fetchone()[0]
    return name
