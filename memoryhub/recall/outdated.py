"""An old value must not return through the messages that gave it. Recall leaves out those sentences alone."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from core.accounts.actor import Actor
from core.search import engine
from core.search.similarity import Similarity
from core.text.sentences import clauses
from facts import citations
from facts.evidence import cues, overlap
from facts.evidence.signs import Signs
from facts.evidence.sources import RECENT
from facts.evidence.wording import Statement, key_terms
from facts.models import Episode, Fact, FactQuerySet
from sessions_app import exchanges
from sessions_app.exchanges import Exchange
from sessions_app.models import Message, Passage, Role

# Likenesses, as `Similarity.between` gives them.
MIN_IN_SOURCE = 0.3
MIN_IF_NAMED = 0.33
MIN_IF_NEAR = 0.4
MIN_ELSEWHERE = 0.5
MIN_TO_QUERY = 0.25  # for what is left of a passage


@dataclass
class Outdated:
    signs: Signs
    old_terms: set[str]  # what the fact says and its successor does not
    new_terms: set[str]
    end: datetime | None
    sources: list[Exchange]
    uncited: list[Episode]  # where it was remembered, while its sources have not been worked out

    def clauses_of(self, passage: Passage, said: dict[str, set[str]]) -> list[str]:
        """Those of the passage's clauses that give the old value. Each comes with its key terms."""
        here = [one for one in self.sources if one.session_id == passage.session_id and one.first_seq <= passage.seq]
        if source := next((one for one in here if passage.seq <= one.last_seq), None):
            return self.in_source(said, source)
        if self.end and passage.at >= self.end:  # said after the fact ended, the same words are news
            return []
        near = any(is_near(episode, passage) for episode in self.uncited)
        found = [text for text in self.naming(said) if self.gives_it(text, passage.role, bool(here) or near)]
        return found + (self.in_other_words(said, MIN_IF_NEAR) if near else [])

    def naming(self, said: dict[str, set[str]]) -> list[str]:
        """A clause that also has the new value is the correction."""
        found = [text for text, terms in said.items() if self.old_terms & terms and not self.is_new(terms)]
        return [text for text in found if not self.signs.statement.is_about_others(text)]

    def is_new(self, terms: set[str]) -> bool:
        return bool(self.new_terms) and self.new_terms <= terms

    def in_other_words(self, said: dict[str, set[str]], min_likeness: float) -> list[str]:
        """A clause with words that both versions share says what still holds, however close in meaning."""
        signs = self.signs
        texts = [text for text, terms in said.items() if terms.isdisjoint(signs.statement.terms | self.new_terms)]
        texts = [text for text in texts if signs.can_judge_text(text) and not signs.statement.is_about_others(text)]
        signs.similarity.prepare(texts)
        return [text for text in texts if signs.likeness([text]) >= min_likeness]

    def in_source(self, said: dict[str, set[str]], source: Exchange) -> list[str]:
        found = self.naming(said) + self.in_other_words(said, MIN_IN_SOURCE)
        prompt = terms_by_clause(source.prompt_text)
        outdated = {*self.naming(prompt), *self.in_other_words(prompt, MIN_IN_SOURCE)}
        if outdated == set(prompt):  # the person said nothing else, so an echo in any words is of the old value
            found += [text for text, terms in said.items() if terms & self.signs.statement.terms]
        return found if found or outdated else list(said)

    def gives_it(self, text: str, role: str, carries_on: bool) -> bool:
        statement = self.signs.statement
        if statement.stated_in(text, role):
            return True
        if not self.signs.can_judge_text(text):
            return carries_on or overlap.says(text, statement.text)
        pronouns = cues.FIRST_PERSON if role == Role.USER else cues.SECOND_PERSON
        is_own = cues.uses(pronouns, text) if statement.is_personal else overlap.says(text, statement.text)
        return (carries_on or is_own) and self.signs.likeness([text]) >= (MIN_IF_NAMED if carries_on else MIN_ELSEWHERE)


def terms_by_clause(text: str) -> dict[str, set[str]]:
    return {text[start:end]: key_terms(text[start:end]) for start, end in clauses(text)}


