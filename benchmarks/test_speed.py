"""Speed of sentence scoring, as ratios to the yardstick taken in the same run.

qgfast keeps nothing from one call to the next, so every round sees its text as new.
"""

import subprocess
import sys
import time

import numpy as np
import pytest

import qgfast
from qgfast.batches.inputs import Side
from qgfast.batches.paired import Paired
from qgfast.experts.protocol import Block
from scripts.entailment_pairs import groups_of

ROUNDS = 9
cpu_timed = pytest.mark.benchmark(timer=time.process_time)

# Run in a new process; prints the process's peak resident megabytes last.
PEAK = "; print(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 1024)"


def best_seconds(work, clock=time.process_time, rounds=ROUNDS):
    times = []
    for _ in range(rounds):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def new_process(program, *arguments):
    output = subprocess.check_output([sys.executable, "-c", program + PEAK, *map(str, arguments)])
    return [float(figure) for figure in output.split()]


@pytest.fixture(scope="module")
def trained(data, tmp_path_factory):
    """Train the paper's recipe on MRPC in a new process: the file, CPU seconds and megabytes."""
    path = tmp_path_factory.mktemp("model") / "das-smith.qg"
    program = (
        "import sys, time, qgfast; p = qgfast.read_pairs(sys.argv[1]); parse = qgfast.load().parse;"
        "a, b = parse(p.left), parse(p.right); start = time.process_time();"
        "m = qgfast.train(a, b, p.labels, recipe='das-smith', penalty=60);"
        "print(time.process_time() - start); m.save(sys.argv[2])"
    )
    return path, *new_process(program, data / "mrpc/msr_paraphrase_train.txt", path)


def test_training(trained, report):
    report("das-smith on MRPC from Trees, one C", "{:.0f} CPU s, {:.0f} MB".format(*trained[1:]))


def test_training_the_default_recipe(data, mrpc, report):
    pairs = qgfast.read_pairs(data / "mrpc/msr_paraphrase_train.txt")
    start = time.process_time()
    model = qgfast.train(pairs.left, pairs.right, pairs.labels)
    seconds = time.process_time() - start
    found = qgfast.evaluate(model, mrpc.left, mrpc.right, mrpc.labels)
    figures = f"{seconds:.0f} CPU s; accuracy {100 * found['accuracy']:.1f}, AUC {found['auc']:.3f}"
    report("the default recipe on MRPC from raw text", figures)


@cpu_timed
@pytest.mark.parametrize("given", ["Trees", "raw text"])
@pytest.mark.parametrize("recipe", ["das-smith", "shipped"])
def test_scoring(benchmark, report, yardstick, mrpc, trained, recipe, given):
    model = qgfast.load(trained[0] if recipe == "das-smith" else None)
    batches = [model.parse(side) if given == "Trees" else side for side in (mrpc.left, mrpc.right)]
    benchmark.pedantic(model.score, batches, rounds=ROUNDS)
    rate = len(mrpc) / benchmark.stats["min"]
    one, two = (
        best_seconds(lambda n=n: model.score(*batches, n_jobs=n), time.perf_counter) for n in (1, 2)
    )
    figures = (
        f"{rate:,.0f} pairs/s, {rate / yardstick:.0f}x the yardstick; two threads {one / two:.2f}x"
    )
    report(f"{recipe} from {given}", figures)


@cpu_timed
def test_annotation(benchmark, report, mrpc):
    nlp = pytest.importorskip("en_core_web_sm").load()
    texts = list(dict.fromkeys(mrpc.left + mrpc.right))
    tokens = len(benchmark.pedantic(qgfast.load().parse, [texts], rounds=ROUNDS).heads)
    ours = benchmark.stats["min"]
    theirs = best_seconds(lambda: list(nlp.pipe(texts, batch_size=64)), rounds=1)
    report("annotation", f"{tokens / ours:,.0f} tokens/s, {theirs / ours:.0f}x en_core_web_sm")


