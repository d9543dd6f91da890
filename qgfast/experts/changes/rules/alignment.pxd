# A one-to-one word alignment, built greedily from the surest matches to the least sure.
from libc.stdint cimport uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp

from qgfast.experts.changes.rules cimport _cues as c
from qgfast.experts.changes.rules._cues cimport Knowledge, listed_match
from qgfast.experts.changes.rules.amounts cimport same_quantity
from qgfast.experts.changes.rules.reading cimport Quantity, Reading, Word, is_nominal, is_verb
from qgfast.experts.changes.rules.spelling cimport match_by_spelling
from qgfast.lexicon cimport _pairs as lexicon
from qgfast.lexicon._pairs cimport NODES, Pair, Token, mask_of

cdef enum:
    BY_PHRASE = 32      # added to a Match that holds between the phrases that two words head
    MATCH_MASK = BY_PHRASE - 1
    LONGEST_ACRONYM = 8
    SPARE_QUANTITIES = 16   # beyond one a word, since "9am-5pm" holds two
    FEW_CANDIDATES = 96     # up to which insertion beats qsort

cdef enum:
    # A candidate link packs merit, nearness, match, i and j, so that one sort orders by them all.
    I_SHIFT = 12
    MATCH_SHIFT = 24
    NEARNESS_SHIFT = 30
    MERIT_SHIFT = 52
    POSITION_MASK = 0xFFF
    NEAREST = 0x3FFFFF

cdef enum:
    # Merits, on the scale of `context`.
    SOME_CONTEXT = 2        # needed to link words that have no content
    SAME_SLOT = 6           # needed to link words that have nothing else in common
    SAME_DIMENSION = 3
    CLOSE_MEANING = 4
    REAL_NUMBERS = 16       # outranks any link with "a" or "one"


cdef struct Comparison:
    const Knowledge* known
    const Pair* pair
    Reading* a
    Reading* b
    uint64_t* candidates    # room for one for each pair of words or quantities
    int count


cdef inline bint agrees(const Word* word) noexcept nogil:
    """Tell whether a word has a partner that means about the same."""
    return word.match <= c.RELATED


cdef inline bint is_free(const Word* word) noexcept nogil:
    return not (word.partner or word.absorbed or word.explained)


cdef inline void link(Comparison* s, int i, int j, int match) noexcept nogil:
    s.a.words[i].partner, s.a.words[i].match = j, match
    s.b.words[j].partner, s.b.words[j].match = i, match


cdef inline void excuse(Comparison* s, int x, int y) noexcept nogil:
    """Note that two of a's words traded places, and that this changed nothing."""
    s.a.words[x].explained = s.a.words[y].explained = True
    s.a.words[x].harmless = s.a.words[y].harmless = True


cdef inline int descending(const void* first, const void* second) noexcept nogil:
    cdef uint64_t a = (<const uint64_t*> first)[0], b = (<const uint64_t*> second)[0]
    return (a < b) - (a > b)


cdef inline void sort_candidates(Comparison* s) noexcept nogil:
    cdef int n, at
    cdef uint64_t candidate
    cdef uint64_t* items = s.candidates
    if s.count > FEW_CANDIDATES:
        qsort(items, s.count, sizeof(uint64_t), descending)
        return
    for n in range(1, s.count):
        candidate, at = items[n], n
        while at and items[at - 1] < candidate:
            items[at] = items[at - 1]
            at -= 1
        items[at] = candidate


cdef inline void propose(Comparison* s, int merit, int match, int i, int j) noexcept nogil:
    """Queue a link. Ties go to the words whose positions are most alike."""
    cdef uint64_t nearness = NEAREST - abs(i * s.b.size - j * s.a.size) % NEAREST
    s.candidates[s.count] = (
        <uint64_t> merit << MERIT_SHIFT | nearness << NEARNESS_SHIFT | match << MATCH_SHIFT
        | i << I_SHIFT | j
    )
    s.count += 1


