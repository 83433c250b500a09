"""`memoryhub serve`: starts the database, the web server and the workers, and keeps them running.

This process imports neither Django nor a database driver: it lives as long as the service, and should stay small.
"""

import argparse
import fcntl
import os
import signal
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import NoReturn

from core.errors import StartError
from memoryhub.client.locks import is_locked, locked
from memoryhub.ops import child, environment, installation, listener, signals
from memoryhub.ops.child import Child
from memoryhub.ops.postgres import PrivateServer, database_in_use

DESCRIPTION = "Run MemoryHub: its database, migrations, web server and workers."
WEB_LOCK = "web.lock"  # Web processes inherit it with the socket, so it is held for as long as one of them lives.


def main(arguments: list[str]) -> NoReturn:
    parser = argparse.ArgumentParser(prog="memoryhub serve", description=DESCRIPTION)
    add_arguments(parser)
    options = parser.parse_args(arguments)
    serve(options.host, options.port, options.demo)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listener.add_arguments(parser)
    parser.add_argument("--demo", action="store_true", help="load a small made-up team, to look around")


def serve(host: str, port: int, demo: bool = False) -> NoReturn:
    signals.exit_on(signal.SIGINT, status=0)
    os.environ["MEMORYHUB_HOST"] = host
    if demo and not os.environ.get("MEMORYHUB_HOME"):
        # Made-up people must not end up in the installation that a plain `serve` will start later.
        os.environ["MEMORYHUB_HOME"] = f"{installation.home()}-demo"
    # One Python process uses one core, however many threads it has.
    web_processes = environment.number("WEB_PROCESSES", min(2, os.cpu_count() or 1), 1, 64)
    children: list[Child] = []
    with ExitStack() as stack:
        _claim_home(stack)
        _share_metrics(stack)
        # Held here, so that requests wait in its queue while a web process is being restarted.
        web_socket = stack.enter_context(_bind(host, port))
        web_lock = stack.enter_context(locked(installation.home() / WEB_LOCK, fcntl.LOCK_SH))
        database = stack.enter_context(database_in_use())
        stack.callback(child.stop, children)
        url = _url(web_socket)
        welcome = _prepare(url, demo)
        listener.listen(web_socket)
        for _ in range(web_processes):
            children.append(Child("web", f"--socket={web_socket.fileno()}", pass_fds=[web_socket.fileno(), web_lock]))
        children.append(Child("worker"))
        _wait_until_healthy(children[0], web_socket)
        print(f"MemoryHub is ready at {url}\n{welcome}", end="", flush=True)
        _supervise(database, children)


def _claim_home(stack: ExitStack) -> None:
    home = installation.home()
    try:
        stack.enter_context(locked(home / "serve.lock", fcntl.LOCK_EX | fcntl.LOCK_NB))
    except BlockingIOError:
        raise StartError(f"MemoryHub is already serving {home}: stop it first, or change MEMORYHUB_HOME.") from None


def _bind(host: str, port: int) -> socket.socket:
    """The web processes of a `serve` that was killed hold its port while they finish their requests. Wait for them."""
    if is_locked(installation.home() / WEB_LOCK):
        deadline = time.monotonic() + child.GRACE + 2
        while time.monotonic() < deadline:
            with suppress(StartError):
                return listener.bind(host, port)
            time.sleep(0.05)
    return listener.bind(host, port)


def _share_metrics(stack: ExitStack) -> None:
    """Web processes add up their counts in mapped files, which must not be on a disk that can fill."""
    if environment.text("METRICS_TOKEN"):
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        folder = stack.enter_context(tempfile.TemporaryDirectory("-memoryhub", dir=memory))
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder


def _prepare(url: str, demo: bool) -> str:
    """Returns how to get in, which is held back until the server answers."""
    with tempfile.TemporaryFile("w+", dir=installation.home()) as welcome:
        options = [f"--url={url}", f"--welcome={welcome.fileno()}", *["--demo"] * demo]
        step = Child("prepare", *options, pass_fds=[welcome.fileno()])
        try:
            if step.process.wait():
                sys.exit(1)  # It has said why.
        finally:
            child.stop([step])
        welcome.seek(0)
        return welcome.read()


def _wait_until_healthy(web: Child, web_socket: socket.socket) -> None:
    while web.process.poll() is None:
        connection = HTTPConnection(*listener.local_address(web_socket), timeout=1)
        with suppress(OSError, HTTPException), closing(connection):
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            if connection.getresponse().status == 200:
                return
        time.sleep(0.1)
    raise StartError("The web server stopped as it was starting: see the error above.")


def _url(web_socket: socket.socket) -> str:
    host, port = listener.local_address(web_socket)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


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
            time.sleep(child.MIN_RESTART_SECONDS)
