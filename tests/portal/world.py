"""Fills an account so that every page has rows, and lists those pages. It needs Django."""

import json
from datetime import timedelta
from urllib.parse import urlencode
from uuid import uuid4

from django.utils import timezone

from core.accounts import circles, people, tokens
from core.accounts.actor import Actor, Operator
from core.accounts.labels import Label
from core.accounts.models import Person, Token
from core.jobs.models import Job
from facts import editing, reading, remembering
from facts.forgetting import forget
from facts.models import Fact
from sessions_app import access, capture, shapes, usage
from sessions_app.compaction import compact
from sessions_app.models import Session

MARKUP = """"'><img id=injected src=x onerror=alert(1)><script>alert(2)</script>"""
KEY = "main"


def fill(name, text, rows=1):
    """Every string that a person can choose holds `text`. Each call adds so many rows to every list."""
    for _ in range(rows):
        unique = uuid4().hex[:6]
        agent, circle = add_company(name, text, unique)
        add_sessions(agent, circle, text, unique)
        add_facts(agent, circle, text, unique)


def add_company(name, text, unique):
    person = people.named(name)
    circle, outer = (circles.add(Operator(), f"{text} {unique}{suffix}") for suffix in ("", " outer"))
    mate = people.add(Operator(), unique + text.replace(" ", "").replace("/", ""))
    circles.change(Operator(), circle, add_members=[person, mate])
    circles.change(Operator(), outer, add_members=[mate], add_contains=[circle, circles.named("member")])
    people.set_clearance(Operator(), person, 1, [text])
    remembering.remember(Actor(mate), f"Bees swarm {unique} {text}", circles=[circle.name], tags=[text])
    secret = tokens.issue(Operator(), person, name=text)
    return Actor(Person.objects.get(pk=person.pk), Token.objects.get(digest=tokens.digest(secret))), circle


def add_sessions(agent, circle, text, unique):
    access.open_session(agent, KEY, title=text, project=text)
    access.open_session(agent, unique, Label.of([circle.pk]), title=text, project=text)
    call = {"id": unique, "function": {"name": text, "arguments": json.dumps(text)}}
    said = [
        {"role": "system", "content": text},
        {"role": "user", "speaker": text, "content": f"I keep bees {text}"},
        {"role": "assistant", "content": f"So you keep bees {text}", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": unique, "content": text},
        {"role": "user", "speaker": text, "content": f"Bees make honey from clover and heather, {unique} {text}"},
    ]
    for key in (KEY, unique):
        capture.append(agent, key, shapes.read_messages(said), learn=False)
    forget.forget_message(agent, unique, 5)
    compact.supply(agent, KEY, f"A summary {text}")
    usage.report(agent, KEY, {"input_tokens": 25, "cache_read_input_tokens": 75})


def add_facts(agent, circle, text, unique):
    def remember(content, actor=agent, **details):
        details = {"tags": [text], "project": text} | details
        reply = remembering.remember(actor, content, **details).reply
        return (reply["created"] or reply["reinforced"])[0]

    older = list(main_fact(agent.person).values_list("pk", flat=True))
    chat = access.enter(agent, KEY)
    fact = remember(
        f"I keep bees {text}{'!' * main_versions(agent)}", chat, circles=["member"], subject=text, supersedes=older
    )
    reading.search(chat, "bees")
    remember(f"I like {unique} {text}", kind="preference", project="")
    remember(f"Away {unique} {text}", kind="temporary", project="", valid_until=timezone.now() + timedelta(days=1))
    remember(f"A draft {unique} {text}", draft=True, circles=[circle.name])
    editing.set_status(agent, remember(f"Outdated {unique} {text}"), "deprecated")
    forget.forget(agent, [remember(f"Gone {unique} {text}")], reason=text)
    result = {"created": [fact], "rejected": [text], "done": 1, "total": 4}
    Job.objects.create(
        kind="ingest", subject=unique, owner=agent.person, slow=True, state="failed", error=text, result=result
    )


def main_fact(person):
    return Fact.objects.live().filter(owner=person, session__key=KEY)


def main_versions(agent):
    return Fact.objects.filter(owner=agent.person, session__key=KEY).count()


def pages(name):
    """By name, the address of every page that shows stored text."""
    person = people.named(name)
    fact, session = main_fact(person).get(), Session.objects.get(owner=person, key=KEY).pk
    circle = person.circles.exclude(name__in=["member", "backend"]).order_by("pk").first()
    filters = {"kind": "fact", "tag": fact.tags[0], "project": fact.project, "whose": "mine"}
    return {
        "profile": "/",
        "memories": "/memories",
        "memories, search": "/memories?q=bees",
        "memories, filters": f"/memories?{urlencode(filters)}",
        "memories, circle": f"/memories?circle={circle.pk}",
        "memories, shared": "/memories?whose=shared",
        "memories, a date": f"/memories?as_of={timezone.now() + timedelta(days=2):%Y-%m-%d}",
        "memories, deprecated": "/memories?state=deprecated",
        "memories, replaced": "/memories?state=past",
        "add": "/memories/add",
        "fact": f"/memories/{fact.pk}",
        "edit": f"/memories/{fact.pk}/edit",
        "share": f"/memories/{fact.pk}/share",
        "forget": f"/memories/forget?id={fact.pk}",
        "review": "/review",
        "forgotten": "/forgotten",
        "sessions": "/sessions",
        "sessions, search": "/sessions?q=bees",
        "session": f"/sessions/{session}",
        "message": f"/sessions/{session}/3/whole",
        "erase a session": f"/sessions/{session}/erase",
        "circles": "/circles",
        "jobs": "/jobs",
        "account": "/account",
        "activity": "/account/activity",
        "activity, others": "/account/activity?by=others",
    }


FORMS = ["/recall", "/connect", "/account/password", "/account/erase", "/memories/forget-about"]
PROMPT = {"query": "What do bees make, and do I keep any?", "budget_tokens": 1000}
