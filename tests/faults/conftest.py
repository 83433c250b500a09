import pytest

from tests.server import Server


@pytest.fixture(scope="module")
def server(migrated_home):
    """A real server, with `token` for a staff member who has every scope."""
    with Server(migrated_home(), MEMORYHUB_WEB_PROCESSES="1") as server:
        server.token = server.add_person("ada", admin=True)
        yield server
