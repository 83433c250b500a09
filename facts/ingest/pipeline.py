"""The ingest job: offer the model an episode and its nearest facts, check what it returns, and store that."""

import re
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db.models import TextField
from django.db.models.functions import Cast

from core.accounts.actor import Actor
from core.accounts.labels import may_write
from core.accounts.models import Person
from core.events import emit
from core.jobs.models import Job, NotYet
from core.locks import lock_person
from core.providers import chat
from core.providers.errors import ProviderDown, ProviderError
from core.text.fence import quoted
from facts import profile, statements, superseding, versions
from facts.events import FactLearnt
from facts.evidence import overlap
from facts.forgetting import traces
from facts.ingest import extraction_context, items, prompts
from facts.ingest.items import Learnt, Rejected, Relation
from facts.models import PERSONAL_KINDS, Episode, Fact, Kind
from sessions_app.models import Role, Session

MIN_ITEM_TOKENS = 10  # that an item takes to say, which bounds a sane reply


def ingest(job: Job) -> bool:
    episode = Episode.objects.filter(pk=job.subject).first()
    job.result = {"created": [], "superseded": [], "reinforced": [], "rejected": []} | job.result
    if not episode or not (episode.fact_id or episode.session_id):
        return False  # erased meanwhile
    if not chat.configured():
        raise ProviderDown("This worker has no chat model. Set MEMORYHUB_LLM_MODEL.")
    if episode.session:
        return extract(job, episode, episode.session)
    relate(job, episode)
    return False


def ask(job: Job, prompt: str, shown: str, schema: dict[str, Any]) -> list[Any]:
    reply, _ = chat.ask_json(prompt, shown, schema, spend=job.spend)
    listed, max_items = reply.get("facts"), settings.LLM_INPUT_TOKENS // MIN_ITEM_TOKENS
    if not isinstance(listed, list) or len(listed) > max_items:
        raise ProviderError(f"The model's reply is not a list of up to {max_items} `facts`. Try a more capable model.")
    if listed and not any(isinstance(item, dict) for item in listed):
        raise ProviderError("The model's reply does not follow the schema. Try a more capable model.")
    return listed


def extract(job: Job, episode: Episode, session: Session) -> bool:
    """Read the next chunk of a stretch of a session."""
    earlier = Episode.objects.filter(session=session, last_seq__lt=episode.last_seq)
    if Job.objects.unfinished().filter(kind="ingest", subject__in=earlier.values(text=Cast("pk", TextField()))):
        raise NotYet("It waits for an earlier part of the session, which it may correct.")
    chunk = extraction_context.next_chunk(episode)
    if not chunk.messages:
        return False
    people_first = sorted(chunk.messages, key=lambda one: one.message.role != Role.USER)  # they make the corrections
    known = extraction_context.nearest(extraction_context.seen_from(session), [one.text for one in people_first])
    shown = extraction_context.known_facts(known, session.owner.zone) + extraction_context.transcript(chunk.messages)
    learnt, rejected = [], []
    for item in ask(job, prompts.EXTRACT + prompts.RESCUE * episode.rescue, shown, prompts.EXTRACT_SCHEMA):
        try:
            learnt.append(items.read_fact(item, session, chunk.messages, known))
        except Rejected as reason:
            rejected.append(str(reason))

    with job.writing():
        for owner_id in sorted({one.message.owner_id for one in chunk.messages}):
            lock_person(owner_id)
        if not Session.objects.select_for_update(no_key=True).filter(pk=session.pk, revision=session.revision):
            return True  # something in it was forgotten during the call, so read what is left afresh
        kept = set(
            Fact.objects.filter(pk__in=[fact.pk for fact in known], forgetting=None).values_list("pk", flat=True)
        )
        gone = [fact for fact in known if fact.pk not in kept]
        job.result["rejected"] += rejected
        for one in sorted(learnt, key=lambda one: one.fact.stated_at):
            try:
                store(job, one, gone)
            except Rejected as reason:
                job.result["rejected"].append(str(reason))
        Episode.objects.filter(pk=episode.pk).update(read_seq=chunk.read_seq, read_characters=chunk.read_characters)
        job.count(done=chunk.read_seq - episode.read_seq)
        job.result["total"] = job.result["done"] + episode.last_seq - chunk.read_seq
    return chunk.read_seq < episode.last_seq


