"""`Effort`: the options that every search takes."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from qgfast.errors import InputError, RowHandler, row_handler
from qgfast.parallel import thread_count
from qgfast.search.hits import Hits


@dataclass(frozen=True)
class Effort:
    """`job`, if given, takes over the scoring: it gets a `Judge` and the search for candidates."""

    candidates: int | None = None
    n_jobs: int = 1
    on_error: str | RowHandler = "raise"
    progress: bool = False
    job: Callable[[Any, Callable[[], Hits]], Hits] | None = None

    def __post_init__(self) -> None:
        thread_count(self.n_jobs)
        row_handler(self.on_error)
        count = self.candidates
        if count is not None and (not isinstance(count, Integral) or count < 1):
            raise InputError(f"candidates is {count!r}; give a whole number from 1 up")
