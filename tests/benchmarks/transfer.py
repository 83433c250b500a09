"""Speed and peak memory of `memoryhub import` and `memoryhub export`, each run as a whole process.

    python -m tests.benchmarks.transfer [--megabytes 5] [--large 200]

The history is made up from a seed. No worker runs, so the times leave out the vectors, which follow by job.
"""

import argparse
import itertools
import json
import random
import re
import string
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.server import Server

MB = 1024**2
MEMORY_TARGET = 500 * MB
TURNS = 20


def conversations():
    """Short questions and long answers, in words whose frequencies fall off as a language's do."""
    chance = random.Random(1)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sentences(count):
        return " ".join(" ".join(chance.choices(words, cum_weights=weights, k=14)) + "." for _ in range(count))

    for number in itertools.count():
        at, mapping, parent = 1_700_000_000 + 3600 * number, {}, None
        for turn in range(TURNS):
            role, text = ("assistant", sentences(chance.randint(2, 24))) if turn % 2 else ("user", sentences(2))
            content, pk = {"content_type": "text", "parts": [text]}, f"{chance.getrandbits(128):032x}"
            message = {"id": pk, "author": {"role": role}, "create_time": at + turn, "content": content}
            mapping[pk], parent = {"id": pk, "parent": parent, "message": message}, pk
        yield {"id": f"c{number}", "title": sentences(1), "create_time": at, "mapping": mapping, "current_node": parent}


def write_chatgpt_export(path, megabytes):
    """Returns how many messages it holds."""
    with path.open("w") as file:
        for number, conversation in enumerate(conversations()):
            file.write(("," if number else "[") + json.dumps(conversation))
            if file.tell() >= megabytes * MB:
                file.write("]")
                return (number + 1) * TURNS


def measure(installation, *arguments):
    """Seconds, the most resident bytes seen at 100 looks a second, and what it printed."""
    start, peak = time.perf_counter(), 0
    with installation.spawn(*arguments, "--person=ada", stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, watched.memory_info().rss)
            time.sleep(0.01)
        printed = process.stdout.read()
    assert process.returncode == 0, printed
    return time.perf_counter() - start, peak, printed


def run(folder, megabytes):
    """Prints a row for each step, and returns the highest peak."""
    theirs, ours = folder / "conversations.json", folder / "export.jsonl"
    messages = write_chatgpt_export(theirs, megabytes)
    first, second = Server(folder / "first"), Server(folder / "second")
    for installation in (first, second):
        installation.run("person", "add", "ada")
    steps = [
        ("Import ChatGPT's export", first, theirs, ["import", theirs], "Added .* {} messages"),
        ("Import it again", first, theirs, ["import", theirs], "Added nothing.\nAlready here: {}"),
        ("Export", first, ours, ["export", "--output", ours], "Exported .* {} messages"),
        ("Import that elsewhere", second, ours, ["import", ours], "Added .* {} messages"),
    ]
    peaks = []
    for name, installation, file, arguments, expected in steps:
        seconds, peak, printed = measure(installation, *arguments)
        assert re.search(expected.format(f"{messages:,}"), printed), printed
        size = file.stat().st_size / MB
        print(
            f"| {name} | {size:.0f} | {messages:,} | {seconds:.1f} | {messages / seconds:,.0f} | {peak / MB:.0f} |",
            flush=True,
        )
        peaks.append(peak)
    return max(peaks)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=float, default=5, help="the usual size; ten times that is run too")
    parser.add_argument("--large", type=float, default=200, help="the size for the memory target; 0 leaves it out")
    options = parser.parse_args()
    print("| Step | File, MB | Messages | Seconds | Messages a second | Peak memory, MB |\n|---|--:|--:|--:|--:|--:|")
    peak = 0
    for megabytes in filter(None, (options.megabytes, 10 * options.megabytes, options.large)):
        with tempfile.TemporaryDirectory(prefix="memoryhub-") as folder:
            peak = max(peak, run(Path(folder), megabytes))
    if peak >= MEMORY_TARGET:
        sys.exit(f"The peak of {peak / MB:.0f} MB misses the target of {MEMORY_TARGET // MB} MB.")


if __name__ == "__main__":
    main()
