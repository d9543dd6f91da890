"""Evaluate boosted trees that are stored as complete binary trees of one depth."""

from libc.stdint cimport uint16_t

cdef enum:
    LANES = 8


def predict(
    const float[:, ::1] values, const uint16_t[:, ::1] features, const float[:, ::1] thresholds,
    const double[:, ::1] leaves, double bias, double[::1] out,
):
    """Node n's children are 2n + 1 and 2n + 2. Several rows descend together, without branches."""
    cdef Py_ssize_t start = 0, tree, lane, lanes, inner = features.shape[1]
    cdef Py_ssize_t nodes[LANES]
    cdef const float* rows[LANES]
    cdef double sums[LANES]
    with nogil:
        while start < values.shape[0]:
            lanes = min(values.shape[0] - start, <Py_ssize_t> LANES)
            for lane in range(LANES):
                rows[lane], sums[lane] = &values[start + min(lane, lanes - 1), 0], bias
            for tree in range(features.shape[0]):
                for lane in range(LANES):
                    nodes[lane] = 0
                while nodes[0] < inner:
                    for lane in range(LANES):
                        nodes[lane] = 2 * nodes[lane] + 1 + (
                            rows[lane][features[tree, nodes[lane]]] > thresholds[tree, nodes[lane]]
                        )
                for lane in range(LANES):
                    sums[lane] += leaves[tree, nodes[lane] - inner]
            for lane in range(lanes):
                out[start + lane] = sums[lane]
            start += lanes
