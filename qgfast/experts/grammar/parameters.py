"""The grammars' trainable parameters: from one flat vector to tables, and gradients back."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np

from qgfast.errors import InputError
from qgfast.experts.grammar.base import BaseGrammar
from qgfast.lexicon.relations import RELATION_NAMES, Relation

# In the order of configurations.pxd.
PLAIN = ("child-null", "root", "parent-null", "same-node", "siblings", "c-command", "other")
LABELLED = ("parent-child", "child-parent", "grandparent-grandchild")
LEXICAL_SEMANTICS = "lexical-semantics"
ABLATIONS = (*PLAIN, *LABELLED, *RELATION_NAMES, LEXICAL_SEMANTICS)


class Tables(NamedTuple):
    """Arrays whose last axis is the class. Distributions run along the first."""

    configurations: np.ndarray
    labels: np.ndarray  # [target's label, configuration]
    tags: np.ndarray  # [target's tag, source's tag or the wall]
    entities: np.ndarray
    relations: np.ndarray  # one row a relation among parameters, and one a mask in kernels


def check_ablations(names: Collection[str]) -> tuple[str, ...]:
    names = [names] if isinstance(names, str) else names
    names = {name.replace("_", "-") for name in names}
    if unknown := sorted(names - set(ABLATIONS)):
        raise InputError(f"cannot ablate {unknown[0]!r}; choose from {', '.join(ABLATIONS)}")
    if "child-null" in names and names & {"root", "same-node"}:
        raise InputError("without child-null, some pairs need root and same-node; keep both")
    return tuple(sorted(names))


def ablated_relations(names: Collection[str]) -> Relation:
    bits = enumerate(RELATION_NAMES)
    return Relation(sum(1 << bit for bit, name in bits if {name, LEXICAL_SEMANTICS} & set(names)))


@cache
def _mask_features() -> np.ndarray:
    """Return which relations each mask has. The empty mask has "no relation"."""
    masks = np.arange(int(Relation.NONE))
    masks[0] = Relation.NONE
    return (masks[:, None] >> np.arange(len(Relation)) & 1).astype(float)


@dataclass(frozen=True)
class Layout:
    """Where each parameter sits in the vector. The last one is the prior log-odds."""

    base: BaseGrammar
    ablated: tuple[str, ...] = ()

    @property
    def configurations(self) -> list[str]:
        return [*PLAIN, *(f"{kind}:{label}" for label in self.base.labels for kind in LABELLED)]

    @property
    def size(self) -> int:
        return sum(map(prod, self._shapes())) + 1

    def tables(self, theta: np.ndarray) -> Tables:
        """Apply the softmaxes. Eq. 12 and Eq. 14 are normalised node by node, in the kernel."""
        shapes = self._shapes()
        pieces = np.split(np.clip(theta[:-1], -20, 20), np.cumsum([prod(s) for s in shapes[:-1]]))
        raw = Tables(*(piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)))
        allowed = [[name.partition(":")[0] not in self.ablated] for name in self.configurations]
        return Tables(
            np.exp(raw.configurations) * allowed,
            _softmax(raw.labels),
            _softmax(raw.tags),
            _softmax(raw.entities),
            np.exp(np.einsum("mr,rc->mc", _mask_features(), raw.relations * self._kept())),
        )

    def gradient(self, tables: Tables, counts: Tables, prior: float) -> np.ndarray:
        """Assemble the gradient from the kernel's counts: observed minus expected."""
        pieces = [
            counts.configurations + counts.labels.sum(axis=0),
            *(c - t * c.sum(axis=0) for t, c in zip(tables[1:4], counts[1:4], strict=True)),
            np.einsum("mr,mc->rc", _mask_features(), counts.relations) * self._kept(),
            np.array([prior]),
        ]
        return np.concatenate([piece.ravel() for piece in pieces])

    def _kept(self) -> np.ndarray:
        ablated = ablated_relations(self.ablated)
        return np.array([[relation not in ablated] for relation in Relation])

    def _shapes(self) -> list[tuple[int, ...]]:
        tags, entities, labels = map(len, self.base.names)
        kinds = len(PLAIN) + len(LABELLED) * labels
        return [
            (kinds, 2),
            (labels, kinds, 2),
            (tags, tags + 1, 2),
            (entities, entities + 1, 2),
            (len(Relation), 2),
        ]


def _softmax(weights: np.ndarray) -> np.ndarray:
    values = np.exp(weights)
    return values / values.sum(axis=0)