cdef inline void accept_best(Comparison* s) noexcept nogil:
    cdef int n, i, j, match
    sort_candidates(s)
    for n in range(s.count):
        i, j = s.candidates[n] >> I_SHIFT & POSITION_MASK, s.candidates[n] & POSITION_MASK
        match = s.candidates[n] >> MATCH_SHIFT & MATCH_MASK
        if is_free(&s.a.words[i]) and is_free(&s.b.words[j]):
            link(s, i, j, match)
            if s.candidates[n] >> MATCH_SHIFT & BY_PHRASE:
                explain_phrases(s, i, j)
    s.count = 0


cdef inline void explain_phrases(Comparison* s, int i, int j) noexcept nogil:
    s.a.words[s.a.words[i].other_half].explained = True
    s.b.words[s.b.words[j].other_half].explained = True


cdef inline bint alike(const Comparison* s, int i, int j) noexcept nogil:
    """Tell whether two positions are aligned, hold one word, or are both a text's edge."""
    if i <= 0 or j <= 0 or i > s.a.size or j > s.b.size:
        return (i == 0 and j == 0) or (i == s.a.size + 1 and j == s.b.size + 1)
    return s.a.words[i].partner == j or s.a.words[i].key == s.b.words[j].key


cdef inline int context(const Comparison* s, int i, int j) noexcept nogil:
    """Score from 0 to 11 how alike two words' surroundings are, on the line and in the tree."""
    cdef const Word* x = &s.a.words[i]
    cdef const Word* y = &s.b.words[j]
    cdef bint before = alike(s, i - 1, j - 1), after = alike(s, i + 1, j + 1)
    cdef bint governed = alike(s, x.edges[0].governor, y.edges[0].governor)
    cdef bint same_role = x.edges[0].role == y.edges[0].role
    return (
        2 * before + 2 * after + 2 * governed + same_role + (governed and same_role)
        + (before and alike(s, i - 2, j - 2)) + (after and alike(s, i + 2, j + 2))
        + (x.subject > 0 and y.subject > 0 and alike(s, x.subject, y.subject))
    )


cdef inline void explain_quantity(Reading* r, const Quantity* q) noexcept nogil:
    cdef int i
    for i in range(q.first, q.last + 1):
        r.words[i].explained |= not r.words[i].partner


cdef inline void align_quantities(Comparison* s, bint equal) noexcept nogil:
    """Pair equal quantities, or else what remains of them."""
    cdef int n, i, j, merit, spare = SPARE_QUANTITIES if s.known.settings.quantities else 0
    cdef Quantity* p
    cdef Quantity* q
    for i in range(min(s.a.quantity_count, s.a.size + spare)):
        for j in range(min(s.b.quantity_count, s.b.size + spare)):
            p, q = &s.a.quantities[i], &s.b.quantities[j]
            if s.a.words[p.head].reported or s.b.words[q.head].reported:
                continue
            if not (p.partner or q.partner) and (not equal or same_quantity(s.known, p, q)):
                merit = context(s, p.head, q.head) + SAME_DIMENSION * (p.dimension == q.dimension)
                if equal or (
                    merit >= SAME_SLOT
                    or (p.dimension == q.dimension != c.UNITLESS and merit > SAME_DIMENSION)
                    if p.weak or q.weak
                    else (p.dimension == c.CALENDAR) == (q.dimension == c.CALENDAR)
                ):
                    propose(s, merit + REAL_NUMBERS * (not (p.weak or q.weak)), 0, i, j)
    sort_candidates(s)
    for n in range(s.count):
        i, j = s.candidates[n] >> I_SHIFT & POSITION_MASK, s.candidates[n] & POSITION_MASK
        p, q = &s.a.quantities[i], &s.b.quantities[j]
        if not (p.partner or q.partner):
            p.partner, q.partner = j + 1, i + 1
            if not (s.a.words[p.head].partner or s.b.words[q.head].partner):
                link(s, p.head, q.head, c.EXACT if equal else c.QUANTITY)
    s.count = 0


