"""Time and memory of whole `score` and `rank` commands.

QGFAST_JOB_ROWS gives the two sizes, by default "100000,1000000".
"""

import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

import qgfast
from qgfast.cli.main import main

SMALL, LARGE = map(int, os.environ.get("QGFAST_JOB_ROWS", "100000,1000000").split(","))
CANDIDATES = 10

# A child's peak includes its parent's memory at the fork, so a small process launches the job.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def variant(text, number):
    """Make a text distinct, and the vocabulary endless, with a name spelt from a number."""
    name = "".join("bdfgklmnprstvz"[int(d)] + "aeiou"[int(d) % 5] for d in str(number))
    return f"{text.rstrip('.')} in {name.title()}."


def distinct_pairs(mrpc):
    for number in count():
        row = number % len(mrpc.left)
        yield variant(mrpc.left[row], 2 * number), variant(mrpc.right[row], 2 * number + 1)


def scattered_pairs(mrpc, rows):
    rng = random.Random(0)
    for number in count():
        source = rng.randrange(rows // CANDIDATES)
        row = source % len(mrpc.left)
        yield variant(mrpc.left[row], source), variant(mrpc.right[row], rows + number)


def write(path, pairs, rows):
    with path.open("w", encoding="utf-8") as file:
        file.write("id\tsource\tcandidate\n")
        file.writelines(f"{i}\t{a}\t{b}\n" for i, (a, b) in enumerate(islice(pairs, rows)))
    return path


def run(command, path, jobs, name="out.tsv"):
    """Return the wall seconds and the peak resident megabytes of a command."""
    out = path.with_name(name)
    job = [sys.executable, "-m", "qgfast", command, path, "-o", out, "-j", str(jobs)]
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", LAUNCHER, *job]))
    seconds = time.perf_counter() - start
    out.unlink()
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def in_memory_seconds(mrpc):
    model = qgfast.load()
    left, right = map(list, zip(*islice(distinct_pairs(mrpc), SMALL), strict=True))
    model.score(left[:1000], right[:1000])
    start = time.perf_counter()
    model.score(left, right)
    return time.perf_counter() - start


@pytest.mark.parametrize("command", ["score", "rank"])
def test_long_job(command, mrpc, tmp_path, benchmark, report):
    def measure():
        for rows, jobs in [(SMALL, 1), (SMALL, 2), (LARGE, 1), (LARGE, 2)]:
            pairs = distinct_pairs(mrpc) if command == "score" else scattered_pairs(mrpc, rows)
            path = write(tmp_path / "in.tsv", pairs, rows)
            compared = command == "score" and jobs == 1
            before = compared and in_memory_seconds(mrpc)
            seconds[rows, jobs], peak = run(command, path, jobs)
            path.unlink()
            figure = f"{rows / seconds[rows, jobs]:,.0f} rows/s, peak {peak:.0f} MB"
            if compared:  # timed on both sides of the job, since a machine's speed drifts
                rate = 2 * SMALL / (before + in_memory_seconds(mrpc))
                figure += f", {rows / seconds[rows, jobs] / rate:.0%} of the rate in memory"
            report(f"{command}, {rows:,} rows, -j {jobs}", figure)

    seconds = {}
    benchmark.pedantic(measure, rounds=1)
    growth = seconds[LARGE, 1] / seconds[SMALL, 1]
    report(f"{command}, time for {LARGE / SMALL:g} times the rows", f"{growth:.1f} times")
    for rows in (SMALL, LARGE):
        report(
            f"{command}, {rows:,} rows, two cores",
            f"{seconds[rows, 1] / seconds[rows, 2]:.2f} times one",
        )


def test_what_two_cores_give_rank(mrpc, tmp_path, report):
    """Two whole jobs side by side show the most that this machine's second core can give."""
    path = write(tmp_path / "in.tsv", scattered_pairs(mrpc, SMALL), SMALL)

    def side_by_side():
        with ThreadPoolExecutor(2) as pool:
            jobs = [pool.submit(run, "rank", path, 1, name) for name in ("a.tsv", "b.tsv")]
        return max(job.result()[0] for job in jobs) / 2

    ways = {
        "one core": lambda: run("rank", path, 1)[0],
        "two threads": lambda: run("rank", path, 2)[0],
        "two whole jobs": side_by_side,
    }
    rounds = [[way() for way in ways.values()] for _ in range(4)]
    for column, name in enumerate(ways):
        gains = " ".join(f"{times[0] / times[column]:.2f}" for times in rounds)
        best = min(times[column] for times in rounds)
        report(f"rank, {SMALL:,} rows, {name}", f"best {best:.1f} s; each round's gain: {gains}")


def test_cold_start(mrpc, tmp_path, benchmark, report):
    path = write(tmp_path / "in.tsv", distinct_pairs(mrpc), 10)
    job = [sys.executable, "-m", "qgfast", "score", path]
    options = {"check": True, "capture_output": True}
    benchmark.pedantic(subprocess.run, [job], options, rounds=5, warmup_rounds=1)
    report("score, 10 rows, cold start", f"{benchmark.stats['median']:.2f} s")


@pytest.mark.parametrize("order", ["scattered", "adjacent"])
def test_serial_share_of_rank(order, mrpc, tmp_path, report):
    """The command's own thread reads, groups and writes. Its share limits what cores can gain."""
    pairs = list(islice(scattered_pairs(mrpc, SMALL), SMALL))
    path = write(tmp_path / "in.tsv", sorted(pairs) if order == "adjacent" else pairs, SMALL)
    del pairs
    qgfast.load().score("It rained.", "Rain fell.")
    own, whole = time.thread_time(), time.process_time()
    assert main(["rank", str(path), "-o", str(tmp_path / "out.tsv"), "-j", "2"]) == 0
    own, whole = time.thread_time() - own, time.process_time() - whole
    report(
        f"rank, {SMALL:,} {order} rows, CPU time in the command's thread",
        f"{own / whole:.1%}, {1e6 * own / SMALL:.1f} of {1e6 * whole / SMALL:.0f} µs a row",
    )
