"""Vectors from the systems that search is compared with."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import xxhash

_TEXTS_PER_FILE = 2000


@cache
def _transformer():
    from yardstick import Transformer

    return Transformer()


def encode(texts: Sequence[str]) -> np.ndarray:
    """Return the int8 MiniLM-L6 bi-encoder's unit vectors."""
    vectors = np.zeros((len(texts), 384), np.float32)
    for rows, mask, states in _transformer()._batches(list(texts)):
        vectors[rows] = (states * mask[:, :, None]).sum(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def bi_encoder(texts: Sequence[str]) -> np.ndarray:
    """Like `encode`, keeping the vectors in the folder QGFAST_BENCH_CACHE, if that is set."""
    folder, blocks = os.environ.get("QGFAST_BENCH_CACHE"), []
    if not folder:
        return encode(texts)
    for start in range(0, len(texts), _TEXTS_PER_FILE):
        block = texts[start : start + _TEXTS_PER_FILE]
        path = Path(folder, f"minilm-{xxhash.xxh3_64_hexdigest(ascii(block).encode())}.npy")
        if not path.exists():
            np.save(path, encode(block).astype(np.float16))
        blocks.append(np.load(path))
    return np.concatenate(blocks).astype(np.float32)
