"""Arithmetic whose result for a row must not depend on the batch."""

from libc.math cimport exp


def linear(const double[:, :] values, const double[::1] weights, double[::1] out):
    """Weigh each row in a fixed order. The last weight is the bias."""
    cdef Py_ssize_t p, f
    with nogil:
        for p in range(values.shape[0]):
            out[p] = weights[values.shape[1]]
            for f in range(values.shape[1]):
                out[p] += weights[f] * values[p, f]


def logistic(const double[::1] log_odds, double[::1] out):
    cdef Py_ssize_t p
    with nogil:
        for p in range(out.shape[0]):
            out[p] = 1 / (1 + exp(-log_odds[p]))
