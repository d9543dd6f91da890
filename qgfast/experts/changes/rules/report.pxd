# What the rules write down about a pair: findings with their words, and counts for the scorer.
from libc.stdint cimport int16_t

from qgfast.experts.changes.rules cimport _cues as c
from qgfast.experts.changes.rules.layout cimport Notes, Wording
from qgfast.experts.changes.rules.reading cimport Reading
from qgfast.lexicon._pairs cimport NODES

cdef enum:
    KINDS = 13
    MOST_FINDINGS = 8 * NODES

cdef enum Veto:
    NO_VETO, A_FALLS_SHORT, B_FALLS_SHORT, CONFLICT     # bits: that text cannot entail the other


cdef struct Extent:
    int16_t first, last     # last is first - 1 for the gap before first


cdef struct Finding:
    int kind, veto
    Extent a, b


cdef struct Report:
    int count, veto
    int kinds[KINDS]
    Notes notes
    Wording wording
    Finding findings[MOST_FINDINGS]


cdef inline void record_veto(
    Report* report, int kind, Extent a, Extent b, int veto
) noexcept nogil:
    if report.count < MOST_FINDINGS:
        report.findings[report.count] = Finding(kind, veto, a, b)
        report.count += 1
    report.kinds[kind] += 1
    report.veto |= veto


cdef inline void record(Report* report, int kind, Extent a, Extent b) noexcept nogil:
    record_veto(report, kind, a, b, NO_VETO)


cdef inline void settle(Reading* r, Extent extent) noexcept nogil:
    """Keep later rules away from words that have been judged."""
    cdef int i
    for i in range(extent.first, extent.last + 1):
        r.words[i].explained = r.words[i].reported = True


cdef inline bint continues_name(const Reading* r, int i) noexcept nogil:
    return r.words[i].part == c.NAME == r.words[i + 1].part and r.words[i].arc == c.COMPOUND


cdef inline Extent word_extent(const Reading* r, int i) noexcept nogil:
    """Cover a word with the rest of its name, number or fixed phrase."""
    cdef int first = i, last = i
    while first > 1 and (r.words[first - 1].absorbed or continues_name(r, first - 1)):
        first -= 1
    while last < r.size and (r.words[last + 1].absorbed or continues_name(r, last)):
        last += 1
    return Extent(first, last)


cdef inline Extent phrase_extent(const Reading* r, int i) noexcept nogil:
    """Cover a word with those that were folded into it, as a literal's or a phrase's are."""
    cdef int first = i, last = i
    while r.words[first - 1].absorbed and r.words[first - 1].key == r.words[i].key:
        first -= 1
    while r.words[last + 1].absorbed and r.words[last + 1].key == r.words[i].key:
        last += 1
    return Extent(first, last)


cdef inline Extent spanning(Extent first, Extent second) noexcept nogil:
    return Extent(min(first.first, second.first), max(first.last, second.last))


cdef inline Extent gap_for(const Reading* own, int i) noexcept nogil:
    """Return the place in the other text where an unaligned word would have stood."""
    while i and not own.words[i].partner:
        i -= 1
    return Extent(own.words[i].partner + 1, own.words[i].partner)
