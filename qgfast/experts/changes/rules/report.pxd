# What the rules write down about a pair: findings with their words, and counts for the scorer.
from libc.stdint cimport int16_t

from qgfast.experts.changes.rules cimport _cues as c
from qgfast.experts.changes.rules.reading cimport Reading
from qgfast.lexicon._pairs cimport NODES

cdef enum:
    KINDS = 9
    MOST_FINDINGS = 8 * NODES


cdef struct Extent:
    int16_t first, last     # last is first - 1 for the gap before first


cdef struct Finding:
    int kind
    Extent a, b


cdef struct Notes:
    # Differences that the rules judged harmless or doubtful. The scorer still sees them.
    float symmetric_swaps, compound_flips, loose_swaps, converses, cancelled_negations
    float rounded_numbers, number_distance, one_sided_moods, future_changes
    float exchanges, coordinated_exchanges, nominal_exchanges, clean_exchanges, adjacent_exchanges


cdef struct Report:
    int count
    int kinds[KINDS]
    Notes notes
    Finding findings[MOST_FINDINGS]


cdef inline void record(Report* report, int kind, Extent a, Extent b) noexcept nogil:
    if report.count < MOST_FINDINGS:
        report.findings[report.count] = Finding(kind, a, b)
        report.count += 1
    report.kinds[kind] += 1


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


cdef inline Extent spanning(Extent first, Extent second) noexcept nogil:
    return Extent(min(first.first, second.first), max(first.last, second.last))


cdef inline Extent gap_for(const Reading* own, int i) noexcept nogil:
    """Return the place in the other text where an unaligned word would have stood."""
    while i and not own.words[i].partner:
        i -= 1
    return Extent(own.words[i].partner + 1, own.words[i].partner)
