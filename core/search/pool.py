"""Which rows get scored. For most readers it is all of them; for a large one, those that a cheap look picks out."""

from itertools import combinations, compress
from typing import Any

import numpy as np
from django.conf import settings

from core.search import ranking, selection, spelling
from core.search.candidates import REACH, Candidates
from core.search.matching import Matches
from core.search.prefilter import prefilter
from core.search.queries import array
from core.search.query import Query
from core.search.scan import Scan
from core.search.terms import SPEAKER

BY_RARE_TERMS = 1500
BY_PAIR = 100
BY_SPEAKER = 300
LOOKALIKES = 500
IN_CONTEXT = 120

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
    rows = _with_matches(scan, Matches(_sample_and_nearest(scan, rows, query), query))
    matches = _with_lookalikes(scan, Matches(rows, query))
    respellings = spelling.respell(scan, matches)
    matches.add_respellings(respellings)
    if rows.layout.has_neighbours:
        matches = Matches(_with_context(scan, matches), query)
        matches.add_respellings(respellings)
    return matches


def _sample_and_nearest(scan: Scan[Any], first: Candidates, query: Query) -> Candidates:
    population, drawn, nearest = prefilter(scan, query)
    # The first rows are the oldest, and stand for the rest only while they are a good part of it.
    drawn = drawn if population > 4 * len(first) else []
    by_id = f"WHERE id = ANY(%(ids)s::uuid[]) AND {scan.readable} IS TRUE"
    rows = scan.read(by_id, ids=array(drawn)) if drawn else first
    rows.population = population
    return rows.plus(scan.read(by_id, ids=array(nearest))) if nearest else rows


def _with_matches(scan: Scan[Any], matches: Matches) -> Candidates:
    """Add all the rows that hold a rare term, and some that hold a common one with another or with a named speaker."""
    names = list(compress(matches.query.terms, matches.is_name.tolist()))
    expected = {term: held for term, held in zip(matches.query.terms, matches.held, strict=True) if term not in names}
    by_idf = sorted(expected, key=expected.__getitem__)
    split = int(np.searchsorted(np.cumsum([expected[term] for term in by_idf]), BY_RARE_TERMS, "right"))
    rare, common = by_idf[:split], by_idf[split:]
    # Each term has a limit of its own: one that the sample misjudged must not crowd out the others.
    each = max(BY_PAIR, 2 * BY_RARE_TERMS // max(len(rare), 1))
    matches.rows.read_up_to = {term: max(each, int(2 * expected[term])) for term in rare}
    lots = [([term], most) for term, most in matches.rows.read_up_to.items()]
    lots += [(list(pair), BY_PAIR) for pair in combinations(common[:3], 2)]
    lots += [([term, SPEAKER + name], BY_SPEAKER) for term in common[:2] for name in names[:2]]
    lots += [(common, BY_PAIR)] if len(common) not in (0, 2) else []
    if not lots:
        return matches.rows
    found = scan.read(
        *(f"WHERE {scan.readable} AND {_TERMS} @> %(lot{n})s::text[] LIMIT {most}" for n, (_, most) in enumerate(lots)),
        **{f"lot{n}": wanted for n, (wanted, _) in enumerate(lots)},
    )
    return matches.rows.plus(found)


def _with_lookalikes(scan: Scan[Any], matches: Matches) -> Matches:
    """A typo leaves one half of a word whole. No index serves this, so it runs only for a word that no row holds."""
    sizes = {term: max(3, (len(term) - 1) // 2) for term in spelling.suspects(matches)[:2]}
    halves = [f"%{half}%" for term, size in sizes.items() for half in (term[:size], term[-size:])]
    if not halves:
        return matches
    found = scan.read(f"WHERE {scan.readable} AND terms LIKE ANY(%(halves)s) LIMIT {LOOKALIKES}", halves=halves)
    return Matches(matches.rows.plus(found), matches.query)


def _with_context(scan: Scan[Any], matches: Matches) -> Candidates:
    best = matches.rows.columns[selection.shortlist(matches, ranking.first_pass(matches), IN_CONTEXT)]
    group, position = scan.columns["group"].sql, scan.columns["position"].sql
    around = scan.read(
        # The subquery's limit also makes it a look-up by index for each row.
        f"WHERE {scan.readable} IS TRUE AND id = ANY(ARRAY(SELECT near.id"
        " FROM unnest(%(groups)s::uuid[], %(positions)s::bigint[]) best (group_id, position),"
        f" LATERAL (SELECT id FROM {scan.table} WHERE {group} = best.group_id"
        f" AND {position} BETWEEN best.position - {REACH} AND best.position + {REACH} LIMIT 50) near))",
        groups=array(id.hex() for id in best["group"].tolist()),
        positions=array(best["position"].tolist()),
    )
    return matches.rows.plus(around)
