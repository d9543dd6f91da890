# Numbers, units and dates by value: 15 and fifteen, 5% and 5 percent, an hour and 60 minutes.
from libc.math cimport fabs, floor
from libc.stdint cimport uint8_t

from qgfast.experts.changes.rules cimport _cues as c
from qgfast.experts.changes.rules._cues cimport Cue, Knowledge, cue_of
from qgfast.experts.changes.rules.reading cimport Quantity, Reading, Word, spelt
from qgfast.lexicon._pairs cimport Token
from qgfast.trees.hashing cimport hash_bytes


cdef struct Figures:
    # A token that starts with digits: up to three numbers with one separator, then a suffix.
    double fields[3]
    int count, end
    uint8_t separator


cdef inline bint digit_at(const Token* token, int at) noexcept nogil:
    return at < token.size and c'0' <= token.letters[at] <= c'9'


cdef inline bint read_figures(const Token* token, Figures* out) noexcept nogil:
    cdef int at = token.size > 1 and token.letters[0] in b"-+"
    cdef double scale = 0, sign = -1 if at and token.letters[0] == c'-' else 1
    cdef uint8_t letter
    if not (digit_at(token, at) or (digit_at(token, at + 1) and token.letters[at] == c'.')):
        return False
    out.fields[0], out.count, out.separator = 0, 1, 0
    while at < min(token.size, 40):
        letter = token.letters[at]
        if digit_at(token, at) and scale:
            out.fields[out.count - 1] += (letter - c'0') * scale
            scale /= 10
        elif digit_at(token, at):
            out.fields[out.count - 1] = out.fields[out.count - 1] * 10 + letter - c'0'
        elif not digit_at(token, at + 1):
            break
        elif letter == c',' and digit_at(token, at + 2) and digit_at(token, at + 3):
            pass
        elif letter in b".," and not scale:
            scale = 0.1
        elif letter in b"/:" and out.count < 3:
            out.fields[out.count], out.separator, scale = 0, letter, 0
            out.count += 1
        else:
            break
        at += 1
    out.fields[0] *= sign
    out.end = at
    return True


cdef inline Quantity* add_quantity(
    Reading* r, double value, int dimension, int first, int last
) noexcept nogil:
    cdef int i, head = last
    for i in range(last, first - 1, -1):
        head = i if not first <= r.tokens[i].head <= last else head
    for i in range(first, last + 1):
        r.words[i].absorbed, r.words[i].content = i != head, i == head
        r.words[i].part = c.NUMERAL
    r.quantities[r.quantity_count] = Quantity(
        value, value, first, head, last, 0, dimension, False, False
    )
    r.quantity_count += 1
    return &r.quantities[r.quantity_count - 1]


cdef inline void set_unit(Quantity* q, int dimension, double factor) noexcept nogil:
    q.dimension, q.canonical = dimension, q.value * factor
    if dimension == c.CLOCK:    # the factor is the hours to add
        q.canonical = q.value % 12 + factor if q.value < 13 else q.value


cdef inline int after_hyphen(const Reading* r, int i) noexcept nogil:
    return i + 1 if r.words[i].flags & c.HYPHEN else i


cdef inline bint is_of(const Reading* r, int i) noexcept nogil:
    return r.words[i].role == c.OWNER


cdef inline bint is_plural_unit(const Reading* r, int i) noexcept nogil:
    """Tell "thirty seconds" from "thirty-second"."""
    return r.words[i].flags & c.UNIT != 0 and r.tokens[i].word != r.tokens[i].lemma


cdef inline bint is_denominator(const Reading* r, int i, double numerator) noexcept nogil:
    """Tell "two thirds", "half" and "a quarter of" from "the third quarter"."""
    cdef const Word* word = &r.words[i]
    if not (word.flags & c.FRACTION or (word.flags & c.ORDINAL and word.value > 2)):
        return False
    if numerator:
        return numerator < min(word.value, 10)
    return word.value == 2 or (r.words[i - 1].flags & c.ARTICLE != 0 and is_of(r, i + 1))


cdef inline int read_words(
    const Reading* r, int i, double* value, bint started, bint* fraction
) noexcept nogil:
    """Continue a number from word i, as in "two hundred and five", and return its last word."""
    cdef double total = 0, group = value[0]
    cdef int last = i - 1
    cdef bint open_ended = not started      # whether a further cardinal can be added
    cdef const Word* word
    while i <= r.size:
        if last >= 1 and started:
            i = after_hyphen(r, i)
            if r.words[i].flags & c.AND and (open_ended or r.words[i + 1].flags & c.ARTICLE):
                i += 1
            if r.words[i].flags & c.ARTICLE and (
                fraction[0] or r.words[i + 1].flags & c.FRACTION and r.words[i - 1].flags & c.AND
            ):
                i += 1      # "half a million", "two and a half"
        word = &r.words[i]
        if word.flags & c.MULTIPLIER:
            group, open_ended, fraction[0] = (group if started else 1) * word.value, True, False
            if word.value >= 1000:
                total, group = total + group, 0
        elif word.flags & c.FRACTION and started and r.words[i - 1].flags & c.ARTICLE:
            group += 1 / word.value
        elif is_denominator(r, i, group if started else 0):
            group, open_ended, fraction[0] = (group if started else 1) / word.value, False, True
        elif word.flags & (c.CARDINAL | c.ORDINAL) and not is_plural_unit(r, i) and (
            open_ended or (group >= 20 and group % 10 == 0 and word.value < 10)
        ):
            group, open_ended = group + word.value, False
        else:
            break
        started, last = True, i
        i += 1
        if word.flags & c.ORDINAL:
            break
    value[0] = total + group
    return last


