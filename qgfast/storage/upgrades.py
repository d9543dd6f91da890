"""Bring a record from an earlier release up to date, by filling in the values that it had then."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from qgfast.storage.records import Record, Refusal, require

# For each revision from 2 on, the entries that it added to `meta`, with their earlier values.
History = Mapping[int, Mapping[str, Any]]


def upgraded(record: Record, kind: str, revision: int, history: History | None = None) -> Record:
    """Return the record as `revision` would have stored it. No revision means the first."""
    stored = record.meta.get("revision", 1)
    require(type(stored) is int and stored >= 1, f"its {kind} has no valid revision")
    if stored > revision:
        raise too_new(f"revision {stored} of {kind}, and this release reads up to {revision}")
    meta = dict(record.meta)
    for later in range(stored + 1, revision + 1):
        meta = {**(history or {}).get(later, {}), **meta}
    return replace(record, meta=meta | {"revision": revision})


def too_new(what: str) -> Refusal:
    """Make the error for something that only a later release knows, such as a flag or a kind."""
    return Refusal(f"has {what}; upgrade qgfast")
