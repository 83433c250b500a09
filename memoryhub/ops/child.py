"""A `memoryhub` command that runs under `serve`, and of which nothing outlives it."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

GRACE = 8  # Seconds to finish work in hand; container runtimes allow 10.
MIN_RESTART_SECONDS = 2  # Seconds between starts, so that a command which fails at once does not spin.

# Leads the child's process group, and reads its id from a pipe that closes however we die, kill -9 included.
WATCHDOG = f"trap '' TERM HUP; read child; read _; kill -TERM $child; sleep {GRACE}; kill -KILL 0"


class Child:
    def __init__(self, *arguments: str, pass_fds: Sequence[int] = ()) -> None:
        self.name = arguments[0]
        # -P keeps the working directory off the import path.
        self._command = [sys.executable, "-P", "-m", "memoryhub", *arguments]
        self._pass_fds = pass_fds
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self._watchdog = subprocess.Popen(["/bin/sh", "-c", WATCHDOG], stdin=subprocess.PIPE, process_group=0)
        env = {"MALLOC_ARENA_MAX": "2", **os.environ}  # Otherwise glibc keeps each thread's peak of memory.
        self.process = subprocess.Popen(
            self._command, stdin=subprocess.DEVNULL, process_group=self._watchdog.pid, pass_fds=self._pass_fds, env=env
        )
        assert self._watchdog.stdin
        os.write(self._watchdog.stdin.fileno(), b"%d\n" % self.process.pid)

    def revive(self) -> None:
        if self.process.poll() is not None and time.monotonic() > self._started + MIN_RESTART_SECONDS:
            print(f"The {self.name} process stopped ({self.process.returncode}); starting it again.", file=sys.stderr)
            self.kill()
            self._start()

    def kill(self) -> None:
        """End the whole group, with whatever the command forked."""
        # Until the watchdog is reaped, the group's id cannot pass to another process.
        if self._watchdog.returncode is None:
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies.
                os.killpg(self._watchdog.pid, signal.SIGKILL)
            self._watchdog.communicate()
        self.process.wait()


def stop(children: list[Child]) -> None:
    deadline = time.monotonic() + GRACE
    for child in children:
        child.process.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(deadline - time.monotonic())
        child.kill()
