"""The private PostgreSQL server. It runs while anyone uses it, and the last to leave stops it.

Three file locks in its folder hold all the state:
  users.lock    shared by every process that is using the server;
  running.lock  inherited by every process of the server, so it is free only when all of them have gone;
  control.lock  held while starting or stopping it, or while looking at the other two.
"""

import fcntl
import os
import pwd
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Self

from core.errors import StartError
from memoryhub.client.locks import is_locked, locked
from memoryhub.ops import installation
from memoryhub.ops.installation import DATABASE_NAME, DATABASE_PORT, DATABASE_USER
from memoryhub.ops.programs import program

# PostgreSQL refuses to run as root. This id is in a range that distributions leave unassigned; the processes of a
# shared account such as "nobody" could read each other's memory.
UNPRIVILEGED_ID = 65521
TIMEOUT = 300  # Seconds. Recovery after a crash replays up to 1 GB of log.

INITDB_OPTIONS = [
    f"--username={DATABASE_USER}",
    "--auth-local=trust",  # Only the folder's owner can reach the socket.
    "--auth-host=reject",
    "--encoding=UTF8",
    "--locale=C",
    # The built-in order survives upgrades of the C library. pg_trgm asks that library what a letter is, though.
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    "--lc-ctype=" + ("en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"),
    # These are written to postgresql.conf, where an operator may tune them.
    "--set=shared_buffers=128MB",
    "--set=work_mem=16MB",
    "--set=maintenance_work_mem=128MB",
    "--set=random_page_cost=1.1",
    "--set=jit=off",
    "--set=timezone=UTC",
]
SERVER_OPTIONS = [
    "--listen_addresses=",
    "--unix_socket_directories=.",
    f"--port={DATABASE_PORT}",
    # Errors quote values, their details quote rows, and statements hold both: none of them may reach the log.
    "--log_min_messages=log",
    "--log_min_error_statement=panic",
    "--log_error_verbosity=terse",
    "--log_checkpoints=off",
]


class PrivateServer:
    def __init__(self, home: Path) -> None:
        self.folder = installation.database_folder(home)
        self.data = self.folder / "data"
        self.log = self.folder / "postgres.log"
        self.host = installation.socket_folder(self.folder)
        self._process: subprocess.Popen[bytes] | None = None

    @contextmanager
    def in_use(self) -> Iterator[Self]:
        with ExitStack() as stack:
            stack.callback(self._stop_if_unused)
            with locked(self.folder / "control.lock"):
                stack.enter_context(locked(self.folder / "users.lock", fcntl.LOCK_SH))
                self._start()
            yield self

    def revive(self) -> None:
        """Start the server again if it has died. Call this only while using it."""
        with locked(self.folder / "control.lock"):
            if not self._running():
                print("PostgreSQL stopped; starting it again.", file=sys.stderr)
                self._start()

    def _running(self) -> bool:
        if self._process:
            self._process.poll()  # Reaps it, if it has exited.
        return is_locked(self.folder / "running.lock")

    def _ready(self) -> bool:
        address = [f"--host={self.host}", f"--port={DATABASE_PORT}", f"--username={DATABASE_USER}"]
        return subprocess.run([program("pg_isready"), "--quiet", *address], env={}).returncode == 0

    def _start(self) -> None:
        if not self.data.exists():
            self._create()
        launched = False
        deadline = time.monotonic() + TIMEOUT
        while not self._ready():
            running = self._running()
            if (launched and not running) or time.monotonic() > deadline:
                raise StartError(f"PostgreSQL did not start: see why in {self.log}.")
            if not running:
                self._launch()
                launched = True
            time.sleep(0.02)

    def _create(self) -> None:
        """Build the data folder aside and rename it, so that an interrupted start leaves no half-made database."""
        user = _named_user()
        initdb, postgres = program("initdb"), program("postgres")
        print("Creating the database...", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            data = Path(scratch, "data")
            data.mkdir(mode=0o700)
            for command, sql in [
                ([initdb, *INITDB_OPTIONS], ""),
                ([postgres, "--single", "postgres"], f"CREATE DATABASE {DATABASE_NAME}"),
            ]:
                with self._spawn(command, data, user, stdin=subprocess.PIPE) as child:
                    child.communicate(sql.encode())
                if child.returncode:
                    raise StartError(f"PostgreSQL could not create its database: see why in {self.log}.")
            data.rename(self.data)

    def _launch(self) -> None:
        with locked(self.folder / "running.lock") as lock:
            # The lock proves these stale. PostgreSQL would believe them if another process now had the same id.
            for name in ("postmaster.pid", f".s.PGSQL.{DATABASE_PORT}.lock"):
                (self.data / name).unlink(missing_ok=True)
            command = [program("postgres"), *SERVER_OPTIONS]
            self._process = self._spawn(command, self.data, UNPRIVILEGED_ID, stdin=subprocess.DEVNULL, pass_fds=[lock])

    def _spawn(self, command: list[Any], data: Path, user: int, **options: Any) -> subprocess.Popen[bytes]:
        """Run one of the server's programs on a data folder: as ourselves, or as `user` if we are root."""
        as_root = os.geteuid() == 0
        if as_root:
            options |= {"user": user, "group": UNPRIVILEGED_ID, "extra_groups": []}
        # The child enters the folder while it is still root. /proc then names it without passing through its
        # parents, so they can all stay closed.
        env = {"PGDATA": "/proc/self/cwd" if as_root else str(data)}
        try:
            if as_root:
                _hand_over(data, user)
            with self.log.open("ab") as log:
                return subprocess.Popen(
                    command, cwd=data, env=env, stdout=log, stderr=log, start_new_session=True, **options
                )
        except OSError as error:
            raise StartError(
                f"Cannot run {command[0]} as an unprivileged user ({error.strerror}): set MEMORYHUB_CACHE to a folder "
                "that all users can run programs from, or set MEMORYHUB_DATABASE_URL to an existing PostgreSQL."
            ) from None

    def _stop_if_unused(self) -> None:
        with locked(self.folder / "control.lock"):
            if is_locked(self.folder / "users.lock") or not self._running():
                return
            deadline = time.monotonic() + TIMEOUT
            while self._running() and time.monotonic() < deadline:
                # Asked repeatedly, since a server that was only just launched has not written its id yet.
                with suppress(FileNotFoundError, ValueError, ProcessLookupError):
                    os.kill(int((self.data / "postmaster.pid").read_text().partition("\n")[0]), signal.SIGINT)
                time.sleep(0.02)


def _named_user() -> int:
    """Only a user with a name may create a database. Our group id keeps the other processes of "nobody" out."""
    try:
        return (pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")).pw_uid
    except KeyError as error:
        raise StartError(
            f"PostgreSQL needs a user with a name ({error.args[0]}): add that user, or set MEMORYHUB_DATABASE_URL."
        ) from None


def _hand_over(data: Path, user: int) -> None:
    # The folder itself goes last, so its owner tells whether the work is done.
    if data.stat().st_uid != user:
        for path in [*data.rglob("*"), data]:
            os.chown(path, user, UNPRIVILEGED_ID, follow_symlinks=False)


def database_in_use() -> AbstractContextManager[PrivateServer | None]:
    """Keep this installation's private server running, unless it uses an external one."""
    return nullcontext() if installation.external_database_url() else PrivateServer(installation.home()).in_use()
