"""What live updates cost a write, and how long a backup and a restore take.

python -m tests.benchmarks.operations [--rows 100000] [--seconds 10]
"""

import argparse
import itertools
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

from tests.benchmarks.driver import CLIENTS, Driver
from tests.server import Server

THINGS = ["boiler", "invoice", "beagle", "release", "garden", "passport", "bicycle", "database"]
STATES = ["was looked at on Friday", "needs attention before May", "is Ada's to sort out", "costs more than we planned"]


def commits_a_second(way, seconds):
    """Runs inside the installation. Each client commits one small row at a time, with fsync on."""
    from django.db import connection, transaction

    from core.accounts.models import Tombstone
    from memoryhub.portal.live import notices

    def notify_inside():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_notify(%s, '{}')", [notices.CHANNEL])

    notify = {"never": lambda: None, "after": lambda: notices.announce(notices.JOBS, 1), "inside": notify_inside}
    end = time.perf_counter() + seconds

    def client(_):
        for done in itertools.count():
            if time.perf_counter() > end:
                connection.close()
                return done
            with transaction.atomic():
                Tombstone.objects.create(pk=uuid4())
                notify[way]()

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS))) / seconds


def timed(server, *arguments):
    start = time.perf_counter()
    with server.spawn(*arguments, stdout=subprocess.DEVNULL) as command:
        assert command.wait() == 0
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="half facts, half messages")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    root = {"PYTHONPATH": str(Path(__file__).parents[2])}
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "home"), **root) as server:
        driver, file = Driver(server), Path(folder, "backup.zip")
        driver.add_people(["ada"])
        for thing, state in itertools.product(THINGS, STATES):
            text = f"The {thing} {state}"
            driver.call("ada", "tools/memory_remember", {"content": text})
            driver.call("ada", "sessions/chat/messages", {"messages": [{"role": "user", "content": text}]})
        while driver.call("ada", "status")["pending_jobs"]:
            time.sleep(0.1)
        fill = f"('ada', {options.rows // 2}, ['ada'])"
        driver.python(f"from tests.benchmarks.synthetic import *; add_facts{fill}; add_messages{fill}; settle()")
        seconds = timed(server, "backup", file)
        print(f"backup of {options.rows:,} rows: {seconds:.1f} s, {file.stat().st_size / 1e6:.0f} MB")
        print(f"restore into a new home: {timed(Server(Path(folder, 'new')), 'restore', file):.1f} s")
        for way in ("never", "after", "inside"):
            code = f"from tests.benchmarks.operations import *; print(commits_a_second({way!r}, {options.seconds}))"
            print(f"commits a second, notifying {way}: {float(driver.python(code)):,.0f}")


if __name__ == "__main__":
    main()
