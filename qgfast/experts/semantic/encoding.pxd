# The network's sizes and weights, and the layers that read one text alone.
from libc.stdint cimport int16_t, int32_t, int64_t
from libc.string cimport memcpy, memset

from qgfast.lexicon._pairs cimport NODES, Text, Token
from qgfast.trees._table cimport find
from qgfast.vectors._vectors cimport WIDTH, VectorTable, vector_of

cdef extern from "qgfast/experts/semantic/arithmetic.h" nogil:
    const int ACTIVATION_LIMIT
    ctypedef void wide_void "WIDE_VOID"
    void prefetch(const void* address)
    int has_avx2()
    void dense(
        int wide, const int16_t* x, int rows, int inputs, const int16_t* weights,
        const int32_t* biases, int outputs, int16_t floor, int16_t* out,
    )
    void dots(
        int wide, const int16_t* x, const int16_t* others, int stride, int rows, int size,
        int32_t* out,
    )

cdef enum:
    ONE = 256               # activations have 8 fractional bits
    HIDDEN = 64
    KEY = 32                # a token's key, which is followed by its score for no partner
    KEY_ROW = 48
    MATCH = 20              # features of how a token is aligned
    RELATIONS = 8
    COMMON_WORDS = 1500     # these have embeddings of their own; the rest share one by rarity
    WORD_CLASSES = COMMON_WORDS + 8
    POOLED = 3 * HIDDEN
    TOP = 128
    SPARE_ROWS = 5          # the wall, one after the end, and the three that `dense` may touch


cdef struct Layer:
    const int16_t* weights
    const int32_t* biases
    int inputs, outputs


cdef struct Weights:
    bint wide
    const VectorTable* vectors
    const int16_t* words            # for a common word, with what `embed` makes of its vector
    const int16_t* tags
    const int16_t* entities
    const int16_t* labels
    const int32_t* attention        # of each term of a cell's score, then of each relation
    const int32_t* exponentials
    Layer embed, context, key, compare, spread, harm, top, output


cdef struct Encoded:
    # Row i is token i. Row 0 and the row after the last stand for no token, and hold zeros.
    Text text
    int16_t* vectors
    int16_t* states
    int16_t* keys


cdef inline int16_t clamped(int value) noexcept nogil:
    return <int16_t> max(-ACTIVATION_LIMIT, min(value, ACTIVATION_LIMIT))


cdef inline void apply(
    const Weights* w, const Layer* layer, const int16_t* x, int rows, bint rectified, int16_t* out
) noexcept nogil:
    cdef int16_t floor = 0 if rectified else -ACTIVATION_LIMIT
    dense(w.wide, x, rows, layer.inputs, layer.weights, layer.biases, layer.outputs, floor, out)


cdef inline int word_class(int32_t rank) noexcept nogil:
    """Give a common word its own class, and a rarer one a class for each doubling of its rank."""
    cdef int found = COMMON_WORDS
    if rank < COMMON_WORDS:
        return rank if rank >= 0 else WORD_CLASSES - 1
    while rank >= 2 * COMMON_WORDS and found < WORD_CLASSES - 2:
        rank, found = rank >> 1, found + 1
    return found


cdef inline void add_context(
    const Weights* w, const Layer* layer, Text text, int16_t* states, int16_t* inputs, int16_t* out
) noexcept nogil:
    """Add to each state what a layer makes of it with its two neighbours and its head."""
    cdef int i
    cdef int16_t most = ACTIVATION_LIMIT
    cdef size_t row = HIDDEN * sizeof(int16_t)
    memset(states + (text.size + 1) * HIDDEN, 0, row)
    for i in range(text.size):
        memcpy(inputs + 4 * HIDDEN * i, states + HIDDEN * i, 3 * row)
        memcpy(inputs + (4 * i + 3) * HIDDEN, states + HIDDEN * text.tokens[i + 1].head, row)
    apply(w, layer, inputs, text.size, True, out)
    for i in range(text.size * HIDDEN):
        states[HIDDEN + i] = min(<int16_t> (states[HIDDEN + i] + out[i]), most)


cdef inline void add_rows(const int16_t** rows, int16_t* out) noexcept nogil:
    cdef int16_t sums[HIDDEN]
    cdef int k
    for k in range(HIDDEN):
        sums[k] = rows[0][k] + rows[1][k] + rows[2][k] + rows[3][k] + rows[4][k]
        sums[k] = max(<int16_t> -ACTIVATION_LIMIT, min(sums[k], <int16_t> ACTIVATION_LIMIT))
    memcpy(out, sums, sizeof(sums))


cdef inline void encode(
    const Weights* w, Text text, Encoded* e, int16_t* inputs, int16_t* out
) noexcept nogil:
    cdef int i, k, rare = 0
    cdef int32_t classes[NODES]
    cdef const Token* token
    cdef const int16_t* rows[5]
    cdef int16_t* vector
    e.text = text
    for i in range(1, text.size + 1):  # a loop of its own, so that cache misses overlap
        classes[i] = max(find(w.vectors.keys, text.tokens[i].word), 0)
        for k in range(0, WIDTH, 64):
            prefetch(w.vectors.rows + <int64_t> classes[i] * WIDTH + k)
    for i in range(1, text.size + 1):
        token, vector = &text.tokens[i], e.vectors + i * WIDTH
        classes[i] = word_class(vector_of(w.vectors, token.word, token.letters, token.size, vector))
        if classes[i] >= COMMON_WORDS:
            memcpy(inputs + rare * WIDTH, vector, WIDTH * sizeof(int16_t))
            rare += 1
    apply(w, &w.embed, inputs, rare, False, out)
    rare = 0
    for i in range(1, text.size + 1):
        token = &text.tokens[i]
        rows[0], rows[1] = w.words + classes[i] * HIDDEN, w.tags + token.tag * HIDDEN
        rows[2], rows[3] = w.entities + token.entity * HIDDEN, w.labels + token.label * HIDDEN
        rows[4] = out + rare * HIDDEN if classes[i] >= COMMON_WORDS else e.states
        rare += classes[i] >= COMMON_WORDS
        add_rows(rows, e.states + i * HIDDEN)
    add_context(w, &w.context, text, e.states, inputs, out)
    apply(w, &w.key, e.states + <int> HIDDEN, text.size, False, e.keys + <int> KEY_ROW)
