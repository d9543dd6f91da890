"""One model of each kind that a release can save, with the readings to take of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import qgfast
from scripts.freeze_release import pairs as data
from scripts.freeze_release.probe import probe_of


class Case(NamedTuple):
    name: str
    model: Any
    pairs: str  # the name of a set of pairs
    readings: dict[str, int]  # each is taken on every n-th pair
    tolerance: float = 1e-6


def sentence_models(pairs: list[data.Pair], scratch: Path) -> Iterator[Case]:
    shipped: Any = qgfast.load()
    left, right, labels = map(list, zip(*data.labelled("dev", 600), strict=True))
    likelihoods = {"log likelihood": 7, "base log likelihood": 7}
    whole = {"score": 1, "changes": 1, "experts": 5, "fluent score": 5, "threshold": 999}
    yield Case("shipped", shipped, "sentences", whole | likelihoods | {"entails": 5})
    yield Case("probe", probe_of(shipped, pairs, scratch / "probe.qg"), "sentences", {"experts": 1})

    extra = np.column_stack([np.cos(np.arange(len(labels))), np.arange(len(labels)) % 3 + labels])
    calibrated = shipped.calibrate(left, right, labels, precision=0.9, extra=extra)
    yield Case("calibrated", calibrated, "sentences", {"score": 3, "threshold": 999})
    trained = qgfast.train(left, right, labels, penalty=2)
    yield Case("trained", trained, "sentences", {"score": 2, "fluent score": 11, "changes": 11})
    paper = qgfast.train(left, right, labels, penalty=2, recipe="das-smith")
    yield Case("das-smith", paper, "sentences", {"score": 2, "experts": 11, "log likelihood": 11})

    yield Case("uncleaned", qgfast.load(clean=False), "sentences", {"score": 7})
    terms = shipped.with_terms(same=[("buy", "get"), ("I", "we")], protected=["water", "day"])
    yield Case("terms", terms, "sentences", {"score": 3, "changes": 7})
    # Integer products round differently from one CPU or ONNX Runtime to another.
    yield Case(
        "careful", qgfast.load(careful=True), "sentences", {"score": 97, "entails": 293}, 0.05
    )
    index = qgfast.Index.build(sorted({left for left, _ in pairs[::13]}))
    yield Case("index", index, "sentences", {"search": 26})


def phrase_models(scratch: Path) -> Iterator[Case]:
    def corpus(name: str, lines: list[str]) -> Path:
        (scratch / name).write_text("\n".join(lines), "utf-8")
        return scratch / name

    lines, build = data.phrase_corpus(), qgfast.PhraseModel.build
    model = build(corpus("large.txt", lines), min_count=2)
    readings = {"score": 1, "fluent score": 3, "grammaticality": 1, "hits": 1}
    yield Case("phrases", model, "phrases", readings | {"phrase explanation": 40})
    for scorer in ("constituents", "model", "lin", "skew", "hits"):
        yield Case(f"phrases-{scorer}", model.with_options(scorer=scorer), "phrases", {"score": 1})
    left, right, labels = map(list, zip(*data.phrase_pairs("dev", 400), strict=True))
    calibrated = model.calibrate(left, right, labels, precision=0.7)
    yield Case("phrases-calibrated", calibrated, "phrases", {"score": 1, "threshold": 999})

    small, other = corpus("small.txt", lines[:200]), corpus("other.txt", lines[200:400])
    options = {"scorer": "model", "features": "mod", "max_snippets": 5, "exponent": 0.5}
    varied = build(small, structure="cfds", order=2, background=other, **options)  # type: ignore[arg-type]
    yield Case("phrases-cfds", varied, "phrases", {"score": 1, "grammaticality": 1})
    japanese = build(corpus("japanese.txt", data.japanese_corpus()), language="ja")
    yield Case("phrases-japanese", japanese, "japanese", {"score": 1, "grammaticality": 1})
