import os
import random
import signal
import subprocess
import time
from contextlib import suppress

import pytest

import qgfast
from qgfast.cli.main import main
from tests.jobs.test_jobs import COMMAND, make_rows, write_tsv

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    rows = make_rows(9000, sources=900)
    for row in rows[5::1700]:
        row["candidate"] = ""
    return write_tsv(tmp_path_factory.mktemp("input") / "in.tsv", rows)


def command_line(command, source, out, *flags):
    return [command, str(source), "-o", str(out), *map(str, flags)]


def unbroken(command, source, out):
    reference = out.with_name("unbroken-" + out.name)
    assert main(command_line(command, source, reference)) == 3
    return reference.read_bytes()


def work_size(out):
    size = 0
    for name in ("output", "journal"):
        with suppress(FileNotFoundError):
            size += os.path.getsize(f"{out}.partial/{name}")
    return size


def start(arguments, out, size):
    """Start a job, and return it once its work files have reached a size."""
    job = subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while job.poll() is None and work_size(out) < size:
        time.sleep(0.001)
    return job


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("score", "out.tsv"),
        ("score", "out.jsonl.gz"),
        ("score", "out.parquet"),
        ("rank", "out.csv"),
        ("rank", "out.parquet"),
    ],
)
def test_a_job_killed_at_random_points_gives_the_same_bytes(
    command, name, source, tmp_path, capsys
):
    out = tmp_path / name
    expected = unbroken(command, source, out)
    rng = random.Random(command + name)
    whole = len(expected) if name.endswith(".gz") else source.stat().st_size
    notes = ""
    for share in sorted(rng.uniform(low, low + 0.2) for low in (0, 0.2, 0.4, 0.6)):
        arguments = command_line(command, source, out, "--resume", "-j", rng.choice([1, 2]))
        job = start(arguments, out, share * whole)
        time.sleep(rng.uniform(0, 0.02))
        job.send_signal(rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        notes += job.communicate()[1]
        assert not out.exists() or out.read_bytes() == expected
    capsys.readouterr()
    assert main(command_line(command, source, out, "--resume")) == 3
    last = capsys.readouterr().err
    assert "6 of 9,000 rows" in last
    assert "resuming after" in notes + last
    assert out.read_bytes() == expected
    assert not os.path.exists(f"{out}.partial")


def fill_disk(arguments, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = subprocess.run(
        [*COMMAND, *arguments], stderr=subprocess.PIPE, text=True, preexec_fn=limit
    )
    assert done.returncode not in (0, 3)
    assert "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.parametrize(("command", "name"), [("score", "out.parquet"), ("rank", "out.jsonl")])
def test_a_job_goes_on_after_running_out_of_room(command, name, source, tmp_path):
    out = tmp_path / name
    expected = unbroken(command, source, out)
    for room in (5000, 400_001):
        fill_disk(command_line(command, source, out, "--resume"), room)
        assert not out.exists()
    assert main(command_line(command, source, out, "--resume")) == 3
    assert out.read_bytes() == expected


def test_resume_refuses_another_input_model_or_options(source, tmp_path, capsys):
    out, changed, other = tmp_path / "out.tsv", tmp_path / "changed.tsv", tmp_path / "other.qg"
    out.write_text("an earlier result")
    assert "add --resume" in fill_disk(command_line("score", source, out), 400_001)
    assert out.read_text() == "an earlier result"
    changed.write_bytes(source.read_bytes().replace(b"008999", b"008990"))
    rows = make_rows(40)
    left, right = ([row[name] for row in rows] for name in ("source", "candidate"))
    qgfast.load().calibrate(left, right, [0, 1] * 20).save(other)
    for path, flags, part in [
        (changed, [], "input"),
        (source, ["--model", other], "model"),
        (source, ["--explain"], "options"),
    ]:
        assert main(command_line("score", path, out, "--resume", *flags)) not in (0, 3)
        assert f"the {part} changed" in capsys.readouterr().err
    main(command_line("score", source, out, "--resume"))
    assert "resuming after" in capsys.readouterr().err


def test_two_jobs_cannot_share_an_output(source, tmp_path, capsys):
    out = tmp_path / "out.tsv"
    arguments = command_line("score", source, out, "-j", 1)
    job = start(arguments, out, 50_000)
    job.send_signal(signal.SIGSTOP)
    try:
        assert main(arguments) not in (0, 3)
    finally:
        job.send_signal(signal.SIGCONT)
    assert "another job" in capsys.readouterr().err
    job.communicate()
    assert out.read_bytes() == unbroken("score", source, out)
