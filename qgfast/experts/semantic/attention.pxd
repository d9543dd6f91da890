# Align each word of one text softly with the other's words, and describe how well they agree.
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t
from libc.stdlib cimport abs
from libc.string cimport memset

from qgfast.experts.semantic.encoding cimport (
    HIDDEN, KEY, KEY_ROW, MATCH, ONE, Encoded, Weights, clamped, dots,
)
from qgfast.lexicon cimport _pairs as lexicon
from qgfast.lexicon._pairs cimport Pair, Text, mask_of, mask_t
from qgfast.vectors._vectors cimport TOPIC, WIDTH

cdef enum Relation:
    UNRELATED, SAME_WORD, SAME_LEMMA, OPPOSITE, SYNONYMOUS, BROADER, NARROWER, OTHERWISE_RELATED

cdef enum Term:
    # What a cell's score weighs, beside the product of the two keys and their relation.
    BY_TOPIC, BY_MEANING, BY_HEADS, BY_PREVIOUS, BY_NEXT, BY_DISTANCE, TERMS

cdef enum Feature:
    # Sums over a word's partners, each weighed by its share of the word's attention.
    TOPIC_COSINE, MEANING_COSINE, HEAD_COSINE, ATTENDED, MUTUAL, SAME_LABEL
    HEADS_ALIGNED, GRANDPARENTS_ALIGNED, PREVIOUS_ALIGNED, NEXT_ALIGNED
    # These two are over all the other text's words. One sum for each relation follows.
    RECEIVED, BEST_MEANING, FIRST_RELATION

cdef enum:
    SCORE_RANGE = 10 * ONE      # scores are clamped to this, either side of zero
    SCORE_STEP_BITS = 2         # the table of exponentials has an entry for every 4
    IGNORED_SHARE = 4           # taken off every share, which leaves most of them at zero
    RECIPROCAL_BITS = 40


cdef struct Cells:
    # Word i of a with word j of b is at i * width + j. A border stands for no word, as in Encoded.
    int width
    int32_t* topic
    int32_t* meaning
    int32_t* weights
    int16_t* shares[2]          # of a's words' attention, and of b's
    uint8_t* relations
    int64_t* totals[2]


cdef inline int relation_of(const Pair* pair, int i, int j) noexcept nogil:
    """Tell how b's word j relates to a's word i."""
    cdef mask_t mask = mask_of(pair, i, j)
    if pair.a.tokens[i].lemma == pair.b.tokens[j].lemma or mask & lexicon.IDENTICAL:
        return SAME_WORD if pair.a.tokens[i].word == pair.b.tokens[j].word else SAME_LEMMA
    if not mask:
        return UNRELATED
    if mask & lexicon.MORPHOLOGICAL:
        return SAME_LEMMA
    if mask & (lexicon.ANTONYM | lexicon.SYNONYM):
        return SYNONYMOUS if mask & lexicon.SYNONYM else OPPOSITE
    if mask & (lexicon.HYPERNYM | lexicon.HYPONYM) == lexicon.HYPERNYM:
        return BROADER
    if mask & (lexicon.HYPERNYM | lexicon.HYPONYM) == lexicon.HYPONYM:
        return NARROWER
    return OTHERWISE_RELATED


cdef inline int turned(int relation) noexcept nogil:
    return NARROWER if relation == BROADER else BROADER if relation == NARROWER else relation


cdef inline int32_t exponential(const Weights* w, int score) noexcept nogil:
    score = max(-<int> SCORE_RANGE, min(score, SCORE_RANGE - 1))
    return w.exponentials[(score + SCORE_RANGE) >> SCORE_STEP_BITS]


cdef inline int16_t share(int64_t weight, int64_t reciprocal) noexcept nogil:
    return <int16_t> max(0, (weight * reciprocal >> RECIPROCAL_BITS) - <int64_t> IGNORED_SHARE)


