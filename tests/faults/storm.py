"""Steady writes to a real server while its parts are killed and stalled, and a count of what is there afterwards."""

import itertools
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import psutil

from tests.scripted import Provider
from tests.server import Server, wait_for

WRITERS = ["ada", "ben"]
TARGETS = ["web", "worker", "postgres", "cluster", "backend"]
TIMEOUT = 300


class Models(Provider):
    """A chat model that learns each message word for word, and an embedder. Both hang while `awake` is clear."""

    def __init__(self):
        super().__init__()
        self.awake = threading.Event()
        self.awake.set()
        self.default = self.learn

    def learn(self, request):
        self.awake.wait()
        shown = request["messages"][-1]["content"].partition("<messages>")[2]
        said = re.findall(r"^(\d+)\. \[.*\] user: (.*)$", shown, re.M)
        return {"facts": [{"content": text, "sources": [int(number)]} for number, text in said]}

    def vector(self, text):
        self.awake.wait()
        return super().vector(text)


def serving(home, models):
    endpoints = {f"MEMORYHUB_{name}_BASE_URL": models.url for name in ("LLM", "EMBEDDING")}
    return Server(home, **endpoints, MEMORYHUB_LLM_MODEL="scripted", MEMORYHUB_LLM_TIMEOUT="3")


class Writer:
    """Sends each write until it is acknowledged, as a careful agent does."""

    def __init__(self, server, name):
        server.run("person", "add", name)
        self.api = server.client(server.run("token", "add", name))
        self.facts, self.sessions, self.refusals = [], {}, Counter()

    def send(self, path, body=None):
        def attempt():
            try:
                response = self.api.request("GET" if body is None else "POST", f"/api/v1/{path}", json=body)
            except httpx2.TransportError:
                self.refusals["no reply"] += 1
                return None
            assert response.status_code in (200, 503), response.text
            self.refusals["503"] += response.status_code == 503
            return response if response.is_success else None

        return wait_for(attempt, TIMEOUT).json()

    def write_until(self, over):
        for number in itertools.count():
            stated, said, key = f"Crate {number} holds bolts.", f"Pallet {number} has left.", f"s{number // 5}"
            self.send("tools/memory_remember", {"content": stated, "id": str(number)})
            self.facts.append(stated)
            self.send(f"sessions/{key}/messages", {"messages": [{"role": "user", "content": said, "id": str(number)}]})
            self.sessions.setdefault(key, []).append(said)
            last = over.wait(0.1)
            if last or number % 5 == 4:
                self.send(f"sessions/{key}/finish", {})
            if last:
                return

    def all_of(self, path):
        while path:
            page = self.send(path)
            yield from page["results"]
            path = page["next"] and page["next"].partition("/api/v1/")[2]

    def check(self):
        """Every acknowledged write is there exactly once, and so is each fact that a job learnt from one."""
        wait_for(lambda: not self.send("status")["pending_jobs"], TIMEOUT)
        assert not self.send("status")["failed_jobs"], list(self.all_of("jobs?state=failed"))
        for key, said in self.sessions.items():
            stored = self.send(f"sessions/{key}/messages")["messages"]
            assert [(message["seq"], message["content"]) for message in stored] == list(enumerate(said, 1))
        learnt = [text for said in self.sessions.values() for text in said]
        stored = [(one["content"], one["reinforced"]) for one in self.all_of("facts?limit=100")]
        assert sorted(stored) == sorted((content, 0) for content in self.facts + learnt)
        wait_for(lambda: not self.send("tools/memory_search", {"query": "bolts"})["degraded"])
        return len(self.facts) + len(learnt)


def victims(server, target):
    """Only processes under this server."""
    if target in ("postgres", "backend"):
        postmaster = server.postmaster()
        return [] if not postmaster else [postmaster] if target == "postgres" else postmaster.children()
    command = "web" if target == "web" else "worker"
    roots = [child for child in psutil.Process(server.process.pid).children() if command in child.cmdline()]
    return [child for root in roots for child in root.children(recursive=True)] if target == "worker" else roots


def kill_one(server, target, chance):
    with suppress(psutil.Error, ValueError):
        if alive := [process for process in victims(server, target) if process.status() != psutil.STATUS_ZOMBIE]:
            chance.choice(alive).kill()
            return True
    return False


def storm(server, models, *, kills, seed, stall_seconds):
    """Returns the writers, whose `check` says whether all is well, and the kills by target."""
    chance, over = random.Random(seed), threading.Event()
    writers = [Writer(server, name) for name in WRITERS]
    faults = [*itertools.islice(itertools.cycle(TARGETS), kills), *["stall"] * (1 + kills // 20)]
    chance.shuffle(faults)
    with ThreadPoolExecutor(len(writers)) as pool:
        writing = [pool.submit(writer.write_until, over) for writer in writers]
        try:
            for fault in faults:
                # Strike only while writes flow, which also shows that service came back unaided.
                goal = len(writers[0].facts) + chance.randint(2, 12)
                wait_for(lambda goal=goal: len(writers[0].facts) >= goal or writing[0].done(), TIMEOUT)
                time.sleep(chance.random() / 5)
                if fault == "stall":
                    models.awake.clear()
                    time.sleep(stall_seconds)
                    models.awake.set()
                else:
                    wait_for(lambda fault=fault: kill_one(server, fault, chance), TIMEOUT)
        finally:
            over.set()
            models.awake.set()
    for future in writing:
        future.result()
    return writers, Counter(faults)
