# The alignment that an inside pass leaves behind, in bytes, for the semantic expert.
#
# Row i then holds the chance of target word i with all its dependents, given each source node that
# i could be aligned to. The outside pass would add the rest of the sentence, at twice the cost.
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from qgfast.experts.grammar.chart cimport Both, Chart
from qgfast.lexicon._pairs cimport NODES

cdef enum:
    BEST_FIT = 127      # of a word's likeliest node; each halving of the chance takes off 8


cdef inline int32_t eighths(double value) noexcept nogil:
    """Return a constant plus roughly 8 log2 of a value: its exponent and three more bits."""
    cdef int64_t bits
    memcpy(&bits, &value, sizeof(bits))
    return <int32_t> (bits >> 49)


cdef inline void add_fits(const Chart* c, uint8_t* out) noexcept nogil:
    """Add one direction's fits under G_p to a matrix of a's nodes by b's, the walls included."""
    cdef Py_ssize_t i, k, width = c.circuit.leaves
    cdef Py_ssize_t down = width if c.backwards else 1
    cdef Py_ssize_t across = 1 if c.backwards else c.target.size + 1
    cdef int32_t logs[NODES]
    cdef int32_t best, worst = 0
    cdef const Both* row
    for i in range(1, c.target.size + 1):
        row, best = c.rows + i * width, 0
        for k in range(width):
            logs[k] = eighths(row[k].p)
            best = max(best, logs[k])
        best -= BEST_FIT
        for k in range(width):
            out[i * down + k * across] += max(logs[k] - best, worst)
