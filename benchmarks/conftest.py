"""Fixtures for benchmarks. They print figures and ratios taken in one run, and assert no speed."""

import os
import time
from pathlib import Path

import pytest

import qgfast

FIGURES = []


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("QGFAST_DATA"):
        pytest.skip("set QGFAST_DATA to the folder of public data sets")
    return Path(os.environ["QGFAST_DATA"])


@pytest.fixture(scope="session")
def mrpc(data):
    return qgfast.read_pairs(data / "mrpc/msr_paraphrase_test.txt")


@pytest.fixture(scope="session")
def transformer():
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    return pytest.importorskip("yardstick").Transformer()


@pytest.fixture(scope="session")
def yardstick(transformer, mrpc):
    """The transformer's MRPC pairs per CPU second, the best of two passes."""
    seconds = []
    for _ in range(2):
        start = time.process_time()
        transformer.read_pairs(mrpc.left, mrpc.right)
        seconds.append(time.process_time() - start)
    rate = len(mrpc.left) / min(seconds)
    FIGURES.append(("yardstick", f"{rate:,.0f} pairs/s"))
    return rate


@pytest.fixture
def report():
    """Return a function that adds a named figure to the table at the end of the run."""
    return lambda name, figure: FIGURES.append((name, figure))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for name, figure in FIGURES:
        terminalreporter.write_line(f"{name:<56} {figure}")
