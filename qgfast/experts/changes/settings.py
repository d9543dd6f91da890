"""The flags and constants that shape the rules' results. A model stores its own."""

import math
from collections.abc import Mapping
from typing import Any

from qgfast.storage import require
from qgfast.storage.upgrades import too_new

Settings = Mapping[str, bool | float]

# Each switches on a family of rules. One that a record does not name is off.
FLAGS = (
    "literals",  # codes, addresses, paths, identifiers and operators
    "quantities",  # signs, bounds, ranges, dates, cased and compound units
    "connectives",  # and/or, only, except, until, particles
    "questions",  # what is asked, of whom, and whether
    "register_frames",  # greetings and requests are neither content nor modality
    "strict_spelling",  # no match by a shared start alone
    "strict_copula",  # only a subject and its attribute may trade places around "be"
    "implied_negation",  # "avoid" or "unread" may stand for a "not"
    "paired_negators",  # a negator is matched with the same word before any other
    "replaced_words",  # one word for another is one finding
    "vetoes",  # a certain difference fails the pair
)

# What the first revision had built in.
FIRST_CONSTANTS = {
    "log_corpus_size": 21.4,  # a word's weight is this, less the log of its count
    "name_weight": 13.8,  # a noun that weighs more, once in a million words, counts as a name
    "conversion_tolerance": 0.02,  # between equal amounts in different units
    "rounding_tolerance": 0.05,  # between an amount and one that is called approximate
    "veto_tolerance": 0.15,  # within which a conversion or approximation is never vetoed
    "synonym_credit": 0.8,  # the share of a word that is covered by a synonym,
    "related_credit": 0.6,  # by any other relative,
    "slot_credit": 0.2,  # and by a word that only fills its slot
}
CONSTANTS = dict(FIRST_CONSTANTS)


def checked(flags: Any, constants: Any) -> Settings:
    """Turn a record's flags and constants into what the kernel takes."""
    require(isinstance(flags, list) and isinstance(constants, dict), "its rules are malformed")
    if unknown := [*(set(flags) - set(FLAGS)), *(constants.keys() - CONSTANTS.keys())]:
        raise too_new(f"the unknown rule setting {min(map(str, unknown))!r}")
    for name in CONSTANTS:
        value = constants.get(name)
        require(type(value) in (int, float) and math.isfinite(value), f"its {name} is no number")
    return {flag: flag in flags for flag in FLAGS} | constants
