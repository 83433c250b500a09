"""Times each feature through REST, MCP and the client: at a usual size, at ten times that, and in 500 nested circles.

uv run python -m tests.benchmarks.interfaces [--calls 30]
"""

import argparse
import json
import statistics
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice
from uuid import uuid4

from memoryhub.client import MemoryHub
from tests.benchmarks.driver import Driver
from tests.search.everyday import FACTS, NEEDED
from tests.server import Server, wait_for

PROMPTS = [prompt for _, prompt in NEEDED]

_NEST = """
from django.db import connection
from core.accounts.models import Circle, Person
circles = Circle.objects.bulk_create(Circle(name=f"level-{{n}}") for n in range({depth}))
for outer, inner in zip(circles, circles[1:]):
    outer.contains.add(inner)
circles[0].members.add(Person.objects.get(username="{name}"))
connection.cursor().execute(
    "UPDATE facts_fact SET owner_id = %s, circles = ARRAY[%s + abs(hashtext(id::text)) %% {depth}] WHERE owner_id = %s",
    [Person.objects.get(username="seed").pk, circles[0].pk, Person.objects.get(username="{name}").pk],
)
"""


@dataclass
class Size:
    name: str
    facts: int
    messages: int
    session: int  # messages in the session that is being talked in
    circles: int = 0


SIZES = [
    Size("usual", 1_000, 5_000, 200),
    Size("tenfold", 10_000, 50_000, 2_000),
    Size("nested", 1_000, 5_000, 200, 500),
]


def turns(count):
    texts = islice(cycle(FACTS), count)
    return [{"role": ("user", "assistant")[n % 2], "content": f"{text} ({n})"} for n, text in enumerate(texts)]


def settle(hub):
    wait_for(lambda: not hub.request("GET", "status")["pending_jobs"], 600)


def load(driver):
    driver.add_people(["seed", *(size.name for size in SIZES)])
    seed = MemoryHub(driver.server.url, driver.tokens["seed"], session="seed")
    for content in FACTS:
        seed.remember(content)
    seed.append(*turns(len(FACTS)))
    settle(seed)
    for size in SIZES:
        driver.python(
            "from tests.benchmarks import synthetic\n"
            f"synthetic.add_facts('{size.name}', {size.facts}, ['seed'])\n"
            f"synthetic.add_messages('{size.name}', {size.messages}, ['seed'])\n"
        )
    for size in SIZES:
        if size.circles:
            driver.python(_NEST.format(name=size.name, depth=size.circles))
        scopes = [f"--scope={scope}" for scope in ("read", "write", "forget", "erase")]
        driver.tokens[size.name] = driver.server.run("token", "add", size.name, *scopes)
        hub = MemoryHub(driver.server.url, driver.tokens[size.name], session="chat", timeout=600)
        for start in range(0, size.session, 1000):
            hub.append(*turns(size.session)[start : start + 1000])
        settle(hub)
    driver.python("from tests.benchmarks import synthetic; synthetic.settle()")


def features(driver, size):
    """For each feature and interface: a function that sets a call up, untimed, and returns the call."""
    hub = MemoryHub(driver.server.url, driver.tokens[size.name], timeout=600)
    chat, prompts, statements = hub.within(session="chat"), cycle(PROMPTS), cycle(FACTS)
    http = driver.server.client(driver.tokens[size.name])

    def rest(path, body=None):
        return lambda: driver.call(size.name, path, body)

    def mcp(tool, arguments):
        params = {"name": tool, "arguments": arguments}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        accept = {"Accept": "application/json, text/event-stream"}
        return lambda: json.loads(http.post("/mcp", json=body, headers=accept).text)["result"]["structuredContent"]

    def statement():
        return {"content": f"{next(statements)} Ref {uuid4().hex[:6]}."}

    def new_fact():
        return hub.remember(**statement())["created"][0]

    def delete(path):
        return lambda: hub.request("DELETE", path)

    def new_session():
        hub.within(session=(key := uuid4().hex)).append(*turns(20))
        settle(hub)
        return key

    def append(interface):
        settle(hub)
        message = {"role": "user", "content": next(prompts)}
        return (
            rest("sessions/chat/messages", {"messages": [message]})
            if interface == "REST"
            else lambda: chat.append(message)
        )

    tools = {
        "memory_search": lambda: {"query": next(prompts)},
        "session_search": lambda: {"query": next(prompts)},
        "memory_remember": statement,
        "memory_forget": lambda: {"fact_ids": [new_fact()]},
    }
    for tool, arguments in tools.items():
        yield tool, "REST", lambda t=tool, a=arguments: rest(f"tools/{t}", a())
        yield tool, "MCP", lambda t=tool, a=arguments: mcp(t, a())
        yield tool, "client", lambda t=tool, a=arguments: lambda given=a(): hub.call(t, given)  # noqa: B008
    yield "scroll", "REST", lambda: rest("tools/session_search", {"session": "chat", "around": 100})
    yield "list facts", "REST", lambda: rest("facts")
    yield "list sessions", "REST", lambda: rest("sessions")
    yield "recall", "REST", lambda: rest("recall", {"query": next(prompts), "session": "chat"})
    yield "recall", "client", lambda: lambda: chat.recall(next(prompts))
    for interface in ("REST", "client"):
        yield "append", interface, lambda interface=interface: append(interface)
    chat.context("anthropic", budget_tokens=8_000)
    settle(hub)
    yield "context", "REST", lambda: rest("sessions/chat/context", {"style": "anthropic", "budget_tokens": 8_000})
    yield "context", "client", lambda: lambda: chat.context("anthropic", budget_tokens=8_000)
    yield "erase a fact", "client", lambda: delete(f"facts/{new_fact()}?erase=true")
    yield "erase a session", "client", lambda: delete(f"sessions/{new_session()}")


def milliseconds(call):
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=30)
    calls, rows = parser.parse_args().calls, {}
    with tempfile.TemporaryDirectory() as home, Server(home) as server:
        load(driver := Driver(server))
        for size in SIZES:
            for feature, interface, set_up in features(driver, size):
                median = statistics.median(milliseconds(set_up()) for _ in range(calls))
                rows.setdefault((feature, interface), []).append(median)
        for size in SIZES:
            hub = MemoryHub(server.url, driver.tokens[size.name], timeout=600)
            took = milliseconds(lambda hub=hub: hub.request("DELETE", "me"))
            rows.setdefault(("erase everything, once", "client"), []).append(took)
    print(
        "| Median, in ms | Interface |",
        " | ".join(size.name.capitalize() for size in SIZES),
        "|\n|---|---|--:|--:|--:|",
    )
    for (feature, interface), medians in rows.items():
        print(f"| {feature} | {interface} |", " | ".join(f"{median:.0f}" for median in medians), "|")


if __name__ == "__main__":
    main()
