"""Which rows get scored. For most readers it is all of them; for a large one, those that a cheap look picks out."""

from itertools import combinations
from typing import Any

import numpy as np
from django.conf import settings

from memoryhub.search import ranking, selection, spelling
from memoryhub.search.candidates import REACH, Candidates
from memoryhub.search.matching import Matches
from memoryhub.search.query import Query
from memoryhub.search.scan import Scan
from memoryhub.search.statements import array

NEAREST = 500
BY_RARE_TERMS = 1500
BY_PAIR = 150
IN_CONTEXT = 80

_TERMS = "string_to_array(terms, ' ')"  # as in the index


def gather(scan: Scan[Any], query: Query) -> Matches | None:
    most = settings.SEARCH_FULL_SCAN
    rows = scan.read(*(f"WHERE {part} LIMIT {most + 1}" for part in scan.parts))
    if not len(rows):
        return None
    if len(rows) <= most:
        matches = Matches(rows, query)
        matches.add_respellings(spelling.respell(scan, matches))
        return matches
    rows.population, nearest = _survey(scan, rows)
    matches = _with_lookalikes(scan, Matches(_with_matches(scan, rows, query, nearest), query))
    respellings = spelling.respell(scan, matches)
    matches.add_respellings(respellings)
    if rows.are_turns:
        matches = Matches(_with_context(scan, matches), query)
        matches.add_respellings(respellings)
    return matches


def _survey(scan: Scan[Any], sample: Candidates) -> tuple[int, list[str]]:
    """One pass over all the reader's rows: how many there are, and whose sketches are nearest to the query's.

    An HNSW index would filter only after its scan, slow every insert, and make results depend on others' rows.
    """
    rows = " UNION ALL ".join(f"SELECT id, vector_model, sketch FROM {scan.table} WHERE {part}" for part in scan.parts)
    if not scan.meaning:
        return scan.fetch(f"SELECT count(*) FROM ({rows}) rows")[0][0], []
    sketch = scan.meaning.sketch_literal()
    comparable = f"vector_model = {scan.meaning.model_id} AND length(sketch) = {len(sketch)}"
    distance = f"CASE WHEN {comparable} THEN sketch <~> %(sketch)s::varbit END"
    # Sorting everything is slow, so a bar that the best of the sample clear weeds out most rows first.
    [(population, packed)] = scan.fetch(
        f"SELECT count(*), string_agg(uuid_send(id) || float8send({distance}), '') FILTER (WHERE {distance} <="
        f" (SELECT coalesce(percentile_disc(%(share)s::float8) WITHIN GROUP (ORDER BY {distance}), 'Infinity')"
        f" FROM ({rows} LIMIT 500) rows)) FROM ({rows}) rows",
        share=0.08,
        sketch=sketch,
    )
    near = np.frombuffer(packed or b"", [("id", "V16"), ("distance", ">f8")])
    return population, [id.hex() for id in near["id"][np.argsort(near["distance"])[:NEAREST]].tolist()]


def _with_matches(scan: Scan[Any], sample: Candidates, query: Query, nearest: list[str]) -> Candidates:
    """Add the nearest rows, all that hold a rare term, and some that hold two common ones."""
    expected = dict(zip(query.terms, sample.frequencies(query.terms, sample.count(query.terms)), strict=True))
    by_rarity = sorted(expected, key=expected.__getitem__)
    split = int(np.searchsorted(np.cumsum([expected[term] for term in by_rarity]), BY_RARE_TERMS, "right"))
    rare, common = by_rarity[:split], by_rarity[split:]
    # Each term has a limit of its own: one that the sample misjudged must not crowd out the others.
    each = max(BY_PAIR, 2 * BY_RARE_TERMS // max(len(rare), 1))
    lots = [([term], max(each, int(2 * expected[term]))) for term in rare]
    lots += [(list(pair), BY_PAIR) for pair in combinations(common[:3], 2)]
    lots += [(common, BY_PAIR)] if len(common) > 2 else []
    found = scan.read(
        f"WHERE id = ANY(%(ids)s::uuid[]) AND {scan.readable} IS TRUE",
        *(f"WHERE {scan.readable} AND {_TERMS} @> %(lot{n})s::text[] LIMIT {most}" for n, (_, most) in enumerate(lots)),
        ids=array(nearest),
        **{f"lot{n}": wanted for n, (wanted, _) in enumerate(lots)},
    )
    sample.read_in_full = set(rare)
    return sample.plus(found)


def _with_lookalikes(scan: Scan[Any], matches: Matches) -> Matches:
    """A typo leaves one half of a word whole. No index serves this, so it runs only for a word that no row holds."""
    sizes = {term: max(3, (len(term) - 1) // 2) for term in spelling.suspects(matches)[:2]}
    halves = [f"%{half}%" for term, size in sizes.items() for half in (term[:size], term[-size:])]
    if not halves:
        return matches
    found = scan.read(f"WHERE {scan.readable} AND terms LIKE ANY(%(halves)s) LIMIT {NEAREST}", halves=halves)
    return Matches(matches.rows.plus(found), matches.query)


def _with_context(scan: Scan[Any], matches: Matches) -> Candidates:
    best = matches.rows.columns[selection.shortlist(matches, ranking.first_pass(matches), IN_CONTEXT)]
    around = scan.read(
        # The subquery's limit also makes it a look-up by index for each row.
        f"WHERE {scan.readable} IS TRUE AND id = ANY(ARRAY(SELECT near.id"
        f" FROM unnest(%(sessions)s::uuid[], %(seqs)s::int[]) best (session, seq), LATERAL (SELECT id FROM {scan.table}"
        f" WHERE session_id = best.session AND seq BETWEEN best.seq - {REACH} AND best.seq + {REACH} LIMIT 50) near))",
        sessions=array(session.hex() for session in best["session"].tolist()),
        seqs=array(best["seq"].tolist()),
    )
    return matches.rows.plus(around)