cdef inline void attend(
    const Weights* w, const Pair* pair, const Encoded* a, const Encoded* b, Cells* c
) noexcept nogil:
    """Score each cell once, and normalise by rows and by columns, each with a slot for nobody."""
    cdef int i, j, at, side, score, head, place
    cdef int n = a.text.size, m = b.text.size, width = m + 4
    cdef int last = (n + 1) * width + m + 1, step = (ONE << 8) // m
    cdef const int32_t* terms = w.attention
    cdef const int16_t* vector
    cdef const int16_t* others = b.vectors + <int> WIDTH
    cdef int64_t total
    c.width = width
    memset(c.topic, 0, (last + 1) * sizeof(int32_t))
    for i in range(1, n + 1):
        at, vector = i * width + 1, a.vectors + i * WIDTH
        dots(w.wide, vector, others, WIDTH, m, TOPIC, c.topic + at)
        vector += <int> TOPIC
        dots(w.wide, vector, others + <int> TOPIC, WIDTH, m, WIDTH - TOPIC, c.meaning + at)
        dots(w.wide, a.keys + i * KEY_ROW, b.keys + <int> KEY_ROW, KEY_ROW, m, KEY, c.weights + at)
        c.topic[at + m] = 0
    c.topic[0] = c.topic[last] = ONE
    for j in range(1, m + 1):
        c.totals[1][j] = exponential(w, b.keys[j * KEY_ROW + KEY])
    for i in range(1, n + 1):
        total = exponential(w, a.keys[i * KEY_ROW + KEY])
        head, place = a.text.tokens[i].head * width, i * ((ONE << 8) // n)
        for j in range(1, m + 1):
            at = i * width + j
            c.relations[at] = relation_of(pair, i, j)
            score = (
                terms[<int> BY_TOPIC] * c.topic[at]
                + terms[<int> BY_MEANING] * c.meaning[at]
                + terms[<int> BY_HEADS] * c.topic[head + b.text.tokens[j].head]
                + terms[<int> BY_PREVIOUS] * c.topic[at - width - 1]
                + terms[<int> BY_NEXT] * c.topic[at + width + 1]
                + terms[<int> BY_DISTANCE] * (abs(place - j * step) >> 8)
            ) >> 8
            c.weights[at] = exponential(w, score + c.weights[at] + terms[TERMS + c.relations[at]])
            total += c.weights[at]
            c.totals[1][j] += c.weights[at]
        c.totals[0][i] = (<int64_t> ONE << RECIPROCAL_BITS) // total
    for j in range(1, m + 1):
        c.totals[1][j] = (<int64_t> ONE << RECIPROCAL_BITS) // c.totals[1][j]
    for side in range(2):
        memset(c.shares[side], 0, (last + 1) * sizeof(int16_t))
        c.shares[side][0] = c.shares[side][last] = ONE
    for i in range(1, n + 1):
        for j in range(1, m + 1):
            at = i * width + j
            c.shares[0][at] = share(c.weights[at], c.totals[0][i])
            c.shares[1][at] = share(c.weights[at], c.totals[1][j])


cdef inline int grandparent(Text text, int i) noexcept nogil:
    i = text.tokens[i].head
    return text.tokens[i].head if i else 0


cdef inline void describe(
    const Cells* c, int side, const Encoded* own, const Encoded* other, int i, int16_t* out
) noexcept nogil:
    """Write a word's state, its partner's, their distance and product, and the match features."""
    cdef int down = 1 if side else c.width, across = c.width if side else 1
    cdef const int16_t* shares = c.shares[side]
    cdef const int16_t* returned = c.shares[1 - side]
    cdef const int16_t* state = own.states + i * HIDDEN
    cdef const int16_t* theirs
    cdef int32_t partner[HIDDEN]
    cdef int32_t sums[MATCH]
    cdef int j, k, at, heads, received = 0, best = -ONE
    cdef int16_t amount, mean
    memset(partner, 0, sizeof(partner))
    memset(sums, 0, sizeof(sums))
    for j in range(1, other.text.size + 1):
        at = i * down + j * across
        amount, received, best = shares[at], received + returned[at], max(best, c.meaning[at])
        if not amount:
            continue
        theirs = other.states + j * HIDDEN
        for k in range(HIDDEN):
            partner[k] += amount * theirs[k]
        heads = own.text.tokens[i].head * down + other.text.tokens[j].head * across
        sums[<int> TOPIC_COSINE] += amount * c.topic[at]
        sums[<int> MEANING_COSINE] += amount * c.meaning[at]
        sums[<int> HEAD_COSINE] += amount * c.topic[heads]
        sums[<int> ATTENDED] += amount * ONE
        sums[<int> MUTUAL] += amount * returned[at]
        sums[<int> SAME_LABEL] += amount * ONE * (
            own.text.tokens[i].label == other.text.tokens[j].label
        )
        sums[<int> HEADS_ALIGNED] += amount * shares[heads]
        sums[<int> GRANDPARENTS_ALIGNED] += amount * shares[
            grandparent(own.text, i) * down + grandparent(other.text, j) * across
        ]
        sums[<int> PREVIOUS_ALIGNED] += amount * shares[at - down - across]
        sums[<int> NEXT_ALIGNED] += amount * shares[at + down + across]
        k = turned(c.relations[at]) if side else c.relations[at]
        sums[FIRST_RELATION + k] += amount * ONE
    sums[<int> RECEIVED], sums[<int> BEST_MEANING] = received * ONE, best * ONE
    for k in range(HIDDEN):
        mean = <int16_t> (partner[k] >> 8)
        out[k], out[HIDDEN + k] = state[k], mean
        out[2 * HIDDEN + k] = clamped(abs(state[k] - mean))
        out[3 * HIDDEN + k] = clamped(state[k] * mean >> 8)
    for k in range(MATCH):
        out[4 * HIDDEN + k] = clamped(sums[k] >> 8)
