import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import PropertyMock, patch

import psycopg
import pytest

from core.errors import StartError
from memoryhub.ops import schema
from tests.server import TIMEOUT, Server, wait_for


@pytest.fixture
def closed_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def refusal(server, *arguments):
    """The sentence that a command ends on."""
    result = server.attempt(*arguments)
    assert result.returncode == 1
    assert result.stdout == ""
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


def test_overlapping_first_commands_share_a_database_and_then_stop_it(tmp_path):
    server = Server(tmp_path)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: server.run("person", "add", name), ["ada", "ben"]))
    assert server.postmaster() is None
    assert len(server.run("token", "add", "ben").split()) == 1


def test_a_terminated_command_stops_the_database(tmp_path):
    server = Server(tmp_path)
    with server.spawn("shell", "-c", "input()", stdin=subprocess.PIPE) as command:
        wait_for(server.postmaster, TIMEOUT)
        command.terminate()
        command.wait()
    assert server.postmaster() is None


def test_a_signal_that_arrives_in_a_finaliser_is_not_lost():
    program = """
import signal, time, weakref
from memoryhub.ops.signals import exit_on
exit_on(status=7)
weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)
time.sleep(10)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 7


@pytest.mark.parametrize("arguments", ["--help", "check", "migrate --help", "makemigrations --dry-run"])
def test_some_commands_need_no_database(tmp_path, arguments):
    result = Server(tmp_path).attempt(*arguments.split())
    assert (result.returncode, result.stderr) == (0, "")
    assert not (tmp_path / "postgres/data").exists()


def test_a_port_in_use_is_refused_before_any_work(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert refusal(Server(tmp_path), "serve", "--port", port).startswith(f"Port {port} is in use")
    assert not (tmp_path / "postgres/data").exists()


def test_no_network_for_postgresql(tmp_path, closed_port):
    proxy = f"http://127.0.0.1:{closed_port}"
    offline = {"HTTPS_PROXY": proxy, "https_proxy": proxy, "NO_PROXY": "", "no_proxy": ""}
    server = Server(tmp_path, MEMORYHUB_CACHE=str(tmp_path / "cache"), **offline)
    assert "check the network" in refusal(server, "serve", "--port=0")


def test_no_network_for_the_model(migrated_home, tmp_path):
    server = Server(migrated_home(), HF_HUB_CACHE=str(tmp_path / "models"), HF_HUB_OFFLINE="1")
    assert "model" in refusal(server, "serve", "--port=0")
    assert server.postmaster() is None


def test_an_unreachable_external_database(tmp_path, closed_port):
    server = Server(tmp_path, MEMORYHUB_DATABASE_URL=f"postgresql://ada:hunter2@127.0.0.1:{closed_port}/memory")
    sentence = refusal(server, "serve", "--port=0")
    assert sentence.startswith("Cannot connect to PostgreSQL")
    assert "hunter2" not in sentence


def test_an_old_database_server(db):
    with (
        patch.object(psycopg.ConnectionInfo, "server_version", PropertyMock(return_value=140_012)),
        pytest.raises(StartError, match="PostgreSQL 14 is too old"),
    ):
        schema.check_server()
