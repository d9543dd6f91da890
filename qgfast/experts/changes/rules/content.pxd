# Numbers and names that were replaced, and content that one side lacks.
from qgfast.experts.changes.rules cimport _cues as c
from qgfast.experts.changes.rules.alignment cimport Comparison, agrees
from qgfast.experts.changes.rules.quantities cimport distance, same_quantity
from qgfast.experts.changes.rules.reading cimport Quantity, Reading, Word
from qgfast.experts.changes.rules.report cimport Extent, Report, gap_for, record, word_extent


cdef inline void find_numbers(Comparison* s, Report* report) noexcept nogil:
    cdef int n
    cdef const Quantity* p
    cdef const Quantity* q
    cdef double gap
    for n in range(s.a.quantity_count):
        p = &s.a.quantities[n]
        q = &s.b.quantities[max(p.partner - 1, 0)]
        if not p.partner or same_quantity(p, q):
            continue
        gap = distance(p.canonical, q.canonical) if p.dimension == q.dimension else 1
        s.a.words[p.head].explained = s.b.words[q.head].explained = True
        if gap < 0.05 and (s.a.words[p.first - 1].flags ^ s.b.words[q.first - 1].flags) & c.VAGUE:
            report.notes.rounded_numbers += 1
        else:
            report.notes.number_distance = max(report.notes.number_distance, <float> gap)
            record(report, c.NUMBER_CHANGE, Extent(p.first, p.last), Extent(q.first, q.last))


cdef inline bint names(const Word* word) noexcept nogil:
    """A noun that occurs under once in a million words picks out one thing, as a name does."""
    return word.content and (word.part == c.NAME or (word.part == c.NOUN and word.weight > 13.8))


cdef inline void find_replacements(Comparison* s, Report* report) noexcept nogil:
    cdef int i, k, kind
    cdef Word* x
    cdef Word* y
    cdef Extent first, second
    for i in range(1, s.a.size + 1):
        x = &s.a.words[i]
        y = &s.b.words[x.partner]
        if x.explained or y.explained:
            continue
        if x.match == c.QUANTITY:
            kind = c.NUMBER_CHANGE      # "all" and "some"
        elif x.match == c.ALTERNATIVE or (x.match == c.SUBSTITUTED and names(x) and names(y)):
            kind = c.ENTITY
        else:
            continue
        first, second = word_extent(s.a, i), word_extent(s.b, x.partner)
        for k in range(first.first, first.last + 1):
            s.a.words[k].explained = True
        for k in range(second.first, second.last + 1):
            s.b.words[k].explained = True
        record(report, kind, first, second)


cdef inline bint is_missing(const Word* word) noexcept nogil:
    return word.content and not (agrees(word) or word.explained)


cdef inline void find_missing(Comparison* s, Report* report, Reading* r) noexcept nogil:
    """Record each run of words without a counterpart that has some content in it."""
    cdef int i = 1, first, last
    cdef Extent own, other
    while i <= r.size:
        if not is_missing(&r.words[i]):
            i += 1
            continue
        first = last = i
        while first > 1 and not (
            r.words[first - 1].partner or r.words[first - 1].explained
            or r.words[first - 1].part == c.PUNCTUATION
        ):
            first -= 1
        while i <= r.size and not (agrees(&r.words[i]) or r.words[i].explained):
            last = i if r.words[i].content or r.words[i].absorbed else last
            i += 1
        own, other = Extent(first, last), gap_for(r, first - 1)
        if r == s.a:
            record(report, c.DROPPED_CONTENT, own, other)
        else:
            record(report, c.ADDED_CONTENT, other, own)
