import pytest

from core.accounts.models import Scope
from tests.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A real server, with `token` for a staff member who has every scope."""
    with Server(tmp_path_factory.mktemp("home"), MEMORYHUB_WEB_PROCESSES="1") as server:
        server.run("person", "add", "ada", "--admin")
        server.token = server.run("token", "add", "ada", *(f"--scope={scope}" for scope in Scope.values))
        yield server
