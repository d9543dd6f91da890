"""Stored files: records, the container that holds them, and upgrades of old records."""

from qgfast.storage.container import (
    LIBRARY_VERSION,
    SHIPPED,
    Stored,
    StrPath,
    load,
    replacing,
    save,
)
from qgfast.storage.records import Record, require, require_below, require_offsets

__all__ = [
    "LIBRARY_VERSION", "SHIPPED", "Record", "Stored", "StrPath", "load", "replacing", "require",
    "require_below", "require_offsets", "save",
]  # fmt: skip
