"""The shipped annotator and model on test data, beside the peers that install from PyPI.

QGFAST_PLOT names a file for the plot of quality against speed.
"""

import os
import time
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

import qgfast
from qgfast import metrics
from qgfast.experiments.agreement import agreement
from qgfast.experiments.parabank import rated_candidates

FRESH = Path(__file__).parents[1] / "tests/data/fresh-pairs.tsv"


@pytest.mark.parametrize("corpus", ["MRPC", "EWT"])
def test_agreement_with_spacy(data, mrpc, report, corpus):
    texts = mrpc.left + mrpc.right
    if corpus == "EWT":
        texts = list(qgfast.Trees.from_conllu(data / "ud/en_ewt-ud-test.conllu.gz").texts)
    ours, theirs = (
        qgfast.load(annotator=a).parse(texts) for a in ("builtin", "spacy:en_core_web_sm")
    )
    shares = agreement(ours, theirs)
    report(f"agreement on {corpus} test", ", ".join(f"{k} {v:.2%}" for k, v in shares.items()))


def test_small_edits(data, mrpc, report):
    model = qgfast.load()
    for name, path in (("minimal pairs", data / "minimal-pairs.tsv"), ("fresh pairs", FRESH)):
        pairs = qgfast.read_pairs(path)
        explanations, kinds = (
            model.explain_all(pairs.left, pairs.right),
            np.array(pairs.column("kind")),
        )
        right = np.array([e.score >= 0.5 for e in explanations]) == pairs.labels
        named = np.array(
            [k in {c.kind for c in e.changes} for k, e in zip(kinds, explanations, strict=True)]
        )
        report(name, f"{right.sum()} of {len(right)}")
        for kind in dict.fromkeys(kinds) if path == FRESH else ():
            rows = kinds == kind
            report(
                f"  {kind}",
                f"{right[rows].sum()} of {rows.sum()}; kind named in {named[rows].sum()}",
            )
    texts = mrpc.left[:1000]
    report("above 0.95 against itself", f"{np.mean(model.score(texts, texts) > 0.95):.1%}")
    others = texts[500:] + texts[:500]
    report(
        "below 0.05 against an unrelated one", f"{np.mean(model.score(texts, others) < 0.05):.1%}"
    )


def test_peers(data, mrpc, transformer, report):
    from rapidfuzz import fuzz, process
    from sacrebleu.metrics import CHRF

    chrf = CHRF()
    scorers = {
        "qgfast": qgfast.load().score,
        "MiniLM-L6 bi-encoder": transformer.cosines,
        "RapidFuzz ratio": lambda a, b: process.cpdist(a, b, scorer=fuzz.ratio),
        "RapidFuzz token sort": lambda a, b: process.cpdist(a, b, scorer=fuzz.token_sort_ratio),
        "chrF": lambda a, b: [chrf.sentence_score(y, [x]).score for x, y in zip(a, b, strict=True)],
    }
    paws, fresh = qgfast.read_pairs(data / "paws/x-test-en.tsv"), qgfast.read_pairs(FRESH)
    *parabank, ratings = rated_candidates(data, "reporting")
    results = {}
    for name, score in scorers.items():
        start = time.process_time()
        scores = [score(mrpc.left, mrpc.right)]
        rate = len(mrpc) / (time.process_time() - start)
        scores += [score(pairs.left, pairs.right) for pairs in (paws, fresh)]
        judged = zip(
            ("MRPC AUC", "PAWS-X AUC", "fresh pairs AUC"), (mrpc, paws, fresh), scores, strict=True
        )
        figures = {k: metrics.classification(p.labels, s)["auc"] for k, p, s in judged}
        figures["ParaBank Spearman"] = spearmanr(ratings, score(*parabank)).statistic
        results[name] = rate, figures
        report(
            name, ", ".join(f"{k} {v:.3f}" for k, v in figures.items()) + f", {rate:,.0f} pairs/s"
        )
    if os.environ.get("QGFAST_PLOT"):
        plot(results, os.environ["QGFAST_PLOT"])


def plot(results, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.3), layout="constrained")
    for axes, measure in zip(figure.subplots(1, 4), results["qgfast"][1], strict=True):
        for (name, (rate, figures)), marker in zip(results.items(), "*os^D", strict=True):
            axes.scatter(
                rate, figures[measure], 190 if name == "qgfast" else 45, marker=marker, label=name
            )
        axes.set(xscale="log", title=measure, xlabel="raw pairs per CPU second")
        axes.margins(0.12)
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.savefig(path, dpi=100)
