"""Read a WordNet `dict` folder: single-word lemmas, their relations and their inflections."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from qgfast.errors import InputError, MissingFileError
from qgfast.lexicon.relations import Relation
from qgfast.storage import StrPath

Lemma = tuple[str, str]  # a word and its part of speech: n, v, a or r

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# What a pointer says of its target, and what it says of its source when read backwards.
_POINTERS = {
    "@": (Relation.HYPERNYM, Relation.HYPONYM),
    "@i": (Relation.HYPERNYM, Relation.HYPONYM),
    "*": (Relation.ENTAILMENT, Relation.ENTAILED_BY),
    "!": (Relation.ANTONYM,) * 2,
    "$": (Relation.VERB_GROUP,) * 2,
    ">": (Relation.CAUSE,) * 2,
    **dict.fromkeys("^&", (Relation.SEE_ALSO,) * 2),
    **dict.fromkeys("+\\<", (Relation.DERIVED,) * 2),
}
_ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
}
_RULES = {pos: [rule.split(":") for rule in rules.split()] for pos, rules in _ENDINGS.items()}


@dataclass(frozen=True)
class Synset:
    lemmas: list[Lemma]
    satellite: bool
    topic: int  # the number of its lexicographer file
    pointers: list[tuple[str, tuple[str, str], int, int]]  # symbol, synset, source and target word


class WordNet:
    def __init__(self, folder: StrPath) -> None:
        self.synsets: dict[tuple[str, str], Synset] = {}
        self.irregular: dict[Lemma, list[str]] = {}
        for pos, name in _FILES.items():
            path = Path(folder, f"data.{name}")
            if not path.is_file():
                raise MissingFileError(f"there is no {path}; give WordNet's `dict` folder")
            for number, line in enumerate(path.read_text("utf-8", "replace").splitlines(), 1):
                try:
                    if line[:1].isdigit():
                        self.synsets[line.split()[0], pos] = _synset(line, pos)
                except (ValueError, IndexError) as error:
                    raise InputError(f"{path}, line {number} is not a WordNet synset") from error
            exceptions = Path(folder, f"{name}.exc")
            if exceptions.is_file():
                rows = map(str.split, exceptions.read_text("utf-8", "replace").splitlines())
                self.irregular |= {(row[0], pos): row[1:] for row in rows if row}
        self.lemmas = {x for s in self.synsets.values() for x in s.lemmas if "_" not in x[0]}

    def bases(self, word: str) -> frozenset[Lemma]:
        """Return every lemma of which the word can be a form."""
        found = set()
        for pos, rules in _RULES.items():
            stems = self.irregular.get((word, pos))
            if stems is None and not word.endswith("ss"):
                stems = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
                stems = [stem for stem in stems if len(stem) > 2 or stem in ("be", "do", "go")]
            found |= {(stem, pos) for stem in [word, *(stems or [])]}
        return frozenset(found & self.lemmas)

    def links(self) -> dict[Relation, set[tuple[Lemma, Lemma]]]:
        """Return the pairs of different lemmas that bear each relation, in any sense."""
        links = defaultdict(set)
        for (forward, backward), sources, targets in self._linked_groups():
            for source, target in product(sources, targets):
                if source[0] != target[0] and source in self.lemmas and target in self.lemmas:
                    links[forward].add((source, target))
                    links[backward].add((target, source))
        return links

    def _linked_groups(self) -> Iterator[tuple[tuple[Relation, ...], list[Lemma], list[Lemma]]]:
        for synset in self.synsets.values():
            yield (Relation.SYNONYM,) * 2, synset.lemmas, synset.lemmas
            for symbol, key, source, target in synset.pointers:
                other = self.synsets.get(key)
                if other is None or symbol not in _POINTERS:
                    continue
                if source and symbol != "!":  # antonymy extends to both whole synsets
                    ends = synset.lemmas[source - 1 : source], other.lemmas[target - 1 : target]
                    yield _POINTERS[symbol], *ends
                else:
                    yield _POINTERS[symbol], synset.lemmas, other.lemmas
                if symbol == "&" and synset.satellite:  # indirect antonyms, through the head
                    for mark, opposite, _, _ in other.pointers:
                        if mark == "!" and opposite in self.synsets:
                            yield _POINTERS["!"], synset.lemmas, self.synsets[opposite].lemmas


def _synset(line: str, pos: str) -> Synset:
    fields = line.partition("|")[0].split()
    end = 4 + 2 * int(fields[3], 16)
    pointers = []
    for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
        symbol, offset, kind, words = fields[at : at + 4]
        key = (offset, kind.replace("s", "a"))
        pointers.append((symbol, key, int(words[:2], 16), int(words[2:], 16)))
    lemmas = [(word.lower().partition("(")[0], pos) for word in fields[4:end:2]]
    return Synset(lemmas, fields[2] == "s", int(fields[1]), pointers)
