"""An old value must not return through the messages that gave it. Recall leaves out those sentences alone."""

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
from facts.models import Fact, FactQuerySet
from sessions_app import exchanges
from sessions_app.exchanges import Exchange
from sessions_app.models import Passage, Role

# Likenesses, as `Similarity.between` gives them.
MIN_IN_SOURCE = 0.3
MIN_ELSEWHERE = 0.5
MIN_TO_QUERY = 0.25  # for what is left of a passage


@dataclass
class Outdated:
    signs: Signs
    old_terms: set[str]  # what the fact says and its successor does not
    new_terms: set[str]
    end: datetime | None
    sources: list[Exchange]

    def clauses_of(self, passage: Passage, texts: list[str]) -> list[str]:
        """Those of the passage's clauses that give the old value."""
        here = [one for one in self.sources if one.session_id == passage.session_id and one.first_seq <= passage.seq]
        if source := next((one for one in here if passage.seq <= one.last_seq), None):
            return self.in_source(passage, texts, source)
        if self.end and passage.at >= self.end:  # said after the fact ended, the same words are news
            return []
        naming = [text for text in texts if self.names_old_value(text)]
        return [text for text in naming if self.gives_it(text, passage.role, carries_on=bool(here))]

    def names_old_value(self, text: str) -> bool:
        """One that also has the new value is the correction."""
        terms = key_terms(text)
        is_correction = bool(self.new_terms) and self.new_terms <= terms
        return bool(self.old_terms & terms) and not is_correction and not self.signs.statement.is_about_others(text)

    def in_source(self, passage: Passage, texts: list[str], source: Exchange) -> list[str]:
        signs = self.signs
        is_worded = not self.old_terms.isdisjoint(key_terms(source.prompt_text))
        if not signs.can_judge(source):
            return list(filter(self.names_old_value, texts)) if is_worded else texts
        own = [text for text in texts if not signs.statement.is_about_others(text)]
        signs.similarity.prepare(own)
        # A clause that says what still holds, in the words that both versions share, is close in meaning too.
        in_other_words = [text for text in own if not (is_worded and signs.statement.coverage(text))]
        found = [text for text in in_other_words if signs.likeness([text]) >= MIN_IN_SOURCE]
        found += filter(self.names_old_value, own)
        return found or ([] if is_worded else own or texts)

    def gives_it(self, text: str, role: str, carries_on: bool) -> bool:
        statement = self.signs.statement
        if statement.stated_in(text, role):
            return True
        if carries_on and len(self.old_terms & key_terms(text)) >= len(self.old_terms) / 2:
            return True
        if not statement.is_personal or not self.signs.can_judge_text(text):
            return overlap.says(text, statement.text)
        pronouns = cues.FIRST_PERSON if role == Role.USER else cues.SECOND_PERSON
        return cues.uses(pronouns, text) and self.signs.likeness([text]) >= MIN_ELSEWHERE


def still_true(actor: Actor, query: str, hits: list[engine.Hit[Passage]]) -> list[engine.Hit[Passage]]:
    """The hits' rows lose their outdated clauses, and are left out if nothing of use remains."""
    facts = Fact.objects.visible_to(actor.across_projects()).not_live()
    if not hits or not facts.exists():
        return hits
    similarity = Similarity()
    outdated = concerning(actor, facts, query, [hit.row for hit in hits], similarity)
    kept = []
    for hit in hits:
        texts = [hit.row.content[start:end] for start, end in clauses(hit.row.content)] if outdated else []
        if gone := {text for fact in outdated for text in fact.clauses_of(hit.row, texts)}:
            rest = [text for text in texts if text not in gone]
            is_close = similarity.can_judge(query) and similarity.between([query], rest) >= MIN_TO_QUERY
            if not is_close and key_terms(query).isdisjoint(key_terms(" ".join(rest))):
                continue
            hit.row.content = " ".join("…" if text in gone else text for text in texts)
        kept.append(hit)
    return kept


def concerning(
    actor: Actor, facts: FactQuerySet, query: str, passages: list[Passage], similarity: Similarity
) -> list[Outdated]:
    """Those of the facts that were said in these passages' sessions, or share their words."""
    session_ids = {passage.session_id for passage in passages}
    times = [passage.at for passage in passages]
    unplaced = Q(calling_session=None, created_at__range=(min(times) - RECENT, max(times) + RECENT))
    pending = citations.uncited().filter(Q(calling_session__in=session_ids) | unplaced, owner=actor.person)
    cited = citations.Citation.objects.filter(message__session__in=session_ids)
    ids = set(facts.filter(pk__in=cited.values("fact").union(pending.values("fact"))).values_list("pk", flat=True))
    said = " ".join([query, *(passage.content for passage in passages)])
    hits = engine.search(facts.for_project(actor.project), said, limit=len(passages) + 10, lanes=["keyword"]).hits
    found = list(facts.filter(pk__in=ids | {hit.row.pk for hit in hits}).select_related("owner"))
    sources = citations.cited([fact for fact in found if fact.pk in ids], similarity)
    successors = Fact.objects.only("content", "created_at").in_bulk([fact.superseded_by_id for fact in found])
    described = (describe(fact, successors, sources.get(fact.pk, set()), similarity) for fact in found)
    return [one for one in described if one.old_terms or not one.signs.statement.terms]


def describe(fact: Fact, successors: dict[UUID, Fact], cited: set[UUID], similarity: Similarity) -> Outdated:
    signs = citations.signs_of(fact, similarity)
    terms, end, new_terms = signs.statement.terms, fact.superseded_at, set[str]()
    old_terms = terms
    if successor := successors.get(fact.superseded_by_id or fact.pk):
        # A correction may be backdated, so the time at which it was made counts too.
        end = max(end or successor.created_at, successor.created_at)
        new = Statement(successor.content, [fact.owner.name])
        new_terms = new.terms - terms
        old_terms = terms - new.terms or (set() if signs.statement.is_same_as(new.text) else terms)
    return Outdated(signs, old_terms, new_terms, end, exchanges.holding(fact.owner_id, cited) if cited else [])