def store(job: Job, learnt: Learnt, gone: list[Fact]) -> None:
    fact, relation = learnt.fact, learnt.relation
    repeats_forgotten = relation.name == "reinforces" and relation.target in gone
    if repeats_forgotten or any(overlap.says(fact.content, old.content) for old in gone):
        raise Rejected("It repeats a fact that was forgotten during the call.")
    if traces.forgotten_since_it_was_said(fact):
        raise Rejected("It repeats a fact that has been forgotten since it was said.")
    actor = Actor(Person.objects.get(pk=fact.owner_id))
    if not actor.person.is_active or not may_write(actor, fact.label):
        raise Rejected("The person who said it may no longer write to this session's circle.")

    target = target_of(job, actor, fact, relation)
    repeats = target if target and relation.name == "reinforces" else statements.exact_repeats(fact).first()
    supersedes = [target] if target and relation.name == "supersedes" else []
    stated_kind = fact.kind
    if repeats and fact.kind == Kind.TEMPORARY and (not learnt.has_end or repeats.kind in PERSONAL_KINDS):
        fact.kind, fact.valid_until = repeats.kind, None  # a passing mention must not make it expire
    if learnt.unread_time:
        job.result["rejected"].append("A time could not be read. The statement was kept without it.")
    outcome = statements.store(actor, fact, repeats=repeats, supersedes=supersedes, kind=stated_kind)
    outcome.fact.sources.add(*learnt.sources)
    record(job, actor, outcome)


def target_of(job: Job, actor: Actor, fact: Fact, relation: Relation) -> Fact | None:
    """The fact that the relation applies to, locked. If there is none, the job says why, and the statement is new."""
    target, refusal = None, relation.refusal
    if relation.target:
        latest = relation.target
        if relation.name == "supersedes":  # an earlier item, or another job, may have superseded it since
            with suppress(Fact.DoesNotExist):
                latest = versions.newest(versions.all_facts().get(pk=latest.pk))
        target = Fact.objects.visible_to(actor).live().select_for_update(no_key=True).filter(pk=latest.pk).first()
        if not target:
            refusal = f"The fact that it {relation.name} is no longer live."
        elif relation.name == "reinforces":
            refusal = why_no_repeat(fact, target)
    if refusal:
        keep_as_new(job, refusal)
    return None if refusal else target


def why_no_repeat(new: Fact, old: Fact) -> str:
    if old.label != new.label:
        return "The fact that it reinforces has another audience."
    if (old.owner_id, old.status) != (new.owner_id, new.status):
        return "The fact that it reinforces is someone else's."
    if new.origin_project and not new.project and old.project:
        return "The fact that it reinforces holds in one project only."
    if set(re.findall(r"\d+", new.content)) - set(re.findall(r"\d+", old.content)):
        return "It holds a number that the fact that it reinforces does not."
    return ""


def keep_as_new(job: Job, refusal: str) -> None:
    job.result["rejected"].append(f"{refusal} The statement was kept as new.")


def relate(job: Job, episode: Episode) -> None:
    """A remembered statement is stored already. The model says only what it supersedes or repeats."""
    actor = Actor(episode.owner)
    live = Fact.objects.visible_to(actor).live()
    stated = live.filter(pk__in=[episode.fact_id] if episode.fact_id else [])
    fact = stated.first()
    if not fact:
        return
    # Facts stored since have jobs of their own, which are offered this one.
    peers = live.filter(created_at__lt=fact.created_at, **fact.label.columns)
    peers = peers.for_project(fact.project or fact.origin_project)
    if not (known := extraction_context.nearest(peers, [fact.content])):
        return
    shown = (
        f"{extraction_context.known_facts(known, actor.person.zone)}<statement>\n{quoted(fact.content)}\n</statement>"
    )
    relations = [items.read_relation(item, known) for item in ask(job, prompts.RELATE, shown, prompts.RELATE_SCHEMA)]

    with job.writing():
        lock_person(fact.owner_id)
        fact = stated.select_for_update(no_key=True).first()
        if fact and may_write(actor, fact.label):
            apply(job, actor, fact, relations)


def apply(job: Job, actor: Actor, fact: Fact, relations: list[Relation]) -> None:
    # All at once, so that the order of the model's items makes no difference.
    targets = [target_of(job, actor, fact, relation) for relation in relations if relation.name != "reinforces"]
    older = [target for target in targets if target]
    # The row does not tell whether the agent chose its kind.
    superseded, refusals = superseding.supersede(actor, fact, older, statement=fact, kind=None)
    record(job, actor, statements.Outcome(fact, superseded=superseded, refusals=refusals))
    for relation in relations:
        if relation.name == "reinforces" and fact.is_current and (target := target_of(job, actor, fact, relation)):
            record(job, actor, merge(fact, target))


def merge(fact: Fact, target: Fact) -> statements.Outcome:
    # The repeat stays as history, so that a wrong merge can be seen and undone.
    statements.reinforce(target, fact)
    target.sources.add(*fact.sources.all())
    versions.link(fact, target, fact.valid_from)
    return statements.Outcome(target, reinforced=[target.pk])


def record(job: Job, actor: Actor, outcome: statements.Outcome) -> None:
    for refusal in outcome.refusals.values():
        keep_as_new(job, refusal)
    if not any(outcome.changes.values()):
        return
    for name, ids in outcome.changes.items():
        job.result[name] += ids
    profile.refresh_for(outcome.fact)
    emit(outcome.event(FactLearnt, actor))
