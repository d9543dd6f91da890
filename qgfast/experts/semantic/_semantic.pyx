"""Run the semantic network over a block of pairs."""

import numpy as np

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from qgfast.experts.semantic.attention cimport (
    IGNORED_SHARE, SCORE_RANGE, SCORE_STEP_BITS, TERMS, Cells, attend, describe, relation_of,
    turned,
)
from qgfast.experts.semantic.encoding cimport (
    ACTIVATION_LIMIT, COMMON_WORDS, HIDDEN, KEY, KEY_ROW, MATCH, ONE, POOLED, RELATIONS,
    SPARE_ROWS, TOP, WORD_CLASSES, Encoded, Layer, Weights, add_context, apply, clamped, encode,
    has_avx2, wide_void, word_class,
)
from qgfast.lexicon._pairs cimport Pair, Pairs, Text
from qgfast.vectors._vectors cimport WIDTH, VectorLookup

HAS_WIDE_VECTORS = bool(has_avx2())
SIZES = {
    "one": ONE, "limit": ACTIVATION_LIMIT, "hidden": HIDDEN, "key": KEY, "key_row": KEY_ROW,
    "match": MATCH, "terms": <int> TERMS, "relations": RELATIONS, "words": WORD_CLASSES,
    "pooled": POOLED, "top": TOP, "score_range": SCORE_RANGE, "score_step": 1 << SCORE_STEP_BITS,
    "ignored_share": IGNORED_SHARE, "common_words": COMMON_WORDS,
}

cdef enum:
    COMPARED = 4 * HIDDEN + MATCH
    OUTPUTS = 16            # the least that `dense` gives; only the first is used


cdef struct Workspace:
    Encoded texts[2]
    Cells cells
    int16_t* inputs
    int16_t* outputs
    int16_t* compared
    int16_t* joined


cdef const void* address(array, list keep) except NULL:
    cdef const uint8_t[::1] view = array.reshape(-1).view(np.uint8)
    keep.append(array)
    return &view[0]


cdef void* zeros(Py_ssize_t count, dtype, list keep) except NULL:
    return <void*> address(np.zeros(count, dtype), keep)


cdef Layer layer_of(tuple arrays, list keep) except *:
    weights, biases = arrays
    return Layer(
        <const int16_t*> address(weights, keep), <const int32_t*> address(biases, keep),
        weights.size // biases.size, biases.size,
    )


cdef inline int encode_both(const Weights* w, const Pair* pair, Workspace* s) noexcept nogil:
    """Encode the texts that the last pair did not have, and return the slot of the first."""
    cdef int first = (
        s.texts[1].text.tokens == pair.a.tokens or s.texts[0].text.tokens == pair.b.tokens
    )
    if s.texts[first].text.tokens != pair.a.tokens:
        encode(w, pair.a, &s.texts[first], s.inputs, s.outputs)
    if s.texts[1 - first].text.tokens != pair.b.tokens:
        encode(w, pair.b, &s.texts[1 - first], s.inputs, s.outputs)
    return first


cdef inline void compare(
    const Weights* w, Workspace* s, int side, const Encoded* own, const Encoded* other,
    int16_t* pooled, int16_t* harms,
) noexcept nogil:
    """Compare each word with its partner, and pool the results: largest, sum and mean."""
    cdef int i, k, size = own.text.size
    cdef int32_t sums[HIDDEN]
    cdef int16_t* rows = s.compared + <int> HIDDEN
    for i in range(size):
        describe(&s.cells, side, own, other, i + 1, s.inputs + i * COMPARED)
    apply(w, &w.compare, s.inputs, size, True, rows)
    add_context(w, &w.spread, own.text, s.compared, s.inputs, s.outputs)
    memset(sums, 0, sizeof(sums))
    memset(pooled, 0, HIDDEN * sizeof(int16_t))
    for i in range(size):
        for k in range(HIDDEN):
            sums[k] += rows[i * HIDDEN + k]
            pooled[k] = max(pooled[k], rows[i * HIDDEN + k])
    for k in range(HIDDEN):
        pooled[HIDDEN + k], pooled[2 * HIDDEN + k] = clamped(sums[k] >> 3), sums[k] // size
    if harms:
        apply(w, &w.harm, rows, size, False, s.outputs)
        for i in range(size):
            harms[i] = s.outputs[i * OUTPUTS]


cdef inline void judge(
    const Weights* w, const Pair* pair, const int16_t* features, Workspace* s, int16_t* joined,
    int16_t* harms,
) noexcept nogil:
    """Write the top layer's input for left entailing right, and then for the reverse."""
    cdef int first = encode_both(w, pair, s), width = w.top.inputs, side, own
    cdef int left_size = pair.b.size if pair.swapped else pair.a.size
    cdef int16_t* row
    attend(w, pair, &s.texts[first], &s.texts[1 - first], &s.cells)
    for side in range(2):
        own = side ^ pair.swapped   # 0 for the left text
        compare(
            w, s, side, &s.texts[first ^ side], &s.texts[first ^ side ^ 1], joined + own * width,
            harms + own * left_size if harms else NULL,
        )
        row = joined + own * width
        memcpy(joined + (1 - own) * width + <int> POOLED, row, POOLED * sizeof(int16_t))
        memcpy(row + 2 * POOLED, features, (width - 2 * POOLED) * sizeof(int16_t))


