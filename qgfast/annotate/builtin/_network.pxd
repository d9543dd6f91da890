from libc.stdint cimport int16_t, int32_t, uint8_t, uint64_t

from qgfast.annotate.builtin.attributes cimport attribute_t


cdef extern from "qgfast/annotate/builtin/layers.h" nogil:
    enum: WIDTH
    void prefetch(const void* address)
    bint has_wide_vectors()
    void sum_rows(
        bint wide, const int16_t* table, const int32_t* rows, const int32_t* later, int count,
        int16_t* out,
    )
    int best_outcome(bint wide, const int16_t* matrix, const int16_t* hidden, int count)
    void add_scaled(float* to, const float* source, float scale)
    float dot(const float* a, const float* b)

cdef enum:
    MOST_FEATURES = 64
    MOST_OUTCOMES = 256


cdef struct Feature:
    int32_t place       # which token of the context
    int32_t attribute
    int32_t size        # larger values share the row of value 1
    int32_t offset


cdef struct Activation:
    int32_t rows[MOST_FEATURES]
    int16_t hidden[WIDTH]
    float real_hidden[WIDTH]
    float gradient[WIDTH]
    bint erred


cdef class Network:
    cdef const Feature* features
    cdef int feature_count
    cdef int edges[4]   # head h has the outcomes edges[h]:edges[h + 1]
    cdef public bint wide
    cdef const int16_t* table
    cdef const int16_t* matrix
    cdef object memory

    cdef void activate(self, Activation* state, const Activation* later) noexcept nogil
    cdef int choose(
        self, Activation* state, int head, int count, const uint8_t* right
    ) noexcept nogil
    cdef void finish(self, Activation* state) noexcept nogil


cdef class Learner(Network):
    cdef float* real_table
    cdef float* real_matrix
    cdef float* history
    cdef public float rate
    cdef public double loss
    cdef uint64_t draws


cdef inline void select_rows(
    Network network, const attribute_t** context, Activation* state
) noexcept nogil:
    """Find each feature's row. Rare words would make a branch here unpredictable."""
    cdef const Feature* features = network.features
    cdef int32_t value
    cdef Py_ssize_t f
    for f in range(network.feature_count):
        value = context[features[f].place][features[f].attribute]
        state.rows[f] = features[f].offset + 1 + ((value - 1) & -(value < features[f].size))
