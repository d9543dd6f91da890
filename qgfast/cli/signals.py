"""End on a polite signal as on Ctrl-C, so that temporary files are removed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


class Terminated(KeyboardInterrupt):
    """`status` is what a shell reports for a process that this signal killed."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.status = 128 + number


def _terminate(number: int, frame: Any) -> None:
    raise Terminated(number)


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Leave alone a signal that is ignored, as under nohup, or that has a handler."""
    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            in_main = threading.current_thread() is threading.main_thread()
            if number and in_main and signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, _terminate))
        yield
