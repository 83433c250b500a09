"""`serve --demo`: a made-up team at a made-up bicycle rental, so that every page has something to show."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from core.accounts import circles, links, people, tokens
from core.accounts.actor import Actor, Operator
from core.accounts.labels import Label
from core.accounts.models import Person, Token
from core.errors import Conflict
from core.events import emit
from core.jobs.models import Job, State
from facts import editing, reading, remembering
from facts.forgetting import forget
from facts.models import Fact
from memoryhub.ops import demo_story as story
from memoryhub.ops.events import DemoLoaded
from memoryhub.recall import recall
from sessions_app import access, capture, shapes, usage
from sessions_app.compaction import compact


@transaction.atomic
def load() -> tuple[str, str]:
    """Returns a name and its password, which differs between installations. A second call loads nothing."""
    password = salted_hmac("demo", story.HOST).hexdigest()[:16]
    if Person.objects.filter(username__in=story.PEOPLE).count() == len(story.PEOPLE):
        return story.HOST, password
    if Person.objects.exists():
        raise Conflict("This installation has people in it. For the demo, set MEMORYHUB_HOME to a new folder.")
    agents = add_team()
    host = agents[story.HOST]
    links.set_password(Actor(host.person), password)
    ids: dict[str, UUID] = {}
    for session in story.SESSIONS:
        add_session(agents, **session)
    for days, name, content, details in sorted(story.FACTS, key=lambda fact: -fact[0]):
        ids[content] = add_fact(agents[name], days, content, ids, **details)
    editing.set_status(Actor(host.person), ids[story.DEPRECATED], "deprecated")
    forget.forget(Actor(host.person), [ids[story.FORGOTTEN]])
    use(host)
    emit(DemoLoaded(Operator()))
    return story.HOST, password


def ago(days: float) -> datetime:
    return timezone.now() - timedelta(days=days)


def add_team() -> dict[str, Actor]:
    """Each person's agent. The tokens' secrets are thrown away."""
    agents = {}
    for name, (agent, joins) in story.PEOPLE.items():
        person = people.add(Operator(), name, admin=name == story.HOST)
        for circle in joins:
            circles.change(Operator(), circles.add(Operator(), circle), add_members=[person])
        secret = tokens.issue(Actor(person), person, name=agent)
        agents[name] = Actor(person, Token.objects.get(digest=tokens.digest(secret)))
    for outer, inner in story.NESTING:
        circles.change(Operator(), circles.named(outer), add_contains=[circles.named(inner)])
    return agents


def add_session(
    agents: dict[str, Actor], key: str, days: int, turns: list[tuple[str, str]], circle: str = "", **details: Any
) -> None:
    host = agents[story.HOST]
    label = Label.of([circles.named(circle).pk] if circle else [])
    session, _ = access.open_session(host, key, label, **details)
    for number, (name, content) in enumerate(turns):
        said = {"role": "user", "speaker": name} if name in agents else {"role": name}
        batch = shapes.read_messages([said | {"content": content, "at": ago(days) + timedelta(minutes=number)}])
        capture.append(agents.get(name, host), str(session.pk), batch, learn=False)
        if name == "assistant":
            sent = {"input_tokens": 240, "cache_read_input_tokens": 1100 * (number - 1), "output_tokens": len(content)}
            usage.report(host, key, sent)


def add_fact(agent: Actor, days: int, content: str, ids: dict[str, UUID], **details: Any) -> UUID:
    if key := details.pop("session", None):
        agent = access.enter(agent, key)
    if lasts := details.pop("lasts", None):
        details["valid_until"] = ago(days - lasts)
    details["supersedes"] = [ids[old] for old in details.get("supersedes", [])]
    [created] = remembering.remember(agent, content, valid_from=ago(days), **details).reply["created"]
    Fact.objects.filter(pk=created).update(created_at=ago(days))
    return UUID(created)


def use(host: Actor) -> None:
    """Leave receipts, a compaction, and a job that can be retried."""
    for key, prompt in story.PROMPTS:
        recall.recall(access.enter(host, key), prompt)
        reading.search(host, prompt, limit=3)
    key, through, summary = story.SUMMARY
    compact.supply(host, key, summary, through)
    failed = compact.request(host, story.NOT_COMPACTED, through_seq=2)
    error = "This failure is made up for the demo. Retry it, and watch it finish."
    Job.objects.filter(pk=failed).update(state=State.FAILED, attempts=4, error=error, finished_at=timezone.now())
