"""Kill, stall and starve a real server under steady writes.

    uv run python -m tests.benchmarks.faults [--kills 50] [--seed 1] [--small-disk FOLDER]

FOLDER is on a file system of its own, of 400 MB or so, which this fills to the last byte.
"""

import argparse
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tests.faults.storm import Models, Writer, serving, storm


def kills(count, seed):
    with tempfile.TemporaryDirectory() as home, Models() as models, serving(home, models) as server:
        writers, faults = storm(server, models, kills=count, seed=seed, stall_seconds=20)
        checked = sum(writer.check() for writer in writers)
        print(f"Survived {dict(faults)}.")
        print(f"{checked} acknowledged writes are each there once, and every job ended well.")
        print(f"Requests sent again: {dict(sum((writer.refusals for writer in writers), Counter()))}.")


def full_disk(folder):
    with tempfile.TemporaryDirectory(dir=folder) as home, Models() as models, serving(home, models) as server:
        writer = Writer(server, "ada")
        remember = {"content": "Crate 1 holds bolts."}
        writer.send("tools/memory_remember", remember)
        writer.facts.append(remember["content"])
        filler = Path(home, "filler")
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(4096))

        statuses, end = Counter(), time.monotonic() + 90  # long enough for housekeeping and autovacuum to come round
        while time.monotonic() < end:
            for tool, body in [("memory_remember", {"content": "Refused."}), ("memory_search", {"query": "bolts"})]:
                statuses[tool, writer.api.post(f"/api/v1/tools/{tool}", json=body).status_code] += 1
        assert statuses.keys() == {("memory_remember", 507), ("memory_search", 200)}, statuses
        filler.unlink()
        writer.send("tools/memory_remember", {"content": "Crate 2 holds bolts."})
        writer.facts.append("Crate 2 holds bolts.")
        writer.check()
        print(f"With the disk full: {dict(statuses)}. Writes resumed once there was room.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--small-disk", metavar="FOLDER")
    options = parser.parse_args()
    if options.kills:
        kills(options.kills, options.seed)
    if options.small_disk:
        full_disk(options.small_disk)
