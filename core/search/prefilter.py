"""One pass over all of a large reader's rows, in the index alone: how many there are, and which are worth reading.

An HNSW index would filter only after its scan, slow every insert, and make results depend on others' rows.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.search.query import Query
from core.search.ranking import DAY, date_proximity
from core.search.scan import Scan

SAMPLE_SIZE = 1000
MAX_NEAREST = 800
MAX_NEAREST_IN_TIME = 300
CUTOFF_PERCENTILE = 0.05
DATE_BONUS = 0.15  # of a sketch's bits

_IN_SAMPLE = "id < '10000000-0000-0000-0000-000000000000'"  # ids are random, so this is a random sixteenth
_NEAR_DTYPE = [("id", "V16"), ("distance", ">f8"), ("time", ">i8")]


def prefilter(scan: Scan[Any], query: Query) -> tuple[int, list[str], list[str]]:
    """The number of rows, a random sample's ids, and the ids of those whose sketches are nearest to the query's."""
    sketch = query.embedding.sketch_literal() if query.embedding else ""
    statements = [_statement(scan, query, condition, sketch) for condition in scan.conditions]
    found = scan.fetch(" UNION ALL ".join(statements), sketch=sketch)
    sample = np.frombuffer(b"".join(ids or b"" for _, ids, _ in found), "V16")
    near = np.frombuffer(b"".join(packed or b"" for _, _, packed in found), _NEAR_DTYPE)
    nearest = _smallest(near["id"], near["distance"], MAX_NEAREST)
    if query.spans:
        bonus = DATE_BONUS * len(sketch) * date_proximity(near["time"].astype(np.float64), query.spans)
        nearest += _smallest(near["id"], near["distance"] - bonus, MAX_NEAREST_IN_TIME)
    return sum(count for count, _, _ in found), _smallest(sample, sample.view(">u8")[::2], SAMPLE_SIZE), nearest


def _statement(scan: Scan[Any], query: Query, condition: str, sketch: str) -> str:
    rows, near = f"{scan.table} WHERE {condition}", "NULL::bytea"
    if query.embedding:
        comparable = f"vector_model = {query.embedding.model_id} AND length(sketch) = {len(sketch)}"
        distance = f"CASE WHEN {comparable} THEN sketch <~> %(sketch)s::varbit END"
        # Sorting everything is slow, so most rows are first dropped by a cutoff, taken from the nearest of a few.
        cutoff = (
            f"SELECT coalesce(percentile_disc({CUTOFF_PERCENTILE}) WITHIN GROUP (ORDER BY {distance}), 'Infinity')"
            f" FROM (SELECT vector_model, sketch FROM {rows} LIMIT {SAMPLE_SIZE}) few"
        )
        wanted = f"{distance} <= ({cutoff})"
        at = scan.columns["time"].sql
        if query.spans:
            start, end = min(start for start, _ in query.spans), max(end for _, end in query.spans)
            wanted += f" OR {at} BETWEEN to_timestamp({start - 3 * DAY}) AND to_timestamp({end + 10 * DAY})"
        near = (
            f"string_agg(uuid_send(id) || float8send({distance}) || timestamptz_send({at}), '') FILTER (WHERE {wanted})"
        )
    return f"SELECT count(*), string_agg(uuid_send(id), '') FILTER (WHERE {_IN_SAMPLE}), {near} FROM {rows}"


def _smallest(ids: NDArray[np.void], keys: NDArray[Any], limit: int) -> list[str]:
    return [id.hex() for id in ids[np.argsort(keys)[:limit]].tolist()]
