"""A pytest plugin: each run gets its own private PostgreSQL, started as `memoryhub serve` starts it."""

import uuid
from urllib.parse import quote

import psycopg
import pytest

from memoryhub.ops import installation
from memoryhub.ops.postgres import PrivateServer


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


@pytest.fixture
def database_url_without_pgvector(postgres):
    """An empty database whose owner may create pg_trgm, which is trusted, but not pgvector, which is not."""
    name = f"plain_{uuid.uuid4().hex}"
    with connect(postgres) as connection:
        connection.execute(f"CREATE ROLE {name} LOGIN")
        connection.execute(f"CREATE DATABASE {name} OWNER {name}")
    return f"postgresql://{name}@{quote(postgres.host, safe='')}/{name}"
