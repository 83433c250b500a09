"""The ranking formula."""

import numpy as np

from memoryhub.search.candidates import Candidates, Numbers
from memoryhub.search.query import Query


def signals(rows: Candidates, query: Query, keywords: bool) -> tuple[dict[str, Numbers], Numbers]:
    counts = np.array([rows.count(term) for term in query.terms if keywords]).reshape(-1, len(rows))
    held = (counts > 0).sum(axis=1)
    idf = np.log(1 + (len(rows) - held + 0.5) / (held + 0.5))
    bm25 = idf @ (counts * 2.2 / (counts + 1.2 * (0.25 + 0.75 * rows.lengths / rows.lengths.mean())))
    coverage = idf @ (counts > 0) / (idf.sum() or 1)
    return {"vector": np.nan_to_num(rows["cosine"]), "keyword": 0.5 * bm25 / (bm25.max() or 1)}, coverage
