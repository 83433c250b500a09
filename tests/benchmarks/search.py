"""Measure recall, speed, scale and memory on a real server with default settings, and print the table.

    python -m tests.benchmarks.search --data DATA [--peers SCRIPTS INSTALLED] [--record] [SECTION ...]

docs/benchmarks.md gives the method, and what DATA must hold.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import search_report, search_sections
from tests.benchmarks.driver import Driver
from tests.benchmarks.search_peers import measure_peers
from tests.server import Server

# In this order: the timed sections come before those that fill the database, and the peers right before them.
SECTIONS = ["peers", "locomo", "facts", "cmrc", "longmemeval", "ablation", "large", "crowd"]


def read_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--data", type=Path, required=True, help="holds locomo/, longmemeval/ and cmrc2018/")
    parser.add_argument("--peers", type=Path, nargs=2, metavar=("SCRIPTS", "INSTALLED"), help="the peers' harness")
    parser.add_argument("--home", type=Path, help="keep the installation here; what it holds is not loaded again")
    parser.add_argument("--record", action="store_true", help="put the figures and the chart in docs/")
    parser.add_argument("--every", type=int, default=1, help="ask every Nth question of LoCoMo and CMRC")
    parser.add_argument("--rerank-every", type=int, default=50, help="the same for the reranking peer; 0 skips it")
    parser.add_argument("--seconds", type=float, default=15, help="how long the eight clients search")
    parser.add_argument("--rows", type=int, default=100_000, help="the large reader's; the crowd has ten times that")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    if "peers" in options.sections and not options.peers:
        parser.error("the peers section needs --peers")
    options.sections = [name for name in SECTIONS[not options.peers :] if name in (options.sections or SECTIONS)]
    if options.home and "crowd" in options.sections:
        parser.error("the crowd section ends by emptying the installation, so it takes no --home")
    options.data = options.data.resolve()
    return options


def measure(options):
    if "peers" in options.sections:
        yield "peers", measure_peers(options)
    if ours := [name for name in options.sections if name != "peers"]:
        with tempfile.TemporaryDirectory() as scratch, Server((options.home or Path(scratch)).resolve()) as server:
            server.env["PYTHONPATH"] = str(Path(__file__).parents[2])
            driver = Driver(server)
            for name in ours:
                yield name, getattr(search_sections, name)(driver, options)


def main():
    options, start = read_options(), time.monotonic()
    figures = search_report.recorded() if options.record else {}
    for name, measured in measure(options):
        figures[name] = measured
        progress = f"{name}: done after {time.monotonic() - start:.0f} s, at a load of {os.getloadavg()[0]:.1f}"
        print(progress, json.dumps(measured), sep="\n", file=sys.stderr, flush=True)
        if options.record:
            search_report.record(figures)
    print(*filter(None, search_report.tables(figures).values()), sep="\n\n")


if __name__ == "__main__":
    main()
