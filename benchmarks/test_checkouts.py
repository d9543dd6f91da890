"""This checkout's speed against another's, such as the last release, and plain C against AVX2.

QGFAST_BASELINE names the other checkout, compiled in place. Each checkout runs its own shipped
model in a process of its own, and the two take turns so that a busy machine slows both alike.
QGFAST_ROUNDS sets the number of turns.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

ROUNDS = int(os.environ.get("QGFAST_ROUNDS", "15"))

# Answers each line, which names some work, with the CPU seconds that the work took.
WORKER = """
import os, sys, time, qgfast
assert qgfast.__file__.startswith(os.getcwd()), qgfast.__file__
pairs, model = qgfast.read_pairs(sys.argv[1]), qgfast.load()
annotator = model._parts.annotator
work = {
    "score": lambda: model.score(pairs.left, pairs.right),
    "rank": lambda: model.rank(pairs.left[0], pairs.right[:1000]),
    "parse": lambda: model.parse(pairs.right),
}
has_avx2 = annotator.tagger.wide
for line in sys.stdin:
    name, *plain = line.split()
    annotator.tagger.wide = annotator.parser.wide = has_avx2 and not plain
    model._parts.grammar.wide = not plain
    if semantic := [e for e in model._parts.experts if getattr(e, "kind", e) == "semantic"]:
        (network, vectors), names = semantic[0].shared, model._parts.base.names
        semantic[0]._kernel = network.kernel(vectors, names, has_avx2 and not plain)
    start = time.process_time()
    work[name]()
    print(time.process_time() - start, flush=True)
"""


@pytest.fixture(scope="module")
def start(data):
    """Return a function that starts a worker in a checkout, and returns its timer."""

    def start_in(checkout):
        checkout = Path(checkout).resolve()
        command = [sys.executable, "-c", WORKER, data.resolve() / "mrpc/msr_paraphrase_test.txt"]
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        worker = stack.enter_context(
            subprocess.Popen(command, cwd=checkout, env=environment, **pipes)
        )

        def seconds(work):
            print(work, file=worker.stdin, flush=True)
            return float(worker.stdout.readline())

        return seconds

    with ExitStack() as stack:
        yield start_in


@pytest.fixture(scope="module")
def ours(start):
    return start(Path(__file__).parent.parent)


@pytest.fixture(scope="module")
def theirs(start):
    if not os.environ.get("QGFAST_BASELINE"):
        pytest.skip("set QGFAST_BASELINE to another compiled checkout")
    return start(os.environ["QGFAST_BASELINE"])


def best_in_turn(*turns):
    rounds = [[timer(work) for timer, work in turns] for _ in range(ROUNDS)]
    return map(min, zip(*rounds, strict=True))


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("raw MRPC pairs", "score"),
        ("one source against 1,000 candidates", "rank"),
        ("annotation", "parse"),
    ],
)
def test_rate_against_the_baseline(report, ours, theirs, mrpc, name, work):
    new, old = best_in_turn((ours, work), (theirs, work))
    scale = 1e6 / (1000 if work == "rank" else len(mrpc))
    report(name, f"{old / new:.2f}x the baseline's rate: {scale * new:.0f} µs to {scale * old:.0f}")


@pytest.mark.parametrize(("name", "work"), [("raw MRPC pairs", "score"), ("annotation", "parse")])
def test_rate_of_plain_c_against_avx2(report, ours, name, work):
    plain, wide = best_in_turn((ours, f"{work} plain"), (ours, work))
    report(
        f"{name}, in plain C",
        f"{plain / wide:.2f} times as long as with AVX2",
    )
