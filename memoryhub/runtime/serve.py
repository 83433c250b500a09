"""`memoryhub serve`: starts the database, the web server and the workers, and keeps them running.

This process imports neither Django nor a database driver: it lives as long as the service, and should stay small.
"""

import argparse
import fcntl
import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import NoReturn

from memoryhub.runtime import child, installation, listener, signals
from memoryhub.runtime.child import Child
from memoryhub.runtime.errors import StartError
from memoryhub.runtime.locks import locked
from memoryhub.runtime.postgres import PrivateServer, database_in_use

DESCRIPTION = "Run MemoryHub: its database, migrations, web server and workers."


def main(arguments: list[str]) -> NoReturn:
    parser = argparse.ArgumentParser(prog="memoryhub serve", description=DESCRIPTION)
    listener.add_arguments(parser)
    options = parser.parse_args(arguments)
    serve(options.host, options.port)


def serve(host: str, port: int) -> NoReturn:
    signals.exit_on(signal.SIGINT, status=0)
    os.environ["MEMORYHUB_HOST"] = host
    children: list[Child] = []
    with ExitStack() as stack:
        _claim_home(stack)
        # Held here, so that requests wait in its queue while the web process is being restarted.
        web_socket = stack.enter_context(listener.bind(host, port))
        database = stack.enter_context(database_in_use())
        stack.callback(child.stop, children)
        _prepare()
        listener.listen(web_socket)
        web = Child("web", f"--socket={web_socket.fileno()}", pass_fds=[web_socket.fileno()])
        children += [web, Child("worker")]
        _wait_until_healthy(web, web_socket)
        _announce(web_socket)
        _supervise(database, children)


def _claim_home(stack: ExitStack) -> None:
    home = installation.home()
    try:
        stack.enter_context(locked(home / "serve.lock", fcntl.LOCK_EX | fcntl.LOCK_NB))
    except BlockingIOError:
        raise StartError(f"MemoryHub is already serving {home}: stop it first, or change MEMORYHUB_HOME.") from None


def _prepare() -> None:
    step = Child("prepare")
    try:
        if step.process.wait():
            sys.exit(1)  # It has said why.
    finally:
        child.stop([step])


def _wait_until_healthy(web: Child, web_socket: socket.socket) -> None:
    while web.process.poll() is None:
        connection = HTTPConnection(*listener.local_address(web_socket), timeout=1)
        with suppress(OSError, HTTPException), closing(connection):
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            if connection.getresponse().status == 200:
                return
        time.sleep(0.1)
    raise StartError("The web server stopped as it was starting: see the error above.")


def _announce(web_socket: socket.socket) -> None:
    """Everything is up and migrated: tell the person who started it where to go."""
    host, port = listener.local_address(web_socket)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    print(f"MemoryHub is ready at {url}", flush=True)


def _supervise(database: PrivateServer | None, children: list[Child]) -> NoReturn:
    while True:
        time.sleep(0.25)
        try:
            if database:
                database.revive()
            for each in children:
                each.revive()
        except (StartError, OSError) as error:  # A full disk, say, which may yet be mended.
            print(error, file=sys.stderr)
            time.sleep(child.SHORTEST_LIFE)
