"""Documents and passages: what `compare` catches, what long texts score, and what they cost.

QGFAST_BENCH_SCALE (default 1) multiplies the number of paragraphs and summaries, up to all of them.
"""

import gzip
import json
import os
import random
import subprocess
import sys
import zlib
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import qgfast
from qgfast.passages.cutting import Cut
from tests.documents.support import DATA, DIFFERENCES, labelled, marked

SCALE = float(os.environ.get("QGFAST_BENCH_SCALE", 1))

# Run apart, so that the time includes the start and the memory is the command's own.
MEASURED = """
import sys, time
from qgfast.cli.main import main
status = main(sys.argv[1:])
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(status, time.process_time(), int(peak) / 1024, file=sys.stderr)
"""


@pytest.fixture(scope="module", params=["fast", "careful"])
def mode(request):
    return request.param


@pytest.fixture(scope="module")
def model(mode):
    return qgfast.load(careful=mode == "careful")


def whole(model):
    return qgfast.Model(replace(model._parts, passages=False))


def reporting_half(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file][1:]
    rows = [row for row in rows if zlib.crc32(row[0].encode()) % 2]
    random.Random(0).shuffle(rows)
    return rows


@pytest.mark.parametrize("folder", ["documents", "documents-fresh"])
def test_labelled_documents(model, mode, folder, report):
    counts = Counter()
    for path in sorted((DATA / folder).glob("*.txt")):
        document = labelled(path)
        counts += marked(model.compare(document.a, document.b), document)
    for name, statuses in (("caught", DIFFERENCES), ("wrongly flagged", ("reworded", "moved"))):
        flagged, passed = (sum(counts[s, was] for s in statuses) for was in (True, False))
        total = flagged + passed
        report(f"{folder}, {mode}: {name}", f"{flagged} of {total}, {flagged / total:.1%}")


def paragraphs(split, count):
    """Five sources against their rewrites; in every other paragraph, one has a harmful edit."""
    with gzip.open(DATA / "rewrites/reworded.jsonl.gz", "rt", encoding="utf-8") as file:
        groups = [group for group in map(json.loads, file) if group["split"] == split]
    chance = random.Random(0)
    for start in chance.sample(range(0, len(groups) - 4, 5), min(count, len(groups) // 5)):
        five = groups[start : start + 5]
        rewrites = [group[chance.choice(["moderate", "free"])] for group in five]
        edits = [(i, edit["text"]) for i, group in enumerate(five) for edit in group["edits"]]
        at, edited = chance.choice(edits)
        source = " ".join(group["source"] for group in five)
        yield source, " ".join(rewrites), 1
        yield source, " ".join([*rewrites[:at], edited, *rewrites[at + 1 :]]), 0


def test_paragraphs(model, mode, report):
    left, right, labels = zip(*paragraphs("test", round(100 * SCALE)), strict=True)
    scores, same = model.score(left, right), np.array(labels) == 1
    accepted = scores >= model.threshold
    report(
        f"{len(labels)} paragraphs, {mode}",
        f"AUC {roc_auc_score(labels, scores):.3f}; accepts {accepted[same].mean():.0%} of the "
        f"faithful and {accepted[~same].mean():.0%} of the edited",
    )


def test_summaries(model, mode, data, report):
    rows = reporting_half(data / "judged/qags.tsv.gz")[: round(250 * SCALE)]
    left, right, labels, _ = zip(*rows, strict=True)
    auc = roc_auc_score([*map(int, labels)], model.entails(left, right))
    report(f"QAGS, {len(rows)} summary sentences, {mode}", f"AUC {auc:.3f}")


def test_short_turns_lose_nothing(model, mode, data, report):
    rows = reporting_half(data / "judged/sgdd.tsv.gz")
    rows = [row for row in rows if min(len(Cut(text)) for text in row[:2]) > 1]
    left, right, labels, _ = zip(*rows, strict=True)
    split, unsplit = (
        roc_auc_score([*map(int, labels)], each.score(left, right))
        for each in (model, whole(model))
    )
    name = f"SGDD, {len(rows)} turns of several sentences, {mode}"
    report(name, f"AUC {split:.3f} by units, {unsplit:.3f} whole")


@pytest.fixture(scope="module")
def sentences(data):
    found, words = [], 0
    for path in sorted(data.glob("text/en-wikipedia-*.txt.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for line in file:
                if len(line) > 200 and not line.startswith("<"):
                    found += Cut(line).wordings()
                    words += line.count(" ") + 1
                if words > 250_000:
                    return found
    pytest.skip("needs Wikipedia text")


def versions(kind, sentences, words):
    chance = random.Random(0)
    count = int(np.searchsorted(np.cumsum([s.count(" ") + 1 for s in sentences]), words))
    if kind == "unrelated":
        return sentences[:count], sentences[-count:]
    old = chance.choices(sentences[:12], k=count) if kind == "repeated" else sentences[:count]
    new = old.copy()
    for at in chance.sample(range(count), count // 50):
        parts = new[at].split()
        parts[chance.randrange(len(parts))] = chance.choice(chance.choice(sentences).split())
        new[at] = " ".join(parts)
    return old, new


@pytest.mark.parametrize("kind", ["edited", "repeated", "unrelated"])
def test_cost(mode, kind, sentences, tmp_path, report):
    for words in (10_000, 100_000):
        paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
        for path, version in zip(paths, versions(kind, sentences, words), strict=True):
            blocks = (" ".join(version[i : i + 5]) for i in range(0, len(version), 5))
            path.write_text("\n\n".join(blocks), "utf-8")
        options = ["-j", "1", *["--fast"] * (mode == "fast")]
        command = [sys.executable, "-c", MEASURED, "diff", *paths, *options]
        notes = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        status, seconds, megabytes = map(float, notes.split()[-3:])
        assert status == 1
        report(f"diff, {words:,} words, {kind}, {mode}", f"{seconds:.1f} CPU s, {megabytes:.0f} MB")
