"""Compare two texts: read each, align their words, list what changed, and measure the rest."""

import numpy as np

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from qgfast.experts.changes.rules cimport _cues as c
from qgfast.experts.changes.rules._cues cimport Cue, Knowledge
from qgfast.experts.changes.rules.alignment cimport Comparison, align
from qgfast.experts.changes.rules.content cimport find_missing, find_numbers, find_replacements
from qgfast.experts.changes.rules.features cimport Features, measure
from qgfast.experts.changes.rules.polarity cimport find_polarity
from qgfast.experts.changes.rules.quantities cimport read_quantities
from qgfast.experts.changes.rules.reading cimport Reading, read_text
from qgfast.experts.changes.rules.report cimport Extent, Finding, Notes, Report
from qgfast.experts.changes.rules.swaps cimport find_exchanges, find_role_swaps
from qgfast.lexicon._pairs cimport Pair, Pairs
from qgfast.trees._table cimport HashTable


cdef struct Workspace:
    Reading a, b
    Report report
    Comparison comparison


cdef void compare(Workspace* w, const Pair* pair) noexcept nogil:
    """Each rule marks the words that it explains, so their order matters."""
    cdef Comparison* s = &w.comparison
    s.pair, w.report.count = pair, 0
    memset(w.report.kinds, 0, sizeof(w.report.kinds))
    memset(&w.report.notes, 0, sizeof(Notes))
    read_text(s.known, pair.a, s.a)
    read_text(s.known, pair.b, s.b)
    read_quantities(s.known, s.a, s.b)
    read_quantities(s.known, s.b, s.a)
    align(s)
    find_numbers(s, &w.report)
    find_polarity(s, &w.report)
    find_role_swaps(s, &w.report)
    find_exchanges(s, &w.report)
    find_replacements(s, &w.report)
    find_missing(s, &w.report, s.a)
    find_missing(s, &w.report, s.b)


def feature_layout():
    """Return the features as nested dictionaries and lists, in the order of their columns."""
    cdef Features features
    memset(&features, 0, sizeof(Features))
    return features


cdef class Rules:
    """The rules with their word lists, and the class of each of a scheme's tags and labels."""

    cdef Knowledge known
    cdef object memory

    def __init__(
        self, HashTable cue_keys, const uint8_t[:, ::1] cues, HashTable pair_keys,
        const uint8_t[::1] pair_matches, const uint8_t[::1] parts, const uint8_t[::1] names,
        const uint8_t[::1] arcs,
    ):
        if cues.shape[1] != sizeof(Cue):
            raise ValueError("the cues have the wrong width")
        self.memory = (cue_keys, cues, pair_keys, pair_matches, parts, names, arcs)
        self.known = Knowledge(
            cue_keys.view, <const Cue*> &cues[0, 0], pair_keys.view, &pair_matches[0], &parts[0],
            &names[0], &arcs[0],
        )

    cdef Workspace* workspace(self, Pairs pairs, list keep) except NULL:
        cdef uint8_t[::1] memory = np.empty(sizeof(Workspace), np.uint8)
        cdef uint64_t[::1] candidates = np.empty(pairs.longest * pairs.longest + 1, np.uint64)
        cdef Workspace* w = <Workspace*> &memory[0]
        keep.extend((memory, candidates))
        w.comparison = Comparison(&self.known, NULL, &w.a, &w.b, &candidates[0], 0)
        return w

    def features(self, Pairs pairs):
        cdef list keep = []
        cdef Workspace* w = self.workspace(pairs, keep)
        result = np.empty((pairs.size, sizeof(Features) // sizeof(float)), np.float32)
        cdef float[:, ::1] out = result
        cdef Py_ssize_t p
        with nogil:
            for p in range(pairs.size):
                compare(w, &pairs.pairs[p])
                measure(&w.comparison, &w.report, <Features*> &out[p, 0])
        return result

    def findings(self, Pairs pairs):
        """Yield each pair's (kind, left first, left last, right first, right last) tuples."""
        cdef list keep = []
        cdef Workspace* w = self.workspace(pairs, keep)
        cdef Finding* found
        cdef Extent left, right
        cdef Py_ssize_t p
        cdef int n, kind
        for p in range(pairs.size):
            with nogil:
                compare(w, &pairs.pairs[p])
            rows = []
            for n in range(w.report.count):
                found = &w.report.findings[n]
                kind, left, right = found.kind, found.a, found.b
                if pairs.pairs[p].swapped:
                    left, right = right, left
                    if kind >= c.DROPPED_CONTENT:
                        kind = c.DROPPED_CONTENT + c.ADDED_CONTENT - kind
                rows.append((kind, left.first, left.last, right.first, right.last))
            yield rows
