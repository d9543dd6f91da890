"""`Outcome`: what a call in another process came to, carried back to be told in its turn."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from qgfast.errors import Error


class Outcome(NamedTuple):
    value: Any  # the result, or an error that is meant for the user
    cautions: list[Any]

    @classmethod
    def of(cls, call: Callable[[], Any]) -> "Outcome":
        with warnings.catch_warnings(record=True) as caught:
            try:
                value = call()
            except (Error, OSError, MemoryError) as error:
                value = error
        return cls(value, [caution.message for caution in caught])

    def result(self) -> Any:
        """Warn, raise or return as the call would have done here."""
        for caution in self.cautions:
            warnings.warn(caution, stacklevel=1)
        if isinstance(self.value, Exception):
            raise self.value
        return self.value
