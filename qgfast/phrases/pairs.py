"""Parse two batches, and gather the evidence about their pairs block by block."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from qgfast.annotate.batch import Side, cut, parse_batches, usable_rows
from qgfast.errors import RowHandler, row_handler
from qgfast.parallel import ordered_map, thread_count, with_progress
from qgfast.phrases.parts import Parts
from qgfast.phrases.scorers import Evidence
from qgfast.phrases.snippets import SnippetSource, fetch
from qgfast.scores.columns import extra_errors
from qgfast.trees.trees import Trees

_WINDOW = 1 << 17  # pairs whose trees are in memory at once
_CELLS_PER_BLOCK, _CELLS_PER_PAIR = 200_000, 40
_CELLS_PER_SEARCH = 5_000  # keeps the snippets of a user's source few enough to hold


def visit(
    parts: Parts,
    snippets: SnippetSource | None,
    batches: tuple[Any, Any],
    work: Callable[[np.ndarray, Evidence], None],
    extra: np.ndarray,
    n_jobs: int = 1,
    on_error: str | RowHandler = "raise",
    progress: bool = False,
) -> None:
    """Call `work` with the rows and the evidence of each block of usable pairs."""
    handle, annotator, cap = row_handler(on_error), parts.annotator, parts.options.max_snippets
    thread_count(n_jobs)

    def run(start: int, sides: list[Side], rows: np.ndarray) -> None:
        phrases, sources, targets = _distinct(sides, rows)
        if snippets is None:
            found = parts.corpus.find(phrases, cap)
        else:
            found = fetch(snippets, phrases, cap, annotator.annotate, parts.corpus.background)
        known = (parts.ngrams, parts.corpus.vectors, parts.lexicon, parts.options)
        work(start + rows, Evidence(phrases, sources, targets, found, *known))

    for start in range(0, len(extra), _WINDOW):
        window = slice(start, start + _WINDOW)
        named = {"the source": cut(batches[0], window), "the candidate": cut(batches[1], window)}
        sides = parse_batches(named, annotator, annotator.scheme, n_jobs, progress)
        sides[1].errors = extra_errors(extra[window]) | sides[1].errors
        cost = _CELLS_PER_PAIR if snippets is None else _CELLS_PER_SEARCH
        blocks = _blocks(sides, usable_rows(sides, handle, start), cost)
        done = ordered_map(partial(run, start, sides), blocks, n_jobs if len(blocks) > 1 else 1)
        list(with_progress(done, "scoring", progress, len(blocks)))


def _blocks(sides: list[Side], rows: np.ndarray, cost: int) -> list[np.ndarray]:
    """Cut rows into blocks of bounded work, with each source's candidates side by side."""
    rows = rows[np.argsort(sides[0].rows[rows], kind="stable")]
    first, second = (side.trees.lengths[side.rows[rows]] for side in sides)
    numbers = np.cumsum(first * second + cost) // _CELLS_PER_BLOCK
    return np.split(rows, np.flatnonzero(np.diff(numbers)) + 1) if len(rows) else []


def _distinct(sides: list[Side], rows: np.ndarray) -> tuple[Trees, np.ndarray, np.ndarray]:
    """Return the phrases that some rows use, and each row's source and candidate among them."""
    (left, sources), (right, targets) = (
        np.unique(s.rows[rows], return_inverse=True) for s in sides
    )
    phrases = Trees.concatenate([sides[0].trees[left], sides[1].trees[right]])
    return phrases, sources, targets + len(left)
