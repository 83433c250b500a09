"""Two web nodes and two worker clusters, which share nothing but the database."""

import re
import time
from collections import Counter
from contextlib import ExitStack

from core.accounts import circles
from core.accounts.actor import Operator
from core.jobs.models import Job
from facts.models import Fact
from tests.live.tabs import tab
from tests.nodes import Node
from tests.server import wait_for


def number_in(request):
    return re.search(r"My parcel (\d+)", request["messages"][1]["content"])


def learn(request):
    time.sleep(0.2)  # so that jobs overlap
    if not (number := number_in(request)):
        return {"facts": []}
    fact = {"content": f"Parcel {number[1]} is in the shed", "kind": "fact", "sources": [1], "relation": "new"}
    return {"facts": [fact | dict.fromkeys(["subject", "when", "until", "target"])]}


def test_two_web_nodes_and_two_clusters(transactional_db, tmp_path, provider, alice, bob):
    provider.default = learn

    def node(name):
        return Node(tmp_path / name, MEMORYHUB_LLM_BASE_URL=provider.url, MEMORYHUB_LLM_MODEL=name)

    def calls():
        return [(request["model"], found[1]) for request in provider.requests if (found := number_in(request))]

    with ExitStack() as stack:
        webs = [stack.enter_context(node(name).web()) for name in ("web-1", "web-2")]
        for name in ("cluster-1", "cluster-2"):
            stack.enter_context(node(name).worker())
        hers, his = ([stack.enter_context(web.client(one.token)) for web in webs] for one in (alice, bob))
        tabs = [stack.enter_context(tab(web, alice)) for web in webs]

        sent, deadline = 0, time.monotonic() + 90
        while sent < 12 or len({cluster for cluster, _ in calls()}) < 2:
            assert time.monotonic() < deadline, "One cluster took no job"
            message = {"id": "first", "role": "user", "content": f"My parcel {sent} is in the shed"}
            for client in hers:  # sent to both, as after a time-out
                client.post(f"/api/v1/sessions/s{sent}/messages", json={"messages": [message]}).raise_for_status()
            hers[sent % 2].post(f"/api/v1/sessions/s{sent}/finish").raise_for_status()
            sent += 1
            wait_for(lambda: Job.objects.unfinished().count() < 8)
        wait_for(lambda: not Job.objects.unfinished().filter(owner=alice.person).exists())
        assert Counter(number for _, number in calls()) == Counter(map(str, range(sent)))
        assert sorted(Fact.objects.values_list("content", "reinforced")) == sorted(
            (f"Parcel {number} is in the shed", 0) for number in range(sent)
        )
        for each in tabs:
            each.wait_for("facts")  # which only the workers have written

        alice.remember("Builds use Bazel", circles=["backend"])
        assert [len(client.get("/api/v1/facts").json()["results"]) for client in his] == [1, 1]
        circles.change(Operator(), circles.named("backend"), remove_members=[bob.person])
        assert [client.get("/api/v1/facts").json()["results"] for client in his] == [[], []]
