"""Which rows get scored. For most readers it is all of them; for a large one, those that cheap look-ups find."""

from itertools import combinations, compress
from typing import Any

import numpy as np
from django.conf import settings

from core.search import ranking, selection, spelling
from core.search.candidates import CONTEXT_RADIUS, Candidates
from core.search.matching import Matches
from core.search.prefilter import prefilter
from core.search.queries import array
from core.search.query import Query
from core.search.scan import Scan
from core.search.terms import SPEAKER

# Limits on the rows that each kind of look-up adds to the pool.
MAX_BY_RARE_TERMS = 1500
MAX_BY_PAIR = 100
MAX_BY_SPEAKER = 300
MAX_BY_SPELLING = 500
MAX_WITH_CONTEXT = 120  # how many of the best rows have their neighbours read

_TERMS = "string_to_array(terms, ' ')"  # as in the index


def gather(scan: Scan[Any], query: Query) -> Matches | None:
    max_rows = settings.SEARCH_FULL_SCAN
    rows = scan.read(*(f"WHERE {condition} LIMIT {max_rows + 1}" for condition in scan.conditions))
    if not len(rows):
        return None
    if len(rows) <= max_rows:
        matches = Matches(rows, query)
        matches.add_corrections(spelling.corrections(scan, matches))
        return matches
    rows = _with_term_matches(scan, Matches(_sample_and_nearest(scan, rows, query), query))
    matches = _with_similar_spellings(scan, Matches(rows, query))
    corrections = spelling.corrections(scan, matches)
    matches.add_corrections(corrections)
    if rows.layout.has_neighbours:
        matches = Matches(_with_context(scan, matches), query)
        matches.add_corrections(corrections)
    return matches


def _sample_and_nearest(scan: Scan[Any], first: Candidates, query: Query) -> Candidates:
    population, sample, nearest = prefilter(scan, query)
    # The first rows are the oldest, so they serve as the sample only while they are a good part of all.
    sample = sample if population > 4 * len(first) else []
    by_id = f"WHERE id = ANY(%(ids)s::uuid[]) AND {scan.readable} IS TRUE"
    rows = scan.read(by_id, ids=array(sample)) if sample else first
    rows.population = population
    return rows.union(scan.read(by_id, ids=array(nearest))) if nearest else rows


def _with_term_matches(scan: Scan[Any], matches: Matches) -> Candidates:
    """Add all the rows that hold a rare term, and some that hold a common one with another or with a named speaker."""
    names = list(compress(matches.query.terms, matches.is_name.tolist()))
    frequencies = zip(matches.query.terms, matches.document_frequency, strict=True)
    expected = {term: count for term, count in frequencies if term not in names}
    by_idf = sorted(expected, key=expected.__getitem__)
    split = int(np.searchsorted(np.cumsum([expected[term] for term in by_idf]), MAX_BY_RARE_TERMS, "right"))
    rare, common = by_idf[:split], by_idf[split:]
    # Each term has a limit of its own: one that the sample misjudged must not crowd out the others.
    per_term = max(MAX_BY_PAIR, 2 * MAX_BY_RARE_TERMS // max(len(rare), 1))
    matches.rows.term_limits = {term: max(per_term, int(2 * expected[term])) for term in rare}
    lookups = [([term], limit) for term, limit in matches.rows.term_limits.items()]
    lookups += [(list(pair), MAX_BY_PAIR) for pair in combinations(common[:3], 2)]
    lookups += [([term, SPEAKER + name], MAX_BY_SPEAKER) for term in common[:2] for name in names[:2]]
    lookups += [(common, MAX_BY_PAIR)] if len(common) not in (0, 2) else []
    if not lookups:
        return matches.rows
    found = scan.read(
        *(
            f"WHERE {scan.readable} AND {_TERMS} @> %(terms{n})s::text[] LIMIT {limit}"
            for n, (_, limit) in enumerate(lookups)
        ),
        **{f"terms{n}": wanted for n, (wanted, _) in enumerate(lookups)},
    )
    return matches.rows.union(found)


def _with_similar_spellings(scan: Scan[Any], matches: Matches) -> Matches:
    """A typo leaves one half of a word whole. No index serves this, so it runs only for a word that no row holds."""
    sizes = {term: max(3, (len(term) - 1) // 2) for term in spelling.unknown_terms(matches)[:2]}
    halves = [f"%{half}%" for term, size in sizes.items() for half in (term[:size], term[-size:])]
    if not halves:
        return matches
    found = scan.read(f"WHERE {scan.readable} AND terms LIKE ANY(%(halves)s) LIMIT {MAX_BY_SPELLING}", halves=halves)
    return Matches(matches.rows.union(found), matches.query)


def _with_context(scan: Scan[Any], matches: Matches) -> Candidates:
    best = matches.rows.columns[selection.shortlist(matches, ranking.first_pass(matches), MAX_WITH_CONTEXT)]
    group, position = scan.columns["group"].sql, scan.columns["position"].sql
    around = scan.read(
        # The subquery's limit also makes it a look-up by index for each row.
        f"WHERE {scan.readable} IS TRUE AND id = ANY(ARRAY(SELECT near.id"
        " FROM unnest(%(groups)s::uuid[], %(positions)s::bigint[]) best (group_id, position),"
        f" LATERAL (SELECT id FROM {scan.table} WHERE {group} = best.group_id"
        f" AND {position} BETWEEN best.position - {CONTEXT_RADIUS} AND best.position + {CONTEXT_RADIUS}"
        " LIMIT 50) near))",
        groups=array(id.hex() for id in best["group"].tolist()),
        positions=array(best["position"].tolist()),
    )
    return matches.rows.union(around)
