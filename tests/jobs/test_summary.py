import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import qgfast
from qgfast.jobs import running, scoring
from qgfast.jobs.batches import Size
from qgfast.jobs.outputs import FileOutput
from tests.jobs.test_jobs import make_rows, parse, scores_of, write_tsv

SAME = {"source": "It rained.", "candidate": "It rained."}
ROWS = make_rows(40) + [{"id": "x"} | SAME] * 20


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch, tmp_path):
    monkeypatch.setattr(running, "BATCH", Size(10, 10**6))
    monkeypatch.setattr(scoring, "_EXAMINED", 15)
    write_tsv(tmp_path / "in.tsv", [*ROWS, {"id": "bad"} | SAME | {"candidate": ""}])


def test_the_summary_has_the_figures_of_the_scores(run, model):
    summary = json.loads(run("score", "in.tsv", "-o", "out.tsv", "--summary", "-")[1])
    scores = scores_of(model, ROWS)
    kept = int((scores >= model.threshold).sum())
    assert [summary[name] for name in ("rows", "failed", "kept")] == [61, 1, kept]
    assert summary["mean"] == pytest.approx(scores.mean())
    assert summary["mean_interval"] == pytest.approx(
        stats.norm.interval(0.95, scores.mean(), stats.sem(scores))
    )
    wilson = stats.binomtest(kept, 60).proportion_ci(method="wilson")
    assert summary["share_kept_interval"] == pytest.approx(tuple(wilson))
    whys = (model.explain(row["source"], row["candidate"]) for row in ROWS)
    assert summary["changes"] == Counter(k for why in whys for k in {c.kind for c in why.changes})
    assert summary["changes"] and summary["signature"] == model.signature


def test_a_plain_run_counts_changes_in_its_first_rows_only(run, model):
    _, out, notes = run("score", "in.tsv")
    assert f"mean score {scores_of(model, ROWS).mean():.4f}" in notes
    assert "among the first 15" in notes and model.signature in notes
    assert [float(row["score"]) for row in parse(out)[:-1]] == scores_of(model, ROWS).tolist()
    assert "one place" in run("score", "in.tsv", "--summary", "-")[2]
    assert "also an input" in run("score", "in.tsv", "--summary", "in.tsv")[2]


@pytest.mark.parametrize("out", ["out.tsv", "out/"])
def test_a_resumed_job_has_the_same_summary(out, run, monkeypatch):
    monkeypatch.setattr(running, "PART", running.BATCH)
    run("score", "in.tsv", "-o", out, "--summary", "whole.json")
    checkpoint = FileOutput.checkpoint

    def interrupted(self):
        checkpoint(self)
        raise KeyboardInterrupt

    arguments = "score", "in.tsv", "-o", out, "--summary", "resumed.json", "--resume"
    with monkeypatch.context() as patch:
        patch.setattr(FileOutput, "checkpoint", interrupted)
        assert [run(*arguments)[0] for _ in range(2)] == [130, 130]
    assert "the model changed" in run(*arguments, "--careful")[2]
    assert "resuming after 20 rows" in run(*arguments)[2]
    assert Path("resumed.json").read_text() == Path("whole.json").read_text()


def test_the_model_s_options_reach_the_scores(run, tmp_path):
    pairs = [
        ("Take <b>Zorbex</b> daily.", "Take Quillan daily."),
        ("A tall man ran.", "A man ran."),
    ]
    write_tsv(tmp_path / "in.tsv", [{"source": a, "candidate": b} for a, b in pairs])
    (tmp_path / "terms.txt").write_text("Zorbex = Quillan\n")
    model, careful = qgfast.load(), qgfast.load(careful=True)
    seen = []
    for flags, measure in [
        ("--terms terms.txt", model.with_terms(same=[("Zorbex", "Quillan")]).score),
        ("--no-clean", qgfast.load(clean=False).score),
        ("--verify-all", qgfast.load(careful="always").score),
        ("--careful --entails", careful.entails),
    ]:
        seen.append(
            [float(row["score"]) for row in parse(run("score", "in.tsv", *flags.split())[1])]
        )
        assert seen[-1] == measure(*zip(*pairs, strict=True)).tolist()
    assert len(np.unique(seen, axis=0)) == len(seen)


def test_explain_prints_the_changed_words_and_the_tokens_that_links_count(run, model, tmp_path):
    pair = {"source": "She didn't pay 5 euros.", "candidate": "She didn't pay 7 euros."}
    (row,) = parse(run("score", write_tsv(tmp_path / "in.tsv", [pair]), "--explain")[1])
    left, right = row["left_tokens"].split(), row["right_tokens"].split()
    links = [tuple(map(int, link.split("-"))) for link in row["alignment"].split()]
    assert ("pay", "pay") in [(left[i], right[j]) for i, j in links]
    assert "[5" in row["changed_words"] and "[7" in row["changed_words"]
    line = " ||| ".join(row[name] for name in ("left_tokens", "right_tokens", "alignment"))
    assert run("explain", *pair.values(), "--tokens")[1] == line + "\n"
