"""Compile the word lists, and what WordNet and a corpus add to them, into hashed tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, product
from typing import Any

import numpy as np

from qgfast.experts.changes.rules._cues import (
    Dimension,
    Flag,
    Match,
    Mood,
    Role,
    affix_key,
    key_of,
    pair_key,
)
from qgfast.experts.changes.word_lists import contrasts
from qgfast.experts.changes.word_lists import function_words as words
from qgfast.lexicon.numerals import CARDINALS, MULTIPLIERS, ORDINALS
from qgfast.storage import Record

# The `Cue` struct of _cues.pxd.
CUE = np.dtype(
    [("alias", "<u8"), ("value", "<f8"), ("flags", "<u4")]
    + [(name, "u1") for name in ("mood", "role", "dimension", "spare")]
)

Listed = tuple[str, str, int]  # two lemmas or phrases, and how they match


def compile_cues(further: Iterable[Listed] = (), things: Iterable[str] = ()) -> Record:
    """Build the tables. Later entries win, so the lists here override `further` ones."""
    matches = {(min(a, b), max(a, b)): match for a, b, match in [*further, *_listed_pairs()]}
    cues = _function_words()
    for entry in things:
        cues[entry]["flags"] |= Flag["THING"]
    for entry in {entry for pair in matches for entry in pair if "_" in entry}:
        cues[entry]  # a phrase is looked for only if it has a cue
    for entry in [entry for entry in cues if entry.count("_") == 2]:
        cues[entry.rpartition("_")[0]]  # and a long one only if its first two words have
    pairs = {pair_key(_key(a), _key(b)): match for (a, b), match in matches.items() if a != b}
    for listed, match in (
        (words.OPPOSITE_PREFIXES, "OPPOSITE"),
        (words.OPPOSITE_ENDINGS, "CONVERSE"),
    ):
        for entry in listed.replace("0", "").split():
            pairs[pair_key(*map(affix_key, entry.split(":")))] = Match[match]
    table = np.zeros(len(cues), CUE)
    for row, entry in enumerate(sorted(cues)):
        for name, value in cues[entry].items():
            table[name][row] = value
    arrays: dict[str, np.ndarray] = {
        "cue_keys": np.array([_key(entry) for entry in sorted(cues)], np.uint64),
        "cues": table.view(np.uint8).reshape(-1, CUE.itemsize),
        "pair_keys": np.array(sorted(pairs), np.uint64),
        "pair_matches": np.array([pairs[key] for key in sorted(pairs)], np.uint8),
    }
    return Record(arrays=arrays)


def sets_of(listing: str) -> list[list[list[str]]]:
    """Split a listing into lines, each line into groups, and each group into entries."""
    return [[group.split() for group in line.split("|")] for line in listing.strip().splitlines()]


def _key(entry: str) -> int:
    return key_of(entry.replace("_", " "))


def _listed_pairs() -> Iterator[Listed]:
    listings = {
        "EQUIVALENT": contrasts.SYNONYMS,
        "ALTERNATIVE": contrasts.ALTERNATIVES,
        "QUANTITY": contrasts.QUANTITIES,
        "OPPOSITE": contrasts.OPPOSITES,
        "CONVERSE": contrasts.CONVERSES,
    }
    for listing in listings.values():
        for group in (group for groups in sets_of(listing) for group in groups):
            yield from ((a, b, Match["EQUIVALENT"]) for a, b in combinations(group, 2))
    for match, listing in listings.items():
        for groups in sets_of(listing):
            for first, second in combinations(groups, 2):
                yield from ((a, b, Match[match]) for a, b in product(first, second))


def _function_words() -> dict[str, Any]:
    cues: dict[str, Any] = defaultdict(lambda: {"flags": 0})

    def add(entries: Iterable[str], flag: str | None = None, **fields: Any) -> None:
        for entry in entries:
            cues[entry] |= fields
            cues[entry]["flags"] |= Flag[flag] if flag else 0

    for flag, entries in words.FLAGS.items():
        add(entries.split(), flag)
    for role, entries in words.ROLES.items():
        add(entries.split(), role=Role[role])
    for mood, entries in words.MOODS.items():
        add(entries.split(), mood=Mood[mood])
    for phrase in words.PHRASES.split():
        cues[phrase] = {"flags": Flag["FIXED"] | Flag["MEANINGFUL"], "alias": _key(phrase)}
    add(words.CURRENCY_SIGNS.split(), "CURRENCY")
    for number, line in enumerate(words.UNITS.strip().splitlines()):
        dimension = number + (1 if number < 2 else Dimension["FIRST_LISTED"])
        group: list[str] = []
        for entry in line.split():
            if entry[0].isdigit():
                add(group, "UNIT", value=float(entry), dimension=dimension, alias=_key(group[0]))
            group = [] if entry[0].isdigit() else [*group, entry]
    numerals: dict[str, Any] = {
        "CARDINAL": CARDINALS,
        "ORDINAL": ORDINALS,
        "MULTIPLIER": MULTIPLIERS,
    }
    for flag, values in [*numerals.items(), *words.OTHER_NUMBERS.items()]:
        for entry, value in values.items():
            add([entry], flag, value=value)
    for entry, hour in words.HOURS.items():
        add([entry], "CARDINAL", value=hour, dimension=Dimension["CLOCK"])
    for month, entries in enumerate(words.MONTHS.split("|"), 1):
        add(entries.split(), "MONTH", value=month)
    for ((first, *others),) in sets_of(words.ALIASES):
        for entry in others:
            cues[entry] = cues[first] | {"alias": _key(first)}
            add([entry], "FIXED" if "_" in entry else None)
    return cues
