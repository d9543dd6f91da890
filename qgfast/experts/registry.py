"""Every kind of expert. A new one is a folder and a line here."""

from qgfast.experts.changes.expert import Changes
from qgfast.experts.grammar.grammar import Grammar
from qgfast.experts.overlap.expert import Overlap
from qgfast.experts.protocol import Expert
from qgfast.experts.semantic.expert import Semantic
from qgfast.experts.verifier.expert import Verifier
from qgfast.storage import Record
from qgfast.storage.shelf import Shelf
from qgfast.storage.upgrades import too_new

EXPERTS: tuple[type[Expert], ...] = (
    Grammar,
    Overlap,
    Changes,
    Semantic,
    Verifier,
)


def read_expert(kind: str, record: Record, shelf: Shelf) -> Expert:
    for reader in EXPERTS:
        if reader.kind == kind:
            shelf.experts[kind] = expert = reader.from_record(record.parts[kind], shelf)
            return expert
    raise too_new(f"an expert of kind {kind!r}, which this release does not know")
