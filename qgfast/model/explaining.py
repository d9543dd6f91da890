"""Gather what the experts and guards saw into explanations."""

from collections.abc import Iterator

import numpy as np

from qgfast.batches.paired import Paired
from qgfast.experts.protocol import SAME, Block
from qgfast.explanations.explanation import Explanation, change_of, links_of
from qgfast.lexicon._pairs import Pairs
from qgfast.model.opinions import consult, same_meaning
from qgfast.model.parts import Parts


def explanations(
    parts: Parts, paired: Paired, extra: np.ndarray, signature: str, n_jobs: int
) -> Iterator[Explanation]:
    """Explain each of `paired.rows`, in order."""
    opinions = consult(parts, paired, n_jobs)
    scores = same_meaning(parts, paired, opinions, extra, n_jobs).tolist()
    verified, configurations = opinions.was_verified, parts.grammar.layout.configurations

    def log_odds(at: int) -> dict[str, float]:
        named = dict(
            zip((e.kind for e in parts.experts), opinions.values[at].tolist(), strict=True)
        )
        if verified[at]:
            named["verifier"] = float(opinions.verified[at, SAME])
        return named | dict(zip(parts.extra, extra[at].tolist(), strict=True))

    def explain(rows: np.ndarray, pairs: Pairs) -> list[Explanation]:
        block, first, made = Block(paired, rows, pairs), np.searchsorted(paired.rows, rows[0]), []
        findings = [guard.findings(block) for guard in parts.guards]
        for i, (alignment, *found) in enumerate(
            zip(parts.grammar.align(pairs), *findings, strict=True)
        ):
            a, b, at = block.left[block.left_rows[i]], block.right[block.right_rows[i]], first + i
            changes = [change_of(a, b, f.kind, f.tokens, 1.0) for each in found for f in each]
            links = list(links_of(a, b, alignment, configurations))
            route = "verified" if verified[at] else "fast"
            evidence = log_odds(at), links, changes, a, b
            made.append(Explanation(scores[at], parts.threshold, *evidence, signature, route))
        return made

    for made in paired.map(explain, n_jobs):
        yield from made