cdef inline void align_same_words(Comparison* s) noexcept nogil:
    cdef uint64_t keys[NODES]
    cdef uint64_t forms[NODES]
    cdef int i, j, merit, match
    cdef const Word* x
    cdef uint64_t key, form
    for j in range(1, s.b.size + 1):
        keys[j], forms[j] = s.b.words[j].key, s.b.tokens[j].word
    for i in range(1, s.a.size + 1):
        x, key, form = &s.a.words[i], s.a.words[i].key, s.a.tokens[i].word
        if not is_free(x) or (x.part == c.NUMERAL and x.content):
            continue
        for j in range(1, s.b.size + 1):
            if (keys[j] == key or forms[j] == form) and is_free(&s.b.words[j]):
                if keys[j] != key and (x.literal or s.b.words[j].literal):
                    continue
                merit, match = context(s, i, j), c.EXACT if forms[j] == form else c.INFLECTED
                if merit >= SOME_CONTEXT or x.content or x.part == c.PRONOUN or x.mood or (
                    x.flags & c.ORDERED
                ):
                    propose(s, 2 * merit + (match == c.EXACT), match, i, j)
    accept_best(s)


cdef inline int initials_end(const Token* short, const Reading* r, int first) noexcept nogil:
    """Return the last word of a run that `short` abbreviates, or 0: "U.N." and "United Nations"."""
    cdef int at, i = first, letters = 0
    for at in range(short.size):
        if short.letters[at] in b".&":
            continue
        while letters and i <= r.size and not r.words[i].content and (
            not r.tokens[i].size or r.tokens[i].letters[0] != short.letters[at]
        ):
            i += 1
        if i > r.size or not r.tokens[i].size or r.tokens[i].letters[0] != short.letters[at]:
            return 0
        if r.words[i].partner and r.words[i].content:
            return 0
        i, letters = i + 1, letters + 1
    return i - 1 if letters > 1 else 0


cdef inline int joined_end(const Token* whole, const Reading* r, int first) noexcept nogil:
    """Return the last word of a run that spells `whole`, or 0: "email" and "e-mail"."""
    cdef int at = 0, i = first
    while i <= r.size and at < whole.size:
        if not r.words[i].flags & c.HYPHEN:
            if r.tokens[i].size > whole.size - at or (
                memcmp(whole.letters + at, r.tokens[i].letters, r.tokens[i].size)
            ):
                return 0
            at += r.tokens[i].size
        i += 1
    return i - 1 if at == whole.size and i > first + 1 else 0


cdef inline void align_runs(Comparison* s, Reading* one, Reading* many) noexcept nogil:
    """Align a word of one text with the several words that stand for it in the other."""
    cdef int i, j, k, last, head
    cdef const Token* token
    for i in range(1, one.size + 1):
        token = &one.tokens[i]
        if not (one.words[i].content and is_free(&one.words[i]) and token.size > 1):
            continue
        if one.words[i].literal:
            continue
        for j in range(1, many.size):
            if not many.tokens[j].size or many.tokens[j].letters[0] != token.letters[0]:
                continue
            last = joined_end(token, many, j) if is_free(&many.words[j]) else 0
            if not last and token.size <= LONGEST_ACRONYM and (
                one.words[i].part == c.NAME or not token.family
            ):
                last = initials_end(token, many, j)
            if last:
                head = j
                for k in range(j, last + 1):
                    if not many.words[k].partner:
                        many.words[k].explained = True
                        head = head if j <= many.tokens[k].head <= last else k
                if not many.words[head].partner:
                    link(s, i if one == s.a else head, head if one == s.a else i, c.EQUIVALENT)
                break


cdef inline bint is_lexical(const Word* word) noexcept nogil:
    return word.content or (word.mood != c.NO_MOOD and word.part < c.NUMERAL)


