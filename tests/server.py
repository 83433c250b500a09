"""A real `memoryhub serve` on a free port, for tests and benchmarks.

with Server(folder, MEMORYHUB_EMBEDDING_MODEL="...") as server:
    server.run("person", "add", "ada")
    server.client(server.run("token", "add", "ada")).post("/api/v1/tools/memory_search", json={"query": "tea"})
"""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import psutil

TIMEOUT = 300  # Seconds. A first start downloads PostgreSQL and the model.

ADD_PERSON = """
from core.accounts import people, tokens
from core.accounts.actor import Operator
from core.accounts.models import Scope
print(tokens.issue(Operator(), people.add(Operator(), {name!r}, admin={admin!r}), scopes=Scope.values))
"""


def wait_for(condition, seconds=60):
    """Poll until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still false after {seconds} s"
        time.sleep(0.05)
    return result


class Server:
    def __init__(self, home, **env):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MEMORYHUB_")}
        self.env = inherited | {"MEMORYHUB_HOME": str(self.home)} | env
        self.log = self.home / "serve.log"
        self.process = None
        self.url = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()

    def spawn(self, *arguments, **options):
        """Start any `memoryhub` command in this installation, without waiting for it."""
        command = [sys.executable, "-m", "memoryhub", *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, cwd=self.home, text=True, **options)

    def attempt(self, *arguments):
        """Run a command to its end, whether or not the server is up, and return the CompletedProcess."""
        with self.spawn(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                stdout, stderr = process.communicate(timeout=TIMEOUT)
            finally:
                process.terminate()
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def run(self, *arguments):
        """Run a command that must succeed, and return its standard output, stripped."""
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def python(self, code):
        """Run code in this installation, and return what it printed."""
        return self.run("shell", "--no-imports", "-c", code)

    def add_person(self, name, admin=False):
        """Returns a token with every scope. It takes one process, where the commands take two."""
        return self.python(ADD_PERSON.format(name=name, admin=admin))

    def start(self, *arguments):
        with self.log.open("w") as log:
            self.process = self.spawn("serve", "--port=0", *arguments, stdout=log, stderr=log)
        try:
            self.url = wait_for(self._announced_url, TIMEOUT)
        except BaseException:
            self.stop()
            raise
        return self

    def _announced_url(self):
        assert self.process.poll() is None, self.log.read_text()
        match = re.search(r"ready at (\S+)\n", self.log.read_text())
        return match and match[1]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(TIMEOUT)

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # It speaks plain HTTP, so there is no call to load the certificate authorities.
        return httpx2.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False)

    def postmaster(self):
        """The first process of the private PostgreSQL, or None once that has shut down."""
        try:
            return psutil.Process(int((self.home / "postgres/data/postmaster.pid").read_text().split()[0]))
        except (FileNotFoundError, IndexError, psutil.NoSuchProcess):
            return None

    def processes(self):
        """Everything that serves: the supervisor, web, workers and PostgreSQL, as psutil processes."""
        roots = [psutil.Process(self.process.pid), self.postmaster()]
        return {process for root in roots if root for process in [root, *root.children(recursive=True)]}
