import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from qgfast.jobs import running
from qgfast.jobs.scorer import Scorer
from qgfast.jobs.workers import Workers
from tests.jobs.test_jobs import make_rows, write_tsv

GERMAN = "Der Zug nach Berlin fährt heute um acht Uhr von Gleis drei ab, sagte der Schaffner."


@pytest.fixture
def started(monkeypatch):
    """Use processes for a file of any size, and list the pools that start."""
    pools = []
    monkeypatch.setattr(running, "_BYTES_WORTH_PROCESSES", 0)
    monkeypatch.setattr(running, "Workers", lambda *a: pools.append(Workers(*a)) or pools[-1])
    return pools


@pytest.mark.parametrize("command", ["score", "rank"])
def test_processes_give_the_bytes_warnings_and_status_of_threads(command, run, started, tmp_path):
    rows = make_rows(2500, sources=300)
    rows[1700]["candidate"], rows[2100]["candidate"] = "", GERMAN
    path = write_tsv(tmp_path / "in.tsv", rows)
    expected = run(command, path, "-j", 2, "--engine", "threads")
    assert expected[0] == 3 and "not English" in expected[2] and not started
    assert run(command, path, "-j", 2) == expected
    assert len(started) == 1


def test_a_careful_model_stays_in_one_process(run, started, tmp_path):
    assert run("score", write_tsv(tmp_path / "in.tsv", make_rows(2)), "-j", 2, "--careful")[0] == 0
    assert not started


def test_errors_arrive_in_their_turn_and_a_dead_worker_is_reported(tmp_path):
    workers = Workers(Scorer(), 1)
    try:
        sizes = workers.map(os.path.getsize, [__file__, tmp_path / "missing"])
        assert next(sizes) == os.path.getsize(__file__)
        with pytest.raises(FileNotFoundError, match="missing"):
            next(sizes)
        assert list(workers.map(partial(print, flush=True), ["no answer"])) == [None]
        with pytest.raises(OSError, match="ended with status 9"):
            list(workers.map(os._exit, [9]))
    finally:
        workers.close()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_workers_end_when_the_command_is_killed():
    program = """if True:
        import time, qgfast.jobs.workers as w
        workers = w.Workers(w.Scorer(), 2)
        print(list(workers.map(abs, [-1, -2])), flush=True)
        time.sleep(600)
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as command:
        assert command.stdout.readline() == "[1, 2]\n"
        command.send_signal(signal.SIGKILL)
        # The workers share its standard error, which therefore ends only when they do.
        assert command.communicate(timeout=60)[1] == ""
