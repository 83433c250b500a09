"""A pytest plugin: each pytest process gets its own private PostgreSQL, started as `memoryhub serve` starts it."""

import shutil
import uuid
from urllib.parse import quote

import psycopg
import pytest

from core.providers.embedder import get_embedder
from memoryhub.ops import installation
from memoryhub.ops.postgres import PrivateServer
from tests.server import Server


def connect(server, dbname=installation.DATABASE_NAME):
    """A superuser's connection to a private server."""
    return psycopg.connect(host=server.host, user=installation.DATABASE_USER, dbname=dbname, autocommit=True)


@pytest.fixture(scope="session")
def postgres():
    with PrivateServer(installation.home()).in_use() as server:
        with connect(server) as connection:
            connection.execute("ALTER SYSTEM SET fsync = off")
            connection.execute("SELECT pg_reload_conf()")
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres, django_db_modify_db_settings):
    """pytest-django asks for this before it creates the test database, and only if a test needs one."""
    get_embedder().prepare()  # A first download must not count against a test's deadline.


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    """`Server(migrated_home())` is a new, empty installation that need not create and migrate its database."""
    template = Server(tmp_path_factory.mktemp("template"))
    template.run("prepare")
    (template.home / "postgres/data/postgresql.auto.conf").write_text("fsync = off\n")

    def copy():
        home = tmp_path_factory.mktemp("home")
        shutil.copytree(template.home / "postgres", home / "postgres")
        return home

    return copy


@pytest.fixture
def database_url_without_pgvector(postgres):
    """An empty database whose owner may create pg_trgm, which is trusted, but not pgvector, which is not."""
    name = f"plain_{uuid.uuid4().hex}"
    with connect(postgres) as connection:
        connection.execute(f"CREATE ROLE {name} LOGIN")
        connection.execute(f"CREATE DATABASE {name} OWNER {name}")
    return f"postgresql://{name}@{quote(postgres.host, safe='')}/{name}"