def test_time_per_stage(report, mrpc):
    model = qgfast.load()
    parts, texts, rows = model._parts, mrpc.left + mrpc.right, np.arange(len(mrpc))
    sides = [Side(model.parse(side), rows) for side in (mrpc.left, mrpc.right)]
    paired = Paired(*sides, rows, parts.lexicon, parts.base)
    blocks = list(paired.map(lambda *block: block))

    def ask(*methods):
        for block in (Block(paired, *each) for each in blocks):
            for method in methods:
                method(block)

    stages = {
        "cleaning and annotation": lambda: model.parse(texts),
        "  of which tokenising": lambda: parts.annotator.tokenizer(texts),
        "encoding and WordNet lookups": lambda: list(paired.map(lambda *_: None)),
        **{f"{e.kind} alone": lambda e=e: ask(e.columns) for e in parts.experts},
        "all experts and guards, sharing their work": lambda: ask(
            *(e.columns for e in parts.experts[::-1]), *(guard.vetoes for guard in parts.guards)
        ),
    }
    for name, work in stages.items():
        report(f"stage: {name}", f"{1e6 * best_seconds(work) / len(mrpc):.1f} µs a pair")


@cpu_timed
def test_one_source_against_1000_candidates(benchmark, report, yardstick, mrpc):
    benchmark.pedantic(qgfast.load().rank, (mrpc.left[0], mrpc.right[:1000]), rounds=ROUNDS)
    seconds = benchmark.stats["min"]
    report("rank 1,000", f"{1e3 * seconds:.0f} ms, {1000 / seconds / yardstick:.0f}x the yardstick")


@pytest.mark.parametrize("length", [10, 30, 100, 300, 1000])
def test_cost_against_length(report, mrpc, length):
    model, batches = qgfast.load(), []
    for side in (mrpc.left, mrpc.right):
        batches.append([])
        for row in range(0, 3000 // length * 5, 5):
            (tree,) = model._parts.annotator.annotate(
                [" ".join(side[row : row + 2 + length // 10])]
            )
            batches[-1].append(tree.text[: tree.tokens[:length][-1].end])
    seconds = best_seconds(lambda: model.score(*batches), rounds=3) / len(batches[0])
    report(f"texts of {length} tokens", f"{1e3 * seconds:.3f} ms a pair")


@pytest.mark.parametrize("piece", ["a", "(", "é\u0301", "the dog ran "])
def test_annotation_time_against_length(report, piece):
    annotate = qgfast.load()._parts.annotator.annotate
    short, long = (
        best_seconds(lambda n=n: annotate([piece * n]), rounds=3) for n in (10**4, 10**5)
    )
    report(f"ten times as much {piece!r}", f"{long / short:.1f} times as long")


@pytest.mark.parametrize("careful", [False, "always"])
def test_cold_start(report, careful):
    model = f"qgfast.load(careful={careful!r})"
    program, peaks = f"import qgfast; print({model}.score('It rained.', 'It poured.'))", []
    seconds = best_seconds(lambda: peaks.append(new_process(program)[-1]), time.perf_counter)
    name = "first careful score" if careful else "first score"
    report(f"{name} of a new process", f"{seconds:.2f} s, {max(peaks):.0f} MB")


def test_the_best_5_of_1000_carefully(report, yardstick, data):
    """Each candidate is a rewrite of the source with a few more words, so most need verifying."""
    model, rates = qgfast.load(careful=True), []
    groups = groups_of(data / "rewrites/reworded.jsonl.gz", "dev")
    endings = [" ".join(group["source"].split()[-2:]) for group in groups[:200]]
    for group in groups[:5]:
        texts = [group["moderate"], group["free"], *(edit["text"] for edit in group["edits"])]
        candidates = [f"{text[:-1]} {end}" for text in texts for end in endings][
            : 1000 - len(texts)
        ]
        start = time.process_time()
        model.rank(group["source"], texts + candidates, top_k=5)
        rates.append(1000 / (time.process_time() - start))
    rate = np.median(rates)
    report(
        "careful: the best 5 of 1,000", f"{1e6 / rate:.0f} ms, {rate / yardstick:.1f} yardsticks"
    )
