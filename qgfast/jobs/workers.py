"""Processes that score a large job's batches, where threads would queue for the interpreter.

They talk over plain pipes, because the standard pools run the caller's main module again in each
process, and leave their processes behind if the command is killed.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from operator import attrgetter
from queue import SimpleQueue
from typing import Any

from qgfast.jobs.outcome import Outcome
from qgfast.jobs.scorer import Scorer
from qgfast.parallel import ordered_map

MOST_WORKERS = 8  # beyond which the command itself cannot read and write fast enough


class _Worker:
    def __init__(self) -> None:
        # In a session of its own it gets no Ctrl-C. It ends when its input does.
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                f"from {__name__} import serve; serve{gc.get_threshold()}",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
        )
        self._work: Any = None
        self._unanswered = 0

    def send(self, work: Callable[[Any], Any], batch: Any) -> None:
        assert self._process.stdin
        message = pickle.dumps((None if work is self._work else work, batch))
        self._work, self._unanswered = work, self._unanswered + 1
        with suppress(BrokenPipeError):  # `answer` reports it
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def answer(self) -> Outcome:
        """Return the outcome of the last batch sent."""
        assert self._process.stdout
        try:
            *_, outcome = (pickle.load(self._process.stdout) for _ in range(self._unanswered))
        except (EOFError, pickle.UnpicklingError):
            raise OSError(
                f"a worker process ended with status {self._process.wait()}; if memory is short, "
                "lower -j or add --engine threads"
            ) from None
        self._unanswered = 0
        return outcome

    def close(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.__exit__(None, None, None)


class Workers:
    """The processes load the model at once, while the command does whatever comes first."""

    def __init__(self, scorer: Scorer, count: int) -> None:
        self._all = [_Worker() for _ in range(min(count, MOST_WORKERS))]
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._all:
            worker.send(attrgetter("model.threshold"), scorer)
            self._idle.put(worker)

    def map(self, work: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
        def do(batch: Any) -> Outcome:
            worker = self._idle.get()
            try:
                worker.send(work, batch)
                return worker.answer()
            finally:
                self._idle.put(worker)

        for outcome in ordered_map(do, batches, len(self._all)):
            yield outcome.result()

    def close(self) -> None:
        for worker in self._all:
            worker.close()


def serve(*thresholds: int) -> None:
    """Answer each message, which holds a batch and, unless that is the same as before, its work."""
    work: Any = None
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed can pass for an answer
    gc.set_threshold(*thresholds)
    try:
        while True:
            given, batch = pickle.load(sys.stdin.buffer)
            work = given or work
            answers.write(pickle.dumps(Outcome.of(partial(work, batch))))
            answers.flush()
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        os._exit(0)
