"""Real `memoryhub web` and `worker` processes on the test database. Each has a home of its own, like a machine."""

import socket
from contextlib import contextmanager, suppress
from urllib.parse import quote

import psutil
from django.conf import settings
from django.db import connection

from tests.server import Server


class Node(Server):
    def __init__(self, home, **env):
        database = connection.settings_dict
        url = f"postgresql://{database['USER']}@{quote(database['HOST'], safe='')}/{database['NAME']}"
        super().__init__(home, MEMORYHUB_DATABASE_URL=url, MEMORYHUB_SECRET_KEY=settings.SECRET_KEY, **env)

    @contextmanager
    def running(self, *arguments, **options):
        with self.log.open("a") as log:
            self.process = self.spawn(*arguments, stdout=log, stderr=log, **options)
        try:
            yield self
        finally:
            family = psutil.Process(self.process.pid).children(recursive=True) if self.process.poll() is None else []
            self.process.kill()
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()

    def worker(self):
        return self.running("worker")

    @contextmanager
    def web(self):
        """Requests wait in the socket's queue until the process is up."""
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with self.running("web", f"--socket={listener.fileno()}", pass_fds=[listener.fileno()]):
                listener.close()
                yield self
