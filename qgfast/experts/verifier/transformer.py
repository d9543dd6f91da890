"""`Transformer`: an ONNX graph and its tokenizer, started when first used."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from qgfast.errors import FormatError, MissingPackageError
from qgfast.storage import Record, Stored, require


class Transformer(Stored):
    kind = "transformer"

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self._graph, self._pieces = (record.array(n, np.uint8) for n in ("graph", "tokenizer"))
        self.longest = int(record.meta["longest"])
        require(self.longest > 0, "its length limit is out of range")
        self._started: tuple[Any, Any] | None = None

    def start(self) -> tuple[Any, Any]:
        """Return the session and the encoder. Neither owns a thread, so both survive a fork."""
        if self._started is None:  # a race only builds them twice
            self._started = self._open()
        return self._started

    def read(self, first: str, second: str) -> np.ndarray:
        """Return the log-odds that each text entails the other, or NaN if they are too long.

        One pair a call: activations are quantised by their range, which a batch would share.
        """
        session, encode = self.start()
        ids = encode(_encodable(first), _encodable(second)).ids
        if len(ids) > self.longest:
            return np.full(2, np.nan)
        return session.run(None, {"ids": np.array(ids, np.int64)})[0].astype(np.float64)

    def _open(self) -> tuple[Any, Any]:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        except ImportError as error:
            raise MissingPackageError(
                f"careful mode needs {error.name}; run: pip install onnxruntime tokenizers"
            ) from error
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length
        options.log_severity_level = 3
        try:
            session = onnxruntime.InferenceSession(
                self._graph.tobytes(), options, ["CPUExecutionProvider"]
            )
            return session, _encoder(Tokenizer.from_str(self._pieces.tobytes().decode()))
        except Exception as error:  # both libraries raise bare Exceptions
            raise FormatError(
                f"the verifier cannot start ({error}); upgrade onnxruntime"
            ) from error


def _encoder(tokenizer: Any) -> Callable[[str, str], Any]:
    """From version 1.0 of `tokenizers`, only a compiled tokenizer can encode."""
    if not hasattr(tokenizer, "compile"):
        return tokenizer.encode
    compiled = tokenizer.compile()
    return lambda *pair: compiled.encode(pair)


def _encodable(text: str) -> str:
    """Spell out lone surrogates, which the tokenizer refuses."""
    return text.encode("utf-8", "backslashreplace").decode()
