from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection

from core.errors import StartError
from memoryhub.ops import doctor, schema
from memoryhub.ops.backups import automatic
from tests.database import connect
from tests.nodes import Node
from tests.scripted import Status
from tests.server import Server

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def backups(tmp_path, monkeypatch):
    monkeypatch.setattr(automatic, "folder", lambda: tmp_path / "backups")
    return tmp_path / "backups"


def restore(path):
    call_command("restore", path, overwrite=True, stdout=StringIO())


def test_the_private_database_is_backed_up_before_it_is_migrated(backups, alice):
    alice.remember("I keep bees")
    schema.migrate()
    assert not backups.exists()
    call_command("migrate", "transfer", "zero", verbosity=0)
    schema.migrate()
    [backup] = backups.iterdir()
    alice.remember("Something newer")
    restore(backup)
    assert alice.facts() == ["I keep bees"]
    assert not schema.is_behind()


def test_nothing_is_migrated_if_that_backup_fails(backups):
    backups.write_text("A file in the way")
    call_command("migrate", "transfer", "zero", verbosity=0)
    with pytest.raises(StartError, match="Nothing is migrated without a backup"):
        schema.migrate()
    assert schema.is_behind()
    call_command("migrate", verbosity=0)


def test_a_newer_schema_is_refused_and_a_backup_leads_back(tmp_path, alice):
    alice.remember("I keep bees")
    call_command("backup", tmp_path / "old.zip", stdout=StringIO())
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE later_thing (fact_id uuid REFERENCES facts_fact)")
        cursor.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('later', '0001_initial', now())")
    refused = Node(tmp_path / "home").attempt("serve", "--port=0")
    restore(tmp_path / "old.zip")
    assert refused.returncode == 1
    assert refused.stderr.startswith("A later version of MemoryHub has migrated this database (later.0001_initial)")
    schema.refuse_newer()
    assert alice.facts() == ["I keep bees"]


def test_a_backup_moves_to_a_database_without_pgvector_where_doctor_says_what_to_mend(
    tmp_path, alice, provider, database_url_without_pgvector
):
    alice.remember("I keep bees")
    call_command("backup", tmp_path / "backup.zip", stdout=StringIO())
    provider.say(Status(401))
    plain = Server(
        tmp_path / "home",
        MEMORYHUB_DATABASE_URL=database_url_without_pgvector,
        MEMORYHUB_LLM_BASE_URL=provider.url,
        MEMORYHUB_LLM_MODEL="scripted",
        MEMORYHUB_EMBEDDING_MODEL=str(tmp_path / "no-model"),
    )
    plain.run("restore", tmp_path / "backup.zip")
    program = """
from facts.models import Fact
from memoryhub.ops import doctor
from django.core.management import call_command
print(Fact.objects.get().content)
doctor.WORKER_TIMEOUT = 0.2
call_command("doctor")
"""
    result = plain.attempt("shell", "--no-imports", "-c", program)
    assert result.returncode == 1
    for line in [
        "I keep bees",
        "warning extensions  Search uses keywords only. Install pgvector",
        "FAILED  workers     None took a job in 0.2 s",
        "FAILED  embedder    The embedding model's folder",
        "FAILED  chat model  The provider answered 401. Check the API key.",
    ]:
        assert line in result.stdout


def test_doctor_sees_a_locale_that_ignores_other_scripts(postgres):
    with connect(postgres) as server:
        server.execute("CREATE DATABASE in_c TEMPLATE template0 LOCALE_PROVIDER libc LOCALE 'C'")
    usual = connection.settings_dict["NAME"]
    try:
        connection.close()
        connection.settings_dict["NAME"] = "in_c"
        connection.cursor().execute("CREATE EXTENSION pg_trgm")
        assert doctor.run("locale", doctor.locale)[0] == doctor.WARNING
    finally:
        connection.close()
        connection.settings_dict["NAME"] = usual
