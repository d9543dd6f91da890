"""The 14 lexical relations of Das & Smith's footnote 7."""

from enum import IntFlag, auto


class Relation(IntFlag):
    """How a target word relates to a source word. The order matches _pairs.pxd and stored files."""

    SYNONYM = auto()
    ANTONYM = auto()
    HYPERNYM = auto()  # the target is the more general word
    HYPONYM = auto()
    ENTAILMENT = auto()  # the source entails the target
    ENTAILED_BY = auto()
    DERIVED = auto()
    MORPHOLOGICAL = auto()
    VERB_GROUP = auto()
    SEE_ALSO = auto()
    CAUSE = auto()
    IDENTICAL = auto()
    NUMBER = auto()
    NONE = auto()  # kernels write it as the empty mask


LISTED_BITS = 11  # the relations that tables list; the rest follow from the two strings
RELATION_NAMES = tuple(str(relation.name).lower().replace("_", "-") for relation in Relation)


def relation_names(mask: int) -> tuple[str, ...]:
    mask = mask or Relation.NONE
    return tuple(name for bit, name in enumerate(RELATION_NAMES) if mask >> bit & 1)
