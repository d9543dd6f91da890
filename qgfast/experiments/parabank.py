"""ParaBank's meaning ratings, in a half for tuning and a half for reporting."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from qgfast.tables.pairs import read_pairs


def rated_candidates(data: Path, half: str) -> tuple[list[str], list[str], np.ndarray]:
    """Return sources, the candidates that differ from them, and mean ratings.

    `half` is "tuning" (sources with even ids) or "reporting" (odd ids).
    """
    rows = read_pairs(data / "parabank/candidates.tsv.gz", source=data / "parabank/ref.tsv")
    parity = {"tuning": 0, "reporting": 1}[half]
    columns = rows.numbers("ref_id"), rows.numbers("human_score", allow_empty=True)
    ratings = defaultdict(list)
    for source, candidate, key, rating in zip(rows.left, rows.right, *columns, strict=True):
        if key % 2 == parity and source != candidate and not np.isnan(rating):
            ratings[source, candidate].append(rating)
    sources, candidates = zip(*ratings, strict=True)
    return list(sources), list(candidates), np.array([np.mean(r) for r in ratings.values()])
