"""What forgetting a fact takes and leaves in whole conversations, with no chat model.

python -m tests.benchmarks.forgetting [tuning|held_out] [--verbose]

A case has a `fact` in an agent's words, and sessions of messages, each with a role and a label:

- `source`: the exchange of the first session in which the person said it. `follows`: that session goes on about it.
- `later`: another session gives it away. `bystander`: it is not about the fact. `neutral`: it may go or stay.

The first session is clean if none of the case's `secrets` is left in it. `remembered` says when the agent stores the
fact: `during` the source exchange, `after` it, `late` at the session's end, or after it and `sessionless`.
"""

import argparse
import os
import statistics
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from tests.benchmarks.driver import Driver
from tests.server import Server


def key_of(case, number):
    return f"{case['name']}-{number}"


def converse(driver, person, case):
    """Store each exchange when it is over, as most agents do. Returns the fact's id."""

    def remember(**session):
        reply = driver.call(person, "tools/memory_remember", {"content": case["fact"], **session})
        return (reply["created"] + reply["reinforced"])[0]

    for number, session in enumerate(case["session"]):
        key, said = key_of(case, number), session["messages"]
        driver.call(person, "sessions", {"key": key, "title": session.get("title", "")})
        starts = [0, *(place for place, (role, _, _) in enumerate(said) if place and role == "user")]
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            when = case["remembered"] if said[start][1] == "source" else None
            if when == "during":
                fact_id = remember(session=key)
            messages = [{"role": role, "content": text} for role, _, text in said[start:end]]
            driver.call(person, f"sessions/{key}/messages", {"messages": messages})
            if when in ("after", "sessionless"):
                fact_id = remember(session=key) if when == "after" else remember()
        if number == 0 and case["remembered"] == "late":
            fact_id = remember(session=key)
    return fact_id


def forget_and_look(driver, person, case, fact_id, stored_cases, report):
    """Forget it, count what is left, and restore it."""
    start = time.perf_counter()
    reply = driver.call(person, f"facts/{fact_id}", method="DELETE")
    seconds = time.perf_counter() - start
    gone, offered = (
        {(one["session"], one["seq"]) for one in reply[name]} for name in ("messages", "also_mentioned_in")
    )
    counts, key = Counter(cases=1), key_of(case, 0)
    left = [one["content"] for one in driver.call(person, f"sessions/{key}/messages")["messages"]]

    def holds_secret(texts):
        return any(secret in text.lower() for text in texts for secret in case["secrets"])

    title = driver.call(person, f"sessions/{key}")["title"]
    counts["clean"] = not holds_secret([*left, title])
    counts["clean or offered"] = not holds_secret(
        [title, *(t for n, t in enumerate(left, 1) if (key, n) not in offered)]
    )
    if not counts["clean"]:
        report("LEFT", case, [text for text in [*left, title] if holds_secret([text])])
    for other in stored_cases:
        for number, session in enumerate(other["session"]):
            for seq, (_, label, text) in enumerate(session["messages"], 1):
                place = (key_of(other, number), seq)
                if other is case and label in ("later", "follows"):
                    counts[label] += 1
                    counts[f"{label} found"] += place in gone | offered
                    if place not in gone | offered:
                        report("MISSED", case, text)
                elif label == "bystander":
                    counts["bystanders"] += other is case
                    counts["destroyed"] += place in gone
                    if place in gone:
                        report("DESTROYED", case, text)
    driver.call(person, f"facts/{fact_id}/restore", {})
    return counts, seconds


def run(driver, cases, people, report):
    driver.add_people(set(people))
    ids = [converse(driver, person, case) for person, case in zip(people, cases, strict=True)]
    driver.wait_until_indexed([SimpleNamespace(name=person) for person in set(people)])
    totals, times = {"English": Counter(), "other languages": Counter()}, []
    for person, case, fact_id in zip(people, cases, ids, strict=True):
        stored = [other for other, whose in zip(cases, people, strict=True) if whose == person]
        counts, seconds = forget_and_look(driver, person, case, fact_id, stored, report)
        totals["English" if case["language"] == "en" else "other languages"].update(counts)
        times.append(seconds * 1000)
    for name, n in [*totals.items(), ("all", sum(totals.values(), Counter()))]:
        print(
            f"  {name}: clean {n['clean']}/{n['cases']} (or offered: {n['clean or offered']}); gone or offered:"
            f" later {n['later found']}/{n['later']}, follows {n['follows found']}/{n['follows']};"
            f" bystanders destroyed {n['destroyed']}/{n['bystanders']}"
        )
    print(f"  forgetting took {statistics.median(times):.0f} ms in the median, and {max(times):.0f} ms at most")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="?", default="tuning", help="tuning, held_out, or the path of a file")
    parser.add_argument("--verbose", action="store_true", help="quote each fault; not for the held-out half")
    options = parser.parse_args()
    path = Path(__file__).with_name("conversations") / Path(options.cases).with_suffix(".toml")
    cases = tomllib.loads(path.read_text())["case"]

    def report(fault, case, text):
        if options.verbose:
            print(f"    {fault} {case['name']}: {text}")

    embedder = {name: value for name, value in os.environ.items() if name.startswith("MEMORYHUB_EMBEDDING_")}
    with tempfile.TemporaryDirectory() as home, Server(Path(home), **embedder) as server:
        print("Each case as a person of its own:")
        run(Driver(server), cases, [f"person{number}" for number in range(len(cases))], report)
        print("All cases as one person:")
        run(Driver(server), cases, ["everyone"] * len(cases), report)


if __name__ == "__main__":
    main()
