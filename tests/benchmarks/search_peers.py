"""The peers' side of the search benchmark: runs their harness, one configuration after another."""

import json
import subprocess


def measure_peers(options):
    scripts, installed = (folder.resolve() for folder in options.peers)
    usual = ["--every", options.every, "--seconds", options.seconds]
    runs = {
        "mem0": ["mem0", "default", "--ingest", *usual],
        "Hindsight, fastest": ["hindsight", "rrf-fastest", "--ingest", *usual],
        "Hindsight, tuned": ["hindsight", "rrf-tuned", *usual],
    }
    if options.rerank_every:
        runs["Hindsight, reranking"] = ["hindsight", "rerank", "--every", options.rerank_every, "--seconds", 0]
    command = [
        installed / "mem0/bin/python",
        "-B",
        scripts / "run.py",
        installed,
        options.data / "locomo/locomo10.json",
    ]
    subprocess.run([scripts / "postgres.sh", installed, "start"], check=True, stdout=subprocess.DEVNULL)
    try:
        return {name: _figures(subprocess.check_output(list(map(str, command + run)))) for name, run in runs.items()}
    finally:
        subprocess.run([scripts / "postgres.sh", installed, "stop"], check=True, stdout=subprocess.DEVNULL)


def _figures(printed):
    report = json.loads(printed)
    search = report["search"]
    return {
        "questions": search["recall"]["questions"],
        "recall": search["recall"]["@10"],
        "p50_ms": search["p50_ms"],
        "p95_ms": search["p95_ms"],
        "per_s": report.get("throughput", {}).get("per_s"),
        "turns_per_s": report.get("ingest", {}).get("turns_per_s"),
        "megabytes": report.get("rss_after_throughput_mb", report["rss_mb"]),
    }