cdef inline int match_by_meaning(const Comparison* s, int i, int j) noexcept nogil:
    """Return how two different words match, perhaps BY_PHRASE."""
    cdef const Word* x = &s.a.words[i]
    cdef const Word* y = &s.b.words[j]
    cdef int mask = mask_of(s.pair, i, j), spelling, match = c.UNMATCHED
    if x.phrase and y.phrase:
        match = listed_match(s.known, x.phrase, y.phrase)
    if x.phrase and match == c.UNMATCHED:
        match = listed_match(s.known, x.phrase, y.key)
    if y.phrase and match == c.UNMATCHED:
        match = listed_match(s.known, x.key, y.phrase)
    if match != c.UNMATCHED:
        return match + BY_PHRASE
    if x.mood and x.mood == y.mood and not (x.flags ^ y.flags) & c.NEGATIVE:
        return c.EQUIVALENT
    match = listed_match(s.known, x.key, y.key)
    if match != c.UNMATCHED and match != c.ATTESTED:
        return match
    if not (is_lexical(x) and is_lexical(y)) or (x.part == c.NUMERAL and y.part == c.NUMERAL):
        return match
    if mask & (lexicon.MORPHOLOGICAL | lexicon.SYNONYM):
        return c.INFLECTED if mask & lexicon.MORPHOLOGICAL else c.SYNONYMOUS
    if mask & lexicon.ANTONYM and not mask & (
        lexicon.SEE_ALSO | lexicon.HYPERNYM | lexicon.HYPONYM
    ):
        return c.OPPOSITE
    if x.literal or y.literal:
        return match
    spelling = match_by_spelling(
        s.known, &s.a.tokens[i], &s.b.tokens[j], x.part == c.NAME and y.part == c.NAME
    )
    if spelling == c.OPPOSITE:
        return spelling
    if mask & lexicon.DERIVED:
        return c.DERIVATIVE
    return min(match, spelling, <int> (c.RELATED if mask else c.UNMATCHED))


cdef inline int family(const Word* word) noexcept nogil:
    """Group the parts of speech that can stand in for each other."""
    return c.NOUN if is_nominal(word) else c.VERB if is_verb(word) else word.part


cdef inline int free_words(const Reading* r, int* out) noexcept nogil:
    cdef int i, count = 0
    for i in range(1, r.size + 1):
        out[count] = i
        count += is_free(&r.words[i]) and r.words[i].part != c.PUNCTUATION
    return count


cdef inline void align_different_words(Comparison* s, bint by_meaning) noexcept nogil:
    """Link words that are related, or else that merely fill the same slot."""
    cdef int lefts[NODES]
    cdef int rights[NODES]
    cdef int families[NODES]
    cdef int m = free_words(s.a, lefts), n = free_words(s.b, rights)
    cdef int p, q, match, merit, own
    cdef const Word* x
    cdef const Word* y
    cdef bint kin
    for q in range(n):
        families[q] = family(&s.b.words[rights[q]])
    for p in range(m):
        x = &s.a.words[lefts[p]]
        own = family(x)
        for q in range(n):
            y, kin = &s.b.words[rights[q]], own == families[q]
            if by_meaning:
                match = match_by_meaning(s, lefts[p], rights[q])
                if match != c.UNMATCHED:
                    merit = context(s, lefts[p], rights[q])
                    if merit >= SOME_CONTEXT or (
                        x.content and y.content and (kin or match & MATCH_MASK < c.RELATED)
                    ):
                        merit += 2 * kin + CLOSE_MEANING * (match & MATCH_MASK <= c.DERIVATIVE)
                        merit += 2 * (match & MATCH_MASK != c.RELATED)
                        propose(s, merit, match, lefts[p], rights[q])
            elif x.content == y.content and (x.content or kin) and not (x.mood or y.mood):
                merit = context(s, lefts[p], rights[q]) + 2 * kin + (x.part == y.part)
                merit += x.part == c.NAME and y.part == c.NAME
                if merit >= SAME_SLOT:
                    propose(s, merit, c.SUBSTITUTED, lefts[p], rights[q])
    accept_best(s)


cdef inline void explain_quantities(Reading* r) noexcept nogil:
    cdef int n
    for n in range(r.quantity_count):
        if r.quantities[n].partner:
            explain_quantity(r, &r.quantities[n])
