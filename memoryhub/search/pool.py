"""Which rows get scored. For most readers it is all of them; for a large one, those that a cheap look picks out."""

from itertools import combinations

import numpy as np

from memoryhub.search import ranking, selection, spelling
from memoryhub.search.candidates import REACH, Candidates
from memoryhub.search.query import Query
from memoryhub.search.scan import Scan

SAMPLE = 2000  # a reader with no more rows than this is scored in full
NEAREST = 500
BY_RARE_TERMS = 1500
BY_PAIR = 150
IN_CONTEXT = 80

_TERMS = "string_to_array(terms, ' ')"  # as in the index


def gather(scan: Scan, query: Query) -> Candidates:
    sample = scan.read(f"LIMIT {SAMPLE + 1}")
    if len(sample) <= SAMPLE:
        query.respellings = spelling.respell(scan, sample, query)
        return sample
    sample.population, nearest = _survey(scan, sample)
    rows = _with_matches(scan, sample, query, nearest)
    rows = _with_lookalikes(scan, rows, query)
    query.respellings = spelling.respell(scan, rows, query)
    rows.partly_read |= {other for others in query.respellings.values() for other in others}
    return _with_context(scan, rows, query) if rows.are_turns else rows


def _survey(scan: Scan, sample: Candidates) -> tuple[int, list[str]]:
    """One pass over all the reader's rows: how many there are, and whose sketches are nearest to the query's.

    An HNSW index would filter only after its scan, slow every insert, and make results depend on others' rows.
    """
    if not scan.meaning:
        return scan.fetch(f"SELECT count(*) FROM {scan.rows}")[0][0], []
    distance = f"CASE WHEN {scan.comparable} THEN sketch <~> %(sketch)s::varbit END"
    # Sorting everything is slow, so a bar that the best of the sample clear weeds out most rows first.
    [(population, packed)] = scan.fetch(
        f"SELECT count(*), string_agg(uuid_send(id) || float8send({distance}), '') FILTER (WHERE {distance} <="
        f" (SELECT coalesce(percentile_disc(%(share)s::float8) WITHIN GROUP (ORDER BY {distance}), 'Infinity')"
        f" FROM (SELECT * FROM {scan.rows} LIMIT {SAMPLE // 4}) rows)) FROM {scan.rows}",
        share=0.08,
    )
    near = np.frombuffer(packed or b"", [("id", "V16"), ("distance", ">f8")])
    return population, [id.hex() for id in near["id"][np.argsort(near["distance"])[:NEAREST]].tolist()]


def _with_matches(scan: Scan, sample: Candidates, query: Query, nearest: list[str]) -> Candidates:
    """Add the nearest rows, all that hold a rare term, and some that hold two common ones."""
    expected = {term: (sample.count(term) > 0).mean() * sample.population for term in query.terms}
    by_rarity = sorted(expected, key=expected.__getitem__)
    split = int(np.searchsorted(np.cumsum([expected[term] for term in by_rarity]), BY_RARE_TERMS, "right"))
    rare, common = by_rarity[:split], by_rarity[split:]
    # Each term has a limit of its own: one that the sample misjudged must not crowd out the others.
    each = max(BY_PAIR, 2 * BY_RARE_TERMS // max(len(rare), 1))
    lots = [([term], max(each, int(2 * expected[term]))) for term in rare]
    lots += [(list(pair), BY_PAIR) for pair in combinations(common[:3], 2)]
    lots += [(common, BY_PAIR)] if len(common) > 2 else []
    found = scan.read(
        "WHERE id = ANY(%(ids)s::uuid[])",
        *(f"WHERE {_TERMS} @> %(lot{n})s::text[] LIMIT {most}" for n, (_, most) in enumerate(lots)),
        ids="{" + ",".join(nearest) + "}",
        **{f"lot{n}": wanted for n, (wanted, _) in enumerate(lots)},
    )
    sample.partly_read = set(common)
    return sample.plus(found)


def _with_lookalikes(scan: Scan, rows: Candidates, query: Query) -> Candidates:
    """A typo leaves one half of a word whole. No index serves this, so it runs only for a word that no row holds."""
    suspects = spelling.suspects(rows, query)[:2]
    halves = [f"%{half}%" for term in suspects for half in (term[: len(term) // 2 + 1], term[len(term) // 2 - 1 :])]
    return rows.plus(scan.read(f"WHERE terms LIKE ANY(%(halves)s) LIMIT {NEAREST}", halves=halves)) if halves else rows


def _with_context(scan: Scan, rows: Candidates, query: Query) -> Candidates:
    best = rows.columns[selection.shortlist(rows, query, ranking.first_pass(rows, query), IN_CONTEXT)]
    around = scan.read(
        # The subquery's limit also makes it a look-up by index for each row.
        f"JOIN (SELECT near.id AS near_id FROM unnest(%(sessions)s::uuid[], %(seqs)s::int[]) best (session, seq),"
        f" LATERAL (SELECT id FROM {scan.rows} WHERE session_id = best.session"
        f" AND seq BETWEEN best.seq - {REACH} AND best.seq + {REACH} LIMIT 50) near) near ON id = near_id",
        sessions=[session.ljust(16, b"\0").hex() for session in best["session"].tolist()],
        seqs=best["seq"].tolist(),
    )
    return rows.plus(around)
