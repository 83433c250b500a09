"""How long each portal page takes over HTTP, for one person who owns very many facts.

python -m tests.benchmarks.pages [--facts 100000] [--messages 20000]
"""

import argparse
import json
import statistics
import sys
import tempfile
import time

from tests.browser import Site
from tests.server import wait_for

TARGET_MS = 150
ROUNDS = 15

# The facts are blends of the demo's sentences. Each has an audit entry, and every ten a receipt and a job.
FILL = """
import json
from facts import remembering
from facts.models import Fact, Receipt
from memoryhub.ops import demo_story
from core.accounts import people
from core.accounts.actor import Actor, Operator
from core.accounts.models import AuditEntry
from core.jobs.models import Job
from tests.benchmarks import synthetic
from tests.portal import world

seeds = Actor(people.add(Operator(), "seeds"))
for _, _, content, details in demo_story.FACTS:
    remembering.remember(seeds, content, kind=details.get("kind", "fact").replace("temporary", "event"))
for session in demo_story.SESSIONS:
    for _, content in session["turns"]:
        remembering.remember(seeds, content)
ada = people.named("ada")
synthetic.add_facts("ada", {facts}, like=["seeds"])
synthetic.add_messages("ada", {messages}, like=["ada"])
ids, token = list(Fact.objects.filter(owner=ada).values_list("pk", flat=True)), ada.tokens.first()
by_agent = dict(person=ada, actor=ada, token=token, action="fact.remember")
AuditEntry.objects.bulk_create((AuditEntry(**by_agent, details=dict(created=[str(pk)])) for pk in ids), batch_size=5000)
tenth = range(0, len(ids), 10)
Receipt.objects.bulk_create(
    (Receipt(person=ada, token=token, via="search", fact_ids=ids[n : n + 10]) for n in tenth), batch_size=5000
)
Job.objects.bulk_create(
    (Job(owner=ada, kind="index", subject=n, slow=False, state="done", result=dict(done=2)) for n in tenth),
    batch_size=5000,
)
synthetic.settle()
print(json.dumps([world.pages("ada"), world.FORMS, world.PROMPT]))
"""


def timed(send):
    ms = []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        reply = send()
        ms.append((time.perf_counter() - start) * 1000)
        assert reply.status_code == 200, reply.url
    return statistics.median(ms[1:]), max(ms[1:])


def post(client, path, **form):
    return client.post(path, data=form | {"csrfmiddlewaretoken": client.cookies["memoryhub_csrf"]})


def measure(site, facts, messages):
    ada = site.person("ada")
    site.python("from tests.portal import world; world.fill('ada', 'and wasps', rows=10)")
    wait_for(lambda: not ada.api.get("/api/v1/status").json()["pending_jobs"], 300)
    pages, forms, prompt = json.loads(site.python(FILL.format(facts=facts, messages=messages)))
    pages |= {path.lstrip("/"): path for path in forms}
    pages |= {
        "memories, common word": "/memories?q=bookings",
        "memories, half a word": "/memories?q=vegetar",
        "memories, unused tag": "/memories?tag=unused",
        "memories, page 20": "/memories?page=20",
    }
    client = site.client()
    client.get("/login")
    assert post(client, "/login", username=ada.name, password=ada.password).status_code == 302
    times = {name: timed(lambda path=path: client.get(path)) for name, path in sorted(pages.items())}
    return times | {"recall, a prompt": timed(lambda: post(client, "/recall", **prompt))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=100_000)
    parser.add_argument("--messages", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Site(home) as site:
        times = measure(site, options.facts, options.messages)
    print(f"{options.facts:,} facts, {options.messages:,} messages, {ROUNDS} requests a page\n")
    print("| Page | Median, ms | Slowest, ms |\n|---|---:|---:|")
    for name, (median, slowest) in times.items():
        print(f"| {name} | {median:.0f} | {slowest:.0f} |")
    if slow := [name for name, (median, _) in times.items() if median >= TARGET_MS]:
        sys.exit(f"Median over {TARGET_MS} ms: {'; '.join(slow)}")


if __name__ == "__main__":
    main()
