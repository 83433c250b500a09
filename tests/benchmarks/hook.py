"""Times a prompt hook as a whole process, by the command that `connect` installs, and a search over MCP and REST.

python -m tests.benchmarks.hook [--facts 1000] [--messages 10000] [--prompts 100]
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from tests.benchmarks.driver import Driver
from tests.client.agents import MEMORYHUB, ClaudeCode, environment, repository
from tests.server import Server, wait_for

TARGET_MS = 100
SERVICES = ["billing", "search", "checkout", "mail", "reports", "gateway"]
TOPICS = {
    "is deployed by the {} pipeline every morning": "How is the {} service deployed?",
    "keeps its data in the {} database": "Where does the {} service keep its data?",
    "has flaky tests in the {} suite": "Why do the tests of the {} service fail at times?",
    "writes its logs to the {} bucket": "Find the logs of the {} service",
    "is looked after by the {} team": "Who looks after the {} service?",
}
NAMES = ["heron", "larch", "zeppelin", "quartz", "marmot", "fjord", "saffron"]
PAIRS = list(product(SERVICES, TOPICS))
QUESTIONS = [TOPICS[topic].format(service) for service, topic in PAIRS]


def load(driver, facts, messages):
    def indexed():
        return not driver.call("ada", "status")["pending_jobs"]

    driver.add_people(["ada"])
    said = [f"The {service} service {topic.format(NAMES[n % len(NAMES)])}." for n, (service, topic) in enumerate(PAIRS)]
    for statement in said:
        driver.call("ada", "tools/memory_remember", {"content": statement})
    driver.call("ada", "sessions/earlier/messages", {"messages": [{"role": "user", "content": text} for text in said]})
    wait_for(indexed)
    driver.python(
        "from tests.benchmarks import synthetic\n"
        f"synthetic.add_facts('ada', {facts}, ['ada'])\n"
        f"synthetic.add_messages('ada', {messages}, ['ada'])\n"
        "synthetic.settle()"
    )
    return indexed


def timed(action, *arguments, **options):
    start = time.perf_counter()
    result = action(*arguments, **options)
    return (time.perf_counter() - start) * 1000, result


def report(name, ms):
    print(f"{name:32} median {statistics.median(ms):6.1f} ms   95th {statistics.quantiles(ms, n=20)[-1]:6.1f} ms")


def time_hooks(driver, home, prompts, indexed):
    """Each prompt comes after the last turn has been indexed, as it does when a person types."""
    env = environment(home, driver.server.url, driver.tokens["ada"])
    subprocess.run([*MEMORYHUB, "connect", "claude-code"], env=env, check=True, stdout=subprocess.DEVNULL)
    del env["MEMORYHUB_TOKEN"], env["MEMORYHUB_HOOK_DEADLINE"]
    agent = ClaudeCode(env, repository(home / "shop", "git@example.com:acme/shop.git"))
    [group] = json.loads((home / ".claude/settings.json").read_text())["hooks"]["UserPromptSubmit"]
    agent.command = ["sh", "-c", group["hooks"][0]["command"]]
    agent.start()
    ms, recalled = [], 0
    for number in range(prompts):
        took, block = timed(agent.prompt, QUESTIONS[number % len(QUESTIONS)])
        ms.append(took)
        recalled += bool(block)
        agent.reply(f"Here is answer {number}.")
        wait_for(indexed)
    stored = driver.call("ada", f"sessions/{agent.session}")["last_seq"]
    assert (recalled, stored) == (prompts, 2 * prompts), "A hook that fails is quick, and proves nothing."
    return ms


def time_searches(driver, prompts):
    with driver.server.client(driver.tokens["ada"]) as client:
        client.headers["Accept"] = "application/json, text/event-stream"
        mcp, rest = [], []
        for number in range(prompts + 1):
            arguments = {"query": QUESTIONS[number % len(QUESTIONS)]}
            params = {"name": "memory_search", "arguments": arguments}
            took, response = timed(
                client.post, "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            )
            assert response.json()["result"]["structuredContent"]["facts"]
            mcp.append(took)
        for number in range(prompts + 1):
            arguments = {"query": QUESTIONS[number % len(QUESTIONS)]}
            took, response = timed(client.post, "/api/v1/tools/memory_search", json=arguments)
            assert response.json()["facts"]
            rest.append(took)
    return mcp[1:], rest[1:]  # The first call loads the SDK.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"facts": 1_000, "messages": 10_000, "prompts": 100}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    print(f"{vars(options)}; {os.cpu_count()} cores, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # so that PostgreSQL can reach its folder when this runs as root
        with Server(Path(folder) / "hub") as server:
            driver = Driver(server)
            indexed = load(driver, options.facts, options.messages)
            hooks = time_hooks(driver, Path(folder) / "home", options.prompts, indexed)
            mcp, rest = time_searches(driver, options.prompts)
    report("Prompt hook, whole process", hooks)
    report("Python starting, for comparison", [timed(subprocess.run, [sys.executable, "-c", ""])[0] for _ in range(20)])
    report("memory_search over MCP", mcp)
    report("memory_search over REST", rest)
    if statistics.median(hooks) >= TARGET_MS:
        sys.exit(f"The hook misses its target of {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
