"""Run a job's batches on Ray Data: tasks read the files, and a pool of actors scores them."""

import logging
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np

from qgfast.errors import Error, InputError, MissingPackageError
from qgfast.jobs.batches import Piece, Position, Result, Work, cut
from qgfast.parallel import thread_count

# A Ray row holds a whole pickled batch, and a block about one row, so actors share even one file.
_BLOCK_BYTES = 128 << 10
_ACTORS_PER_READER = 8

Block = dict[str, np.ndarray]


def map_on_ray(
    work: Work, parts: list[tuple[Piece, Position]], address: str | None, n_jobs: int
) -> Iterator[Result]:
    """Yield the result of every batch, in order. Ray redoes the batches of a worker that dies."""
    if not parts:
        return
    with _connected(address, n_jobs) as ray:
        cores = int(ray.cluster_resources().get("CPU", 1)) if n_jobs == -1 else n_jobs
        if address is None:
            actors = ray.data.ActorPoolStrategy(size=cores)
        else:  # a cluster may be busy, or may grow
            actors = ray.data.ActorPoolStrategy(
                min_size=1, max_size=None if n_jobs == -1 else cores
            )
        dataset = (
            ray.data.from_items(
                [pickle.dumps(part) for part in parts], override_num_blocks=len(parts)
            )
            # Readers reserve no core, or the actors would leave them none on a small machine.
            .map_batches(
                _read,
                compute=ray.data.TaskPoolStrategy(size=1 + cores // _ACTORS_PER_READER),
                num_cpus=0,
            )
            .map_batches(
                _Worker,
                fn_constructor_args=[work, work.scorer.model.signature],
                compute=actors,
                num_cpus=1,
            )
        )
        try:
            for block in dataset.iter_batches(batch_size=None):
                for result in _unpack(block):
                    if isinstance(result, Exception):
                        raise result
                    yield result
        except ray.exceptions.RayError as error:
            raise OSError(f"the Ray job failed: {error}") from error


@contextmanager
def _connected(address: str | None, n_jobs: int) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise MissingPackageError("--engine ray needs Ray; run: pip install 'ray[data]'") from error
    local = {} if address else {"num_cpus": thread_count(n_jobs)}
    with redirect_stdout(sys.stderr):  # standard output is for results
        try:
            ray.init(
                address or "local",
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.ERROR,
                runtime_env={"env_vars": {"RAY_USAGE_STATS_ENABLED": "0"}} if address else None,
                **local,  # type: ignore[arg-type]
            )
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise OSError(f"cannot start Ray at {address or 'this machine'}: {error}") from error
        try:
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            context = ray.data.DataContext.get_current()
            context.enable_progress_bars = False
            context.execution_options.preserve_order = True
            context.target_max_block_size = _BLOCK_BYTES
            yield ray
        finally:
            ray.shutdown()


def _pack(value: Any) -> Block:
    return {"item": np.array([pickle.dumps(value)], object)}


def _unpack(block: Block) -> Iterator[Any]:
    return map(pickle.loads, block.get("item", ()))


def _read(block: Block) -> Iterator[Block]:
    """Errors travel as values, to reach the user in their turn and without Ray's traceback."""
    try:
        for part in _unpack(block):
            yield from map(_pack, cut(*part))
    except (Error, OSError) as error:
        yield _pack(error)


class _Worker:
    def __init__(self, work: Work, signature: str) -> None:
        self._work, self._signature = work, signature

    def __call__(self, block: Block) -> Iterator[Block]:
        try:
            if self._work.scorer.model.signature != self._signature:
                raise InputError("a worker has another model or qgfast release; install the same")
            for batch in _unpack(block):
                yield _pack(batch if isinstance(batch, Exception) else self._work(batch))
        except (Error, OSError) as error:
            yield _pack(error)
