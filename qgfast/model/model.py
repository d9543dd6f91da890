"""`Model`: an annotator, a lexicon, the experts and their product."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from qgfast.batches.columns import as_extra, as_labels, new_extra
from qgfast.batches.inputs import (
    Batch,
    as_batch,
    is_single,
    one_pair,
    parse_all,
    rank_with,
    require_equal_lengths,
)
from qgfast.batches.paired import Paired
from qgfast.batches.ranking import Ranked
from qgfast.batches.windows import parsed_windows
from qgfast.errors import InputError, RowHandler
from qgfast.experts.calibration import recalibrate
from qgfast.experts.grammar.base import per_text
from qgfast.experts.product import linear, logistic
from qgfast.explanations.explanation import Explanation, change_of, links_of
from qgfast.lexicon._pairs import Pairs
from qgfast.model.parts import Parts
from qgfast.ngrams.fluency import grammaticality
from qgfast.storage import LIBRARY_VERSION, StrPath, save
from qgfast.trees.scheme import ENGLISH_SPACY, language_of
from qgfast.trees.trees import Trees

_WINDOW = 1 << 16  # pairs whose trees are in memory at once


class Model:
    """Scores pairs of texts. Get one from `qgfast.load` or `qgfast.train`; it never changes.

    A batch is a sequence of str or of spaCy Docs, or a `Trees`. `on_error` is "raise", "nan", or a
    function that is given each bad row's error while that row scores NaN.
    """

    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    @property
    def threshold(self) -> float:
        """The score from which a pair counts as a paraphrase."""
        return self._parts.threshold

    @property
    def scheme(self) -> str:
        return self._parts.base.scheme

    @property
    def extra_columns(self) -> int:
        """How many of the user's own score columns the model was calibrated with."""
        return len(self._parts.extra)

    @property
    def signature(self) -> str:
        """Identifies the model, annotator, lexicon and library. Report it with any score."""
        return self._signature

    def score(
        self,
        left: Any,
        right: Any,
        *,
        extra: Any = None,
        fluency_weight: float = 0,
        n_jobs: int = 1,
        on_error: str | RowHandler = "raise",
        progress: bool = False,
    ) -> Any:
        """Return P(paraphrase): an array for two batches, a float for two texts.

        `fluency_weight` multiplies it by that power of the right text's grammaticality.
        """
        single = is_single(left, right)
        left, right = self._batches(left, right, single)
        columns = as_extra(extra, len(left), self._parts.extra)
        self._check_fluency(fluency_weight)
        scores = np.full(len(left), np.nan)
        for start, paired in self._windows(left, right, columns, n_jobs, on_error, progress):

            def fill(rows: np.ndarray, pairs: Pairs, start: int = start) -> None:
                values = np.hstack([self._parts.log_odds(pairs), columns[start + rows]])
                scores[start + rows] = logistic(linear(values, self._parts.weights))

            list(paired.map(fill, n_jobs, progress))
            if fluency_weight and len(paired.rows):
                fluency = grammaticality(paired.right.trees[paired.right.rows[paired.rows]])
                scores[start + paired.rows] *= [p**fluency_weight for p in fluency.tolist()]
        return float(scores[0]) if single else scores

    def rank(
        self, source: Any, candidates: Batch, top_k: int | None = None, **options: Any
    ) -> list[Ranked]:
        """List candidates best first, ties in input order. It takes the options of `score`."""
        return rank_with(self, source, candidates, top_k, **options)

    def explain(self, a: Any, b: Any, *, extra: Any = None) -> Explanation:
        """Show why two texts score as they do."""
        explanation = self.explain_all(*one_pair(a, b), extra=extra)[0]
        assert explanation is not None
        return explanation

    def explain_all(
        self,
        left: Batch,
        right: Batch,
        *,
        extra: Any = None,
        n_jobs: int = 1,
        on_error: str | RowHandler = "raise",
    ) -> list[Explanation | None]:
        """Explain each pair of two batches. A row that `on_error` lets pass gives None."""
        lefts, rights = self._batches(left, right)
        columns = as_extra(extra, len(lefts), self._parts.extra)
        found: list[Explanation | None] = [None] * len(lefts)
        for start, paired in self._windows(lefts, rights, columns, n_jobs, on_error):

            def fill(
                rows: np.ndarray, pairs: Pairs, at: int = start, both: Paired = paired
            ) -> None:
                made = self._explain(both, rows, pairs, columns[at + rows])
                for row, explanation in zip(rows.tolist(), made, strict=True):
                    found[at + row] = explanation

            list(paired.map(fill, n_jobs))
        return found

    def parse(self, texts: Batch, *, n_jobs: int = 1, progress: bool = False) -> Trees:
        """Annotate a batch once, to score it many times or to save it."""
        return parse_all(texts, self._parts.annotator, self.scheme, n_jobs, progress)

    def log_likelihood(self, sources: Any, targets: Any, *, n_jobs: int = 1) -> Any:
        """Return log p(target | G_p(source)), with every factor of the generative story."""
        single = is_single(sources, targets)
        sources, targets = self._batches(sources, targets, single)
        base, result = self._parts.base, np.empty(len(sources))
        for start, paired in self._windows(sources, targets, None, n_jobs, "raise"):
            terms = paired.gather(lambda pairs: self._parts.grammar.score(pairs)[1], n_jobs)
            source, target = paired.left, paired.right
            unigrams = np.log(self._parts.lexicon.unigrams(target.trees.words))
            cancelled = base.log_valence(target.trees) + per_text(target.trees, unigrams)
            result[start + paired.rows] = (
                terms[:, 0, 0]
                - base.log_categories(source.trees)[source.rows]
                + cancelled[target.rows]
            )
        return float(result[0]) if single else result

    def base_log_likelihood(self, texts: Batch, *, n_jobs: int = 1) -> np.ndarray:
        """Return log p(text | G0) of Eq. 16."""
        trees, base = self.parse(texts, n_jobs=n_jobs), self._parts.base
        unigrams = per_text(trees, np.log(self._parts.lexicon.unigrams(trees.words)))
        return base.log_valence(trees) + base.log_categories(trees) + unigrams

    def expert_log_odds(self, left: Batch, right: Batch, *, n_jobs: int = 1) -> dict[str, Any]:
        """Return each expert's own log-odds for two batches, by name."""
        lefts, rights = self._batches(left, right)
        values = np.empty((len(lefts), len(self._parts.experts)))
        for start, paired in self._windows(lefts, rights, None, n_jobs, "raise"):
            values[start + paired.rows] = paired.gather(self._parts.log_odds, n_jobs)
        return dict(zip(self._parts.experts, values.T, strict=True))

    def calibrate(
        self,
        left: Batch,
        right: Batch,
        labels: Any,
        *,
        precision: float | None = None,
        extra: Any = None,
        n_jobs: int = 1,
    ) -> "Model":
        """Return a model whose product is refitted to these labels.

        With `precision`, its threshold is the lowest that reaches it on these pairs. Columns
        given as `extra` join the product, and `score` then needs them too.
        """
        (lefts, rights), labels = self._batches(left, right), as_labels(labels)
        require_equal_lengths(left=lefts, labels=labels)
        columns, names = new_extra(extra, len(labels))
        log_odds = np.column_stack(
            list(self.expert_log_odds(lefts, rights, n_jobs=n_jobs).values())
        )
        current = self._parts.weights[: log_odds.shape[1]]
        weights, threshold = recalibrate(log_odds, columns, labels, current, precision)
        return Model(replace(self._parts, weights=weights, threshold=threshold, extra=names))

    def save(self, path: StrPath) -> None:
        """Write one file that holds everything, so later releases give the same scores."""
        save(path, "model", self._parts.to_record())

    def __repr__(self) -> str:
        return f"<Model: {self._parts.training['recipe']} recipe, {self.signature}>"

    @cached_property
    def _signature(self) -> str:
        return f"qgfast-{LIBRARY_VERSION}+{self._parts.to_record().digest()[:16]}"

    def _batches(self, left: Any, right: Any, single: bool = False) -> tuple[Any, Any]:
        if single:
            return [left], [right]
        language = language_of(self.scheme)
        left, right = as_batch(left, "left", language), as_batch(right, "right", language)
        require_equal_lengths(left=left, right=right)
        return left, right

    def _windows(
        self,
        left: Any,
        right: Any,
        extra: np.ndarray | None,
        n_jobs: int,
        on_error: str | RowHandler,
        progress: bool = False,
    ) -> Iterator[tuple[int, Paired]]:
        parts, batches = self._parts, {"the left text": left, "the right text": right}
        for start, sides, rows in parsed_windows(
            batches, extra, _WINDOW, parts.annotator, self.scheme, n_jobs, on_error, progress
        ):
            yield start, Paired(sides[0], sides[1], rows, parts.lexicon, parts.base)

    def _explain(
        self, paired: Paired, rows: np.ndarray, pairs: Pairs, extra: np.ndarray
    ) -> Iterator[Explanation]:
        parts = self._parts
        values = np.hstack([parts.log_odds(pairs), extra])
        scores = logistic(linear(values, parts.weights)).tolist()
        configurations, names = parts.grammar.layout.configurations, [*parts.experts, *parts.extra]
        evidence = zip(parts.grammar.align(pairs), parts.findings(pairs), strict=True)
        for i, (alignment, findings) in enumerate(evidence):
            a, b = (side.trees[int(side.rows[rows[i]])] for side in (paired.left, paired.right))
            yield Explanation(
                scores[i],
                self.threshold,
                dict(zip(names, values[i].tolist(), strict=True)),
                list(links_of(a, b, alignment, configurations)),
                [change_of(a, b, kind, tokens) for kind, tokens in findings],
                a,
                b,
                self.signature,
            )

    def _check_fluency(self, weight: float) -> None:
        if not isinstance(weight, Real) or not isfinite(weight) or weight < 0:
            raise InputError(f"fluency_weight is {weight!r}; give 0 or a positive number")
        if weight and self.scheme != ENGLISH_SPACY:
            raise InputError(f"fluency needs scheme {ENGLISH_SPACY}, not {self.scheme}; leave it 0")