cdef inline void judge_all(
    const Weights* w, const Pair* pairs, int count, const int16_t* features, Workspace* s,
    int16_t* harms,
) noexcept nogil:
    cdef int p, width = w.top.inputs
    for p in range(count):
        judge(w, &pairs[p], features + p * (width - 2 * POOLED), s, s.joined + 2 * p * width, harms)
        if harms:
            harms += pairs[p].a.size + pairs[p].b.size


cdef wide_void judge_all_wide(
    const Weights* w, const Pair* pairs, int count, const int16_t* features, Workspace* s,
    int16_t* harms,
) noexcept nogil:
    judge_all(w, pairs, count, features, s, harms)


cdef class Kernel:
    """The network's arrays, already validated and laid out for the instruction set."""

    cdef Weights weights
    cdef list memory

    def __init__(self, VectorLookup vectors, dict tables, dict layers, bint wide):
        cdef Weights* w = &self.weights
        self.memory = keep = [vectors]
        w.wide, w.vectors = wide, &vectors.table
        w.words = <const int16_t*> address(tables["words"], keep)
        w.tags = <const int16_t*> address(tables["tags"], keep)
        w.entities = <const int16_t*> address(tables["entities"], keep)
        w.labels = <const int16_t*> address(tables["labels"], keep)
        w.attention = <const int32_t*> address(tables["attention"], keep)
        w.exponentials = <const int32_t*> address(tables["exponentials"], keep)
        w.embed, w.context = layer_of(layers["embed"], keep), layer_of(layers["context"], keep)
        w.key, w.compare = layer_of(layers["key"], keep), layer_of(layers["compare"], keep)
        w.spread, w.harm = layer_of(layers["spread"], keep), layer_of(layers["harm"], keep)
        w.top, w.output = layer_of(layers["top"], keep), layer_of(layers["output"], keep)

    cdef Workspace workspace(self, Pairs pairs, list keep) except *:
        cdef Workspace s
        cdef Py_ssize_t rows = pairs.longest + SPARE_ROWS
        for i in range(2):
            s.texts[i] = Encoded(
                Text(NULL, 0), <int16_t*> zeros(rows * WIDTH, np.int16, keep),
                <int16_t*> zeros(rows * HIDDEN, np.int16, keep),
                <int16_t*> zeros(rows * KEY_ROW, np.int16, keep),
            )
            s.cells.shares[i] = <int16_t*> zeros(rows * rows, np.int16, keep)
            s.cells.totals[i] = <int64_t*> zeros(rows, np.int64, keep)
        s.cells.topic = <int32_t*> zeros(rows * rows, np.int32, keep)
        s.cells.meaning = <int32_t*> zeros(rows * rows, np.int32, keep)
        s.cells.weights = <int32_t*> zeros(rows * rows, np.int32, keep)
        s.cells.relations = <uint8_t*> zeros(rows * rows, np.uint8, keep)
        s.inputs = <int16_t*> zeros(rows * COMPARED, np.int16, keep)
        s.outputs = <int16_t*> zeros(rows * HIDDEN, np.int16, keep)
        s.compared = <int16_t*> zeros(rows * HIDDEN, np.int16, keep)
        s.joined = <int16_t*> zeros((2 * pairs.size + 3) * self.weights.top.inputs, np.int16, keep)
        return s

    def run(self, Pairs pairs, const int16_t[:, ::1] features, int16_t[::1] harms=None):
        """Return each pair's two directions, and fill `harms` with its left and right words'."""
        cdef list keep = []
        cdef const Weights* w = &self.weights
        cdef Workspace s = self.workspace(pairs, keep)
        cdef int rows = 2 * pairs.size
        cdef int16_t* top = <int16_t*> zeros((rows + 3) * TOP, np.int16, keep)
        cdef int16_t* harm = NULL if harms is None else &harms[0]
        result = np.empty((rows + 3, OUTPUTS), np.int16)
        cdef int16_t[:, ::1] out = result
        if features.shape[0] != pairs.size or features.shape[1] != w.top.inputs - 2 * POOLED:
            raise ValueError("the features have the wrong shape")
        with nogil:
            if w.wide:
                judge_all_wide(w, pairs.pairs, pairs.size, &features[0, 0], &s, harm)
            else:
                judge_all(w, pairs.pairs, pairs.size, &features[0, 0], &s, harm)
            apply(w, &w.top, s.joined, rows, True, top)
            apply(w, &w.output, top, rows, False, &out[0, 0])
        return result[:rows, 0].reshape(-1, 2)


def word_classes(const int32_t[::1] ranks):
    return np.array([word_class(rank) for rank in ranks], np.int64)


def relations(Pairs pairs):
    """Yield how each right word relates to each left word, as training needs them."""
    cdef const Pair* pair
    cdef uint8_t[:, ::1] out
    cdef int i, j
    for p in range(pairs.size):
        pair = &pairs.pairs[p]
        result = np.empty((pair.a.size, pair.b.size), np.uint8)
        out = result
        for i in range(pair.a.size):
            for j in range(pair.b.size):
                out[i, j] = relation_of(pair, i + 1, j + 1)
                if pair.swapped:
                    out[i, j] = turned(out[i, j])
        yield result.T if pair.swapped else result
