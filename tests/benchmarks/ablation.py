"""Recall without each signal in turn. It runs inside the installation, so that a question's rows are read only once."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from django.test import override_settings

from core.accounts.actor import Actor
from core.accounts.models import Person
from core.search import engine, pool, ranking, selection
from core.search.query import parse
from core.search.scan import Scan
from sessions_app.models import Passage
from tests.benchmarks import corpora


def weights(names):
    return {"SEARCH_WEIGHTS": dict.fromkeys(names, 0)}


VARIANTS = {
    "Everything": weights([]),
    **{f"Without `{name}`": weights([name]) for name in ranking.WEIGHTS},
    **{f"`{lane}` alone": weights(ranking.WEIGHTS.keys() - {lane}) for lane in ("keyword", "vector")},
    "Reciprocal rank fusion": {"SEARCH_FUSION": "rrf"},
}


def main(data, tuned_on, every):
    short, long = corpora.locomo(Path(data)), corpora.longmemeval(Path(data))
    misspelt = [replace(reader, questions=list(map(with_typo, reader.questions))) for reader in short[tuned_on:]]
    groups = [(short[:tuned_on], every), (short[tuned_on:], every), (misspelt, every), (long, 1)]
    scored = [[scores for reader in readers for scores in recalls(reader, step)] for readers, step in groups]
    print(json.dumps({name: [fmean(one[name] for one in group) for group in scored] for name in VARIANTS}))


def with_typo(question):
    """Swap the middle two letters of the longest word."""
    word = max(re.findall(r"\w+", question.text), key=len)
    at = len(word) // 2
    return replace(
        question, text=question.text.replace(word, word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :])
    )


def recalls(reader, every):
    rows = Passage.objects.visible_to(Actor(Person.objects.get(username=reader.name)))
    places = {id.bytes: (key, seq) for id, key, seq in rows.values_list("id", "session__key", "seq")}
    sketches = {id.bytes: words for id, words in rows.values_list("id", "word_sketches")}
    for question in reader.questions[::every]:
        now = datetime.fromisoformat(question.now) if question.now else datetime.now(UTC)
        query = parse(question.text, engine.LANES, now, UTC)
        assert not engine._embed(query, rows)
        matches, scores = pool.gather(Scan(rows, query.embedding), query), {}
        for name, changed in VARIANTS.items():
            with override_settings(**changed):
                best, _ = selection.choose(matches, 10, lambda ids: [sketches[id] for id in ids])
            found = {places[id] for id in matches.rows.ids(best)}
            scores[name] = len(question.evidence & found) / len(question.evidence)
        yield scores
