"""What scoring and ranking a file share: the checks, the engines and the checkpoints."""

import os
import sqlite3
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from qgfast.errors import InputError
from qgfast.jobs.batches import Piece, Position, Result, Work, cut, remaining
from qgfast.jobs.inputs import Inputs
from qgfast.jobs.outputs import FileOutput, StreamOutput, check_output, is_file_output
from qgfast.jobs.scorer import Scorer
from qgfast.parallel import ordered_map, thread_count
from qgfast.storage import StrPath
from qgfast.tables.table import ReadOptions, Report
from qgfast.tables.writing import WriteOptions

_CHECKPOINT_SECONDS = 0.5


@dataclass(frozen=True, kw_only=True)
class Job:
    """Everything that `score` and `rank` are told."""

    path: StrPath
    reading: ReadOptions
    output: StrPath | None
    writing: WriteOptions
    model: str | None = None
    annotator: str | None = None
    extra: Sequence[str] = ()
    explain: bool = False
    fluency_weight: float = 0
    top_k: int | None = None
    id_column: str | None = None
    resume: bool = False
    strict: bool = False
    n_jobs: int = 1
    engine: str = "threads"
    address: str | None = None


@dataclass
class Run:
    job: Job
    scorer: Scorer
    inputs: Inputs
    output: FileOutput | StreamOutput

    def score(
        self, pieces: list[Piece], pack: Callable[..., Any], keep: Callable[[Any], None]
    ) -> None:
        """Score what is left of `pieces`, and hand each batch's payload to `keep` in order."""
        progress = self.output.progress
        results = self._results(remaining(pieces, progress.position), Work(self.scorer, pack))
        due = 0.0
        with closing(results), _counter(progress.rows) as count:
            for result in results:
                if result.first_error and self.job.strict:
                    raise InputError(result.first_error)
                progress.advance(result)
                keep(result.payload)
                count(result.rows)
                if time.monotonic() >= due:
                    self.output.checkpoint()
                    due = time.monotonic() + _CHECKPOINT_SECONDS

    def _results(
        self, parts: list[tuple[Piece, Position]], work: Work
    ) -> Generator[Result, None, None]:
        if self.job.engine == "ray":
            from qgfast.jobs.cluster import map_on_ray

            yield from map_on_ray(work, parts, self.job.address, self.job.n_jobs)
        else:
            batches = (batch for part in parts for batch in cut(*part))
            yield from ordered_map(work, batches, self.job.n_jobs)


@contextmanager
def started(job: Job, command: str, report: Report) -> Iterator[Run]:
    """Check the job, then open its model, inputs and output."""
    thread_count(job.n_jobs)
    protected = [path for path in (job.path, job.reading.source, job.model) if path]
    check_output(job.output, protected)
    scorer = Scorer(
        job.model and (os.path.abspath(job.model) if job.engine == "ray" else job.model),
        annotator=job.annotator,
        extra=job.extra,
        explain=job.explain,
        fluency_weight=job.fluency_weight,
    )
    signature = scorer.model.signature
    try:
        with ExitStack() as stack:
            exact = job.writing.format not in ("jsonl", "trec")
            inputs = Inputs(job.path, job.reading, job.extra, stack, report, exact=exact)
            check_output(job.output, inputs.files)
            _check_mode(job, inputs, command)
            output: FileOutput | StreamOutput
            if job.output is not None and is_file_output(job.output):
                identity = {
                    "input": inputs.digest() if inputs.rereadable else None,
                    "model": str(signature),
                    "options": _settings(job, command),
                }
                output = FileOutput(
                    job.output, job.writing, identity, stack, report, resume=job.resume
                )
            else:
                output = StreamOutput(job.output, job.writing, stack)
            if job.strict and output.progress.first_error:
                raise InputError(output.progress.first_error)
            yield Run(job, scorer, inputs, output)
    except sqlite3.DatabaseError as error:
        raise OSError(f"cannot use the job's work files ({error}); check the free space") from error


def _check_mode(job: Job, inputs: Inputs, command: str) -> None:
    to_file = is_file_output(job.output)
    if job.resume and not (to_file and inputs.rereadable):
        raise InputError("--resume needs files on both sides: FILE rather than a pipe, and -o OUT")
    if job.address and job.engine != "ray":
        raise InputError("--address names a Ray cluster; add --engine ray")
    if job.address and "://" in job.address:
        raise InputError("Ray Data must run on a node of the cluster; give --address HOST:PORT")
    if job.engine == "ray" and not inputs.rereadable:
        raise InputError("Ray's workers cannot read a pipe; give a file or a folder")
    if job.address and command == "rank" and not to_file:
        raise InputError("rank on a cluster needs -o OUT, on storage that the workers can read")


def _settings(job: Job, command: str) -> str:
    """Spell out the options that shape the output. Files count by their content instead."""
    reading = replace(job.reading, source=job.reading.source and "given")
    shaping = (list(job.extra), job.explain, float(job.fluency_weight), job.top_k, job.id_column)
    return repr((command, reading, job.writing, shaping))


@contextmanager
def _counter(done: int) -> Iterator[Callable[[int], Any]]:
    """Count rows on a terminal."""
    if not sys.stderr.isatty():
        yield lambda rows: None
        return
    from tqdm import tqdm

    with tqdm(initial=done, unit=" rows", unit_scale=True, leave=False, delay=1) as bar:
        yield bar.update
