# Describe how well each word agrees with the words that it attends to.
from libc.stdint cimport int16_t, int32_t, uint8_t
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from qgfast.experts.semantic.attention cimport RELATIONS, Cells, Link, relation_of, turned
from qgfast.experts.semantic.encoding cimport HIDDEN, ONE, ZERO, Encoded
from qgfast.lexicon._pairs cimport Pair, Text, Token, mask_of

cdef extern from "qgfast/experts/semantic/rows.h" nogil:
    void add_share(const uint8_t* state, int16_t share, int16_t* partner)
    void contrast(const uint8_t* state, const int16_t* partner, uint8_t* out)

cdef enum Feature:
    # Sums over a word's partners, each weighed by its share of the word's attention.
    TOPIC_COSINE, MEANING_COSINE, HEAD_COSINE, GRAMMAR_FIT, DISTANCE, ATTENDED, SAME_LABEL, SAME_TAG
    MUTUAL, HEADS_ALIGNED, GRANDPARENTS_ALIGNED, PREVIOUS_ALIGNED, NEXT_ALIGNED
    # These are about the word and the whole other text. One sum for each relation follows.
    RECEIVED, BEST_MEANING, WALL_FIT, FIRST_RELATION

cdef enum:
    MATCH = FIRST_RELATION + RELATIONS
    COMPARED = 4 * HIDDEN + MATCH
    MATCH_BITS = 11     # from a sum of shares times values, to twice its value in sixteenths


cdef struct Match:
    int16_t partner[HIDDEN]
    int32_t sums[MATCH]


cdef inline int grandparent(Text text, int i) noexcept nogil:
    i = text.tokens[i].head
    return text.tokens[i].head if i else 0


cdef inline void add_link(
    const Cells* c, const Pair* pair, const Encoded** texts, Link link, Match** matches
) noexcept nogil:
    cdef const Token* a = &pair.a.tokens[link.a]
    cdef const Token* b = &pair.b.tokens[link.b]
    cdef Py_ssize_t side, k, at = link.a * c.width + link.b, heads = a.head * c.width + b.head
    cdef Py_ssize_t above = grandparent(pair.a, link.a) * c.width + grandparent(pair.b, link.b)
    cdef int relation = relation_of(a, b, mask_of(pair, link.a, link.b))
    cdef int32_t amount
    cdef const int16_t* shares
    cdef Match* match
    cdef int32_t[<int> MUTUAL] values = [
        c.topic[at], c.meaning[at], c.topic[heads], c.fits[link.a * (pair.b.size + 1) + link.b],
        abs(c.places[0][link.a] - c.places[1][link.b]), ONE, ONE * (a.label == b.label),
        ONE * (a.tag == b.tag),
    ]
    cdef int32_t sums[<int> MUTUAL]     # a copy, which nothing else can point into
    for side in range(2):
        shares, match = c.shares[side], &matches[side][link.b if side else link.a]
        amount = shares[at]
        k = link.a if side else link.b
        add_share(texts[1 - side].states + k * HIDDEN, amount, match.partner)
        for k in range(<int> MUTUAL):
            sums[k] = match.sums[k] + amount * values[k]
        memcpy(match.sums, sums, sizeof(sums))
        match.sums[<int> MUTUAL] += amount * c.shares[1 - side][at]
        match.sums[<int> HEADS_ALIGNED] += amount * shares[heads]
        match.sums[<int> GRANDPARENTS_ALIGNED] += amount * shares[above]
        match.sums[<int> PREVIOUS_ALIGNED] += amount * shares[at - c.width - 1]
        match.sums[<int> NEXT_ALIGNED] += amount * shares[at + c.width + 1]
        match.sums[<int> RECEIVED] += c.shares[1 - side][at] * ONE
        match.sums[FIRST_RELATION + (turned(relation) if side else relation)] += amount * ONE


cdef inline void match_words(
    const Cells* c, const Pair* pair, const Encoded** texts, Match** matches
) noexcept nogil:
    cdef Py_ssize_t i, side, stride
    for side in range(2):
        memset(matches[side] + 1, 0, texts[side].text.size * sizeof(Match))
        stride = 1 if side else pair.b.size + 1
        for i in range(1, texts[side].text.size + 1):
            matches[side][i].sums[<int> BEST_MEANING] = c.best_meaning[side][i] * ONE
            matches[side][i].sums[<int> WALL_FIT] = c.fits[i * stride] * ONE
    for i in range(c.link_count):
        add_link(c, pair, texts, c.links[i], matches)


cdef inline void describe(const uint8_t* state, const Match* match, uint8_t* out) noexcept nogil:
    """Write the input of the layer that compares a word with its partner."""
    cdef Py_ssize_t k
    cdef int32_t value, least = 0, most = 127
    cdef uint8_t features[MATCH]
    contrast(state, match.partner, out)
    for k in range(MATCH):
        value = ((match.sums[k] + (1 << MATCH_BITS - 1)) >> MATCH_BITS) + ZERO
        features[k] = max(least, min(value, most))
    memcpy(out + 4 * HIDDEN, features, MATCH)