def is_near(episode: Episode, passage: Passage) -> bool:
    if not episode.calling_session_id:
        return passage.owner_id == episode.owner_id and abs(passage.at - episode.created_at) < RECENT
    return passage.session_id == episode.calling_session_id


def still_true(actor: Actor, query: str, hits: list[engine.Hit[Passage]]) -> list[engine.Hit[Passage]]:
    """The hits' rows lose their outdated clauses, and are left out if nothing of use remains."""
    facts = Fact.objects.visible_to(actor.across_projects()).not_live()
    if not hits or not facts.exists():
        return hits
    similarity = Similarity()
    outdated = concerning(actor, facts, query, [hit.row for hit in hits], similarity)
    kept = []
    for hit in hits:
        said = terms_by_clause(hit.row.content) if outdated else {}
        if gone := {text for fact in outdated for text in fact.clauses_of(hit.row, said)}:
            rest = [text for text in said if text not in gone]
            if not is_of_use(rest, query, similarity):
                continue
            hit.row.content = " ".join("…" if text in gone else text for text in said)
        kept.append(hit)
    return kept


def is_of_use(rest: list[str], query: str, similarity: Similarity) -> bool:
    if not (terms := key_terms(" ".join(rest))):
        return False
    return bool(terms & key_terms(query)) or (
        similarity.can_judge(query) and similarity.between([query], rest) >= MIN_TO_QUERY
    )


def concerning(
    actor: Actor, facts: FactQuerySet, query: str, passages: list[Passage], similarity: Similarity
) -> list[Outdated]:
    """Those of the facts that were said in these passages' sessions, or share their words."""
    session_ids = {passage.session_id for passage in passages}
    pending = citations.uncited().filter(calling_session__in=session_ids)
    cited = citations.Citation.objects.filter(message__session__in=session_ids)
    said = " ".join([query, *(passage.content for passage in passages)])
    in_project = facts.for_project(actor.project)
    hits = engine.search(in_project, said, limit=len(passages) + 10, lanes=["keyword"]).hits
    related = Q(pk__in=cited.values("fact").union(pending.values("fact"))) | Q(pk__in=[hit.row.pk for hit in hits])
    if not (found := list(facts.filter(related).select_related("owner"))):
        return []
    similarity.load(Fact.objects.filter(pk__in=[fact.pk for fact in found]))
    similarity.load(Passage.objects.filter(pk__in=[passage.pk for passage in passages]))
    successors = Fact.objects.only("content", "created_at").in_bulk([fact.superseded_by_id for fact in found])
    uncited, stored = list(citations.uncited().filter(fact__in=found)), citations.stored(found)
    sources = sources_of(stored, session_ids)
    described = [
        describe(
            citations.signs_of(fact, similarity),
            fact,
            successors.get(fact.superseded_by_id or fact.pk),
            [one for one in sources if any(message.pk in stored[fact.pk] for message in one.messages)],
            [episode for episode in uncited if episode.fact_id == fact.pk],
        )
        for fact in found
    ]
    return [one for one in described if one.old_terms or not one.signs.statement.terms]


def sources_of(stored: dict[UUID, set[UUID]], session_ids: set[UUID]) -> list[Exchange]:
    cited = Message.objects.filter(pk__in=set().union(*stored.values()), session__in=session_ids)
    by_owner = defaultdict(list)
    for pk, owner_id in cited.values_list("pk", "owner"):
        by_owner[owner_id].append(pk)
    return [exchange for owner_id, ids in by_owner.items() for exchange in exchanges.holding(owner_id, ids)]


def describe(
    signs: Signs, fact: Fact, successor: Fact | None, sources: list[Exchange], uncited: list[Episode]
) -> Outdated:
    terms = signs.statement.terms
    if not successor:
        return Outdated(signs, terms, set(), fact.superseded_at, sources, uncited)
    # A correction may be backdated, so the time at which it was made counts too.
    end = max(fact.superseded_at or successor.created_at, successor.created_at)
    new = Statement(successor.content, [fact.owner.name])
    old_terms = terms - new.terms or (set() if signs.statement.is_same_as(new.text) else terms)
    return Outdated(signs, old_terms, new.terms - terms, end, sources, uncited)
