"""Clipped n-gram overlap."""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from qgfast.lexicon._pairs cimport MOST_TOKENS, NODES, Pair, Pairs, Text


cdef struct Bag:
    uint64_t keys[2 * MOST_TOKENS]
    int counts[2 * MOST_TOKENS]     # one more than the count; 0 marks a free slot


cdef inline int* entry(Bag* bag, int size, uint64_t key) noexcept nogil:
    cdef int at = <int> (key >> 40) & (size - 1)
    while bag.counts[at] and bag.keys[at] != key:
        at = (at + 1) & (size - 1)
    bag.keys[at] = key
    return &bag.counts[at]


cdef inline void extend(Text text, bint lemmas, int n, uint64_t* grams) noexcept nogil:
    """Turn the hashes of the (n - 1)-grams into those of the n-grams."""
    cdef int i
    for i in range(text.size - n + 1):
        grams[i] = (grams[i] * 0x9E3779B97F4A7C15ULL if n > 1 else 0) + (
            text.tokens[i + n].lemma if lemmas else text.tokens[i + n].word
        )


cdef void overlap(const Pair* pair, double* out) noexcept nogil:
    cdef uint64_t first[NODES]
    cdef uint64_t second[NODES]
    cdef Bag bag
    cdef int lemmas, n, i, a, b, matches, size = 64
    cdef int* count
    while size < min(4 * pair.a.size, 2 * MOST_TOKENS):
        size *= 2
    for lemmas in range(2):
        for n in range(1, 4):
            a, b, matches = pair.a.size - n + 1, pair.b.size - n + 1, 0
            extend(pair.a, lemmas, n, first)
            extend(pair.b, lemmas, n, second)
            memset(bag.counts, 0, size * sizeof(int))
            for i in range(a):
                count = entry(&bag, size, first[i])
                count[0] = max(count[0], 1) + 1
            for i in range(b):
                count = entry(&bag, size, second[i])
                matches += count[0] > 1
                count[0] -= count[0] > 1
            out[pair.swapped] = <double> matches / max(a, 1)
            out[1 - pair.swapped] = <double> matches / max(b, 1)
            out[2] = 2.0 * matches / max(a + b, 1)
            out += 3


def features(Pairs pairs, double[:, ::1] out):
    """Write precision, recall and F for n = 1, 2 and 3, over words and then over lemmas."""
    cdef Py_ssize_t p
    with nogil:
        for p in range(pairs.size):
            overlap(&pairs.pairs[p], &out[p, 0])