cdef inline void attach_unit(Reading* r, Quantity* q) noexcept nogil:
    cdef int at = after_hyphen(r, q.last + 1)
    at += q.dimension == c.RATIO and is_of(r, at)       # "a quarter of an hour"
    at += q.dimension == c.RATIO and r.words[at].flags & c.ARTICLE != 0
    cdef const Word* unit = &r.words[at]
    cdef bint is_m = at <= r.size and spelt(&r.tokens[at], "m")
    if r.words[q.first - 1].flags & c.CURRENCY:
        if is_m:
            q.value, q.last = q.value * 1e6, at
        q.first -= 1
        set_unit(q, r.words[q.first].dimension, r.words[q.first].value)
        if unit.flags & c.UNIT and unit.dimension == q.dimension:
            q.last = at
    elif unit.flags & c.UNIT and not r.words[q.last].flags & c.ORDINAL:
        q.last, q.in_m = at, is_m
        set_unit(q, unit.dimension, 1 if unit.flags & c.ORDINAL else unit.value)    # "second"


cdef inline int read_quantity(
    const Knowledge* known, Reading* r, int i, bint split_dates
) noexcept nogil:
    """Record the quantity that starts at word i, if one does, and return its last word."""
    cdef const Token* token = &r.tokens[i]
    cdef Word* word = &r.words[i]
    cdef const Cue* suffix = NULL
    cdef Figures figures
    cdef Quantity* q
    cdef double value = 0
    cdef bint fraction = False, started = read_figures(token, &figures)
    cdef int k, last
    if started:
        value = figures.fields[0]
        if figures.end < token.size:
            suffix = cue_of(
                known, hash_bytes(token.letters + figures.end, token.size - figures.end)
            )
        if figures.count == 3 and figures.separator == c'/' and split_dates:
            for k in range(3):
                add_quantity(r, figures.fields[k], c.UNITLESS, i, i)
            return i
        if figures.count == 3 or (figures.end < token.size and not (
            suffix and suffix.flags & (c.UNIT | c.MULTIPLIER | c.ORDINAL)
        )):
            add_quantity(r, token.word >> 12, c.VERBATIM, i, i)     # "3.1.4", "1990s"
            return i
        if figures.count == 2 and figures.separator == c':':
            value += figures.fields[1] / 60
        elif r.words[i + 1].dimension == c.CLOCK and token.size > 3:     # "8.30 pm"
            value = floor(value) + floor(value % 1 * 100 + 0.5) / 60
        elif figures.count == 2 and figures.fields[1]:
            value, fraction = value / figures.fields[1], True
        if suffix and suffix.flags & c.MULTIPLIER:
            value *= suffix.value
    elif word.flags & c.MONTH:
        add_quantity(r, word.value, c.CALENDAR, i, i)
        word.part = c.NAME
        return i
    elif word.flags & c.ARTICLE and r.words[i + 1].flags & c.UNIT and (
        not r.words[i + 1].flags & (c.ORDINAL | c.CURRENCY)
    ):
        q = add_quantity(r, 1, c.UNITLESS, i, i)
        q.weak, word.content, word.part = True, False, c.DETERMINER
        attach_unit(r, q)
        return i
    elif not word.flags & (c.CARDINAL | c.ORDINAL | c.MULTIPLIER | c.FRACTION):
        return i
    last = read_words(r, i + started, &value, started, &fraction)
    if last < i:
        return i
    q = add_quantity(r, value, c.RATIO if fraction else c.UNITLESS, i, last)
    if suffix and suffix.flags & c.UNIT:
        set_unit(q, suffix.dimension, suffix.value)
    elif word.flags & c.CARDINAL and word.dimension == c.CLOCK:     # "noon"
        q.dimension = c.CLOCK
    else:
        attach_unit(r, q)
    if value == 1 and not started and q.last == i and word.flags & c.CARDINAL:
        q.weak, word.content = True, False
    return q.last


cdef inline void read_quantities(
    const Knowledge* known, Reading* r, const Reading* other
) noexcept nogil:
    """Dates in figures are taken apart only to be compared with one that names its month."""
    cdef int i, last, found
    cdef bint split_dates = False
    for i in range(1, other.size + 1):
        split_dates |= other.words[i].flags & c.MONTH != 0
    r.quantity_count, i = 0, 1
    while i <= r.size:
        found = r.quantity_count
        last = i if r.words[i].absorbed else read_quantity(known, r, i, split_dates)
        if found == r.quantity_count and r.words[i].part == c.NUMERAL:
            r.words[i].part = c.NAME    # "A320" and "x86" are often tagged as numbers
        i = last + 1


cdef inline double distance(double a, double b) noexcept nogil:
    return fabs(a - b) / max(fabs(a), fabs(b), 1e-300)


cdef inline bint same_quantity(const Quantity* a, const Quantity* b) noexcept nogil:
    """A bare number matches the same number in any unit. Conversions may be rounded by 2%."""
    if a.in_m != b.in_m and a.value * (1e6 if a.in_m else 1e-6) == b.value:
        return True
    if a.dimension == b.dimension:
        if a.dimension >= c.FIRST_LISTED and (
            distance(a.canonical * b.value, b.canonical * a.value) > 1e-9     # in different units
        ):
            return distance(a.canonical, b.canonical) < 0.02
        return a.canonical == b.canonical or (
            a.dimension != c.VERBATIM and distance(a.canonical, b.canonical) < 1e-12
        )
    return not (a.dimension and b.dimension) and (
        distance(a.value, b.value) < 1e-12
        or (a.dimension + b.dimension == c.CLOCK and a.canonical == b.canonical)
    )
