"""`Model`: an annotator, a lexicon, the experts and their product."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from qgfast.batches.columns import as_extra, as_labels, check_fluency_weight, new_extra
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
from qgfast.experts.grammar.base import per_text
from qgfast.experts.protocol import SAME
from qgfast.explanations.explanation import Explanation
from qgfast.model.calibrating import calibrated
from qgfast.model.explaining import explanations
from qgfast.model.opinions import Opinions, consult, entailment, same_meaning, verify
from qgfast.model.parts import Parts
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
    def careful(self) -> bool:
        """Whether unsure pairs go to the verifier."""
        return self._parts.cascade is not None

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
        return self._scores(False, left, right, extra, fluency_weight, n_jobs, on_error, progress)

    def entails(
        self,
        left: Any,
        right: Any,
        *,
        fluency_weight: float = 0,
        n_jobs: int = 1,
        on_error: str | RowHandler = "raise",
        progress: bool = False,
    ) -> Any:
        """Return P(left supports all that right says): right may drop, but not add or alter."""
        return self._scores(True, left, right, None, fluency_weight, n_jobs, on_error, progress)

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
            made = explanations(
                self._parts, paired, columns[start + paired.rows], self.signature, n_jobs
            )
            for row, explanation in zip((start + paired.rows).tolist(), made, strict=True):
                found[row] = explanation
        return found

    def parse(self, texts: Batch, *, n_jobs: int = 1, progress: bool = False) -> Trees:
        """Annotate a batch once, to score it many times or to save it."""
        return parse_all(texts, self._parts.reader, self.scheme, n_jobs, progress)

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
        """Return each expert's own log-odds for two batches, by name. Every pair is verified."""
        parts, opinions = self._parts, self._opinions(*self._batches(left, right), n_jobs)
        named = {expert.kind: opinions.values[:, i] for i, expert in enumerate(parts.experts)}
        return named | ({"verifier": opinions.verified[:, SAME]} if parts.cascade else {})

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
        opinions = self._opinions(lefts, rights, n_jobs)
        return Model(calibrated(self._parts, opinions, columns, names, labels, precision))

    def save(self, path: StrPath) -> None:
        """Write one file that holds everything, so later releases give the same scores."""
        save(path, "model", self._parts.to_record())

    def __repr__(self) -> str:
        mode = ", careful" if self.careful else ""
        return f"<Model: {self._parts.training['recipe']} recipe{mode}, {self.signature}>"

    @cached_property
    def _signature(self) -> str:
        return (
            f"qgfast-{LIBRARY_VERSION}+{self._parts.to_record(beside_shipped=True).digest()[:16]}"
        )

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
            batches, extra, _WINDOW, parts.reader, self.scheme, n_jobs, on_error, progress
        ):
            if len(rows):
                yield start, Paired(sides[0], sides[1], rows, parts.lexicon, parts.base)

    def _scores(
        self,
        one_way: bool,
        left: Any,
        right: Any,
        extra: Any,
        fluency_weight: float,
        n_jobs: int,
        on_error: str | RowHandler,
        progress: bool,
    ) -> Any:
        parts, single = self._parts, is_single(left, right)
        left, right = self._batches(left, right, single)
        columns = as_extra(extra, len(left), () if one_way else parts.extra)
        self._check_fluency(fluency_weight)
        scores = np.full(len(left), np.nan)
        for start, paired in self._windows(left, right, columns, n_jobs, on_error, progress):
            rows, opinions = start + paired.rows, consult(parts, paired, n_jobs, progress)
            if one_way:
                scores[rows] = entailment(parts, paired, opinions, n_jobs, progress)
            else:
                scores[rows] = same_meaning(
                    parts, paired, opinions, columns[rows], n_jobs, progress
                )
            if fluency_weight:
                rights = paired.right.trees[paired.right.rows[paired.rows]]
                fluency = parts.fluency.grammaticality(rights)
                scores[rows] *= [p**fluency_weight for p in fluency.tolist()]
        return float(scores[0]) if single else scores

    def _opinions(self, left: Any, right: Any, n_jobs: int) -> Opinions:
        """Ask every expert about every pair."""
        found = [Opinions.none(self._parts)]
        for _, paired in self._windows(left, right, None, n_jobs, "raise"):
            found.append(consult(self._parts, paired, n_jobs))
            if self._parts.cascade:
                verify(self._parts, paired, found[-1], np.ones(len(paired.rows), bool), n_jobs)
        return Opinions.joined(found)

    def _check_fluency(self, weight: float) -> None:
        check_fluency_weight(weight)
        if weight and self.scheme != ENGLISH_SPACY:
            raise InputError(f"fluency needs scheme {ENGLISH_SPACY}, not {self.scheme}; leave it 0")
