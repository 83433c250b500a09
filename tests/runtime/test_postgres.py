import os
import shutil

import psycopg
import pytest

from memoryhub.ops.postgres import PrivateServer
from tests.database import connect


def test_trigrams_see_text_in_other_scripts(postgres):
    with connect(postgres) as connection, connection.transaction(force_rollback=True):
        connection.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        assert connection.execute("SELECT similarity('ПРИВЕТ', 'привет')").fetchone() == (1,)


def test_only_the_owner_can_reach_the_server(postgres):
    with connect(postgres) as connection:
        assert connection.execute("SHOW listen_addresses").fetchone() == ("",)
    assert (postgres.data / ".s.PGSQL.5432").is_socket()
    assert postgres.folder.stat().st_mode & 0o777 == 0o700


def test_failed_statements_leave_no_text_in_the_log(postgres):
    with connect(postgres) as connection:
        connection.execute("CREATE TEMPORARY TABLE notes (text text UNIQUE); INSERT INTO notes VALUES ('oolong')")
        for statement in ["INSERT INTO notes VALUES ('oolong')", "SELECT 'oolong'::uuid", "oolong"]:
            with pytest.raises(psycopg.Error, match="oolong"):
                connection.execute(statement)
        with pytest.raises(psycopg.OperationalError):
            connection.execute("SELECT 'oolong', pg_terminate_backend(pg_backend_pid()), pg_sleep(5)")
    log = postgres.log.read_text()
    assert "terminating connection" in log
    assert "oolong" not in log


def test_the_database_without_pgvector_cannot_get_it(database_url_without_pgvector):
    with psycopg.connect(database_url_without_pgvector, autocommit=True) as connection:
        connection.execute("CREATE EXTENSION pg_trgm")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute("CREATE EXTENSION vector")


def test_the_last_user_stops_the_server_and_a_copy_of_its_home_starts(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    with PrivateServer(home).in_use() as server:
        with PrivateServer(home).in_use():
            pass
        with connect(server) as connection:
            connection.execute("CREATE TABLE notes AS SELECT 'kept' AS text")
    with pytest.raises(psycopg.OperationalError):
        connect(server)

    # A copy has new owners, and after a power cut its pid file may name some other live process.
    copy = shutil.copytree(home, tmp_path / "copy")
    (copy / "postgres/data/postmaster.pid").write_text(f"{os.getppid()}\n")
    with PrivateServer(copy).in_use() as server, connect(server) as connection:
        assert connection.execute("SELECT text FROM notes").fetchone() == ("kept",)
