"""Scores, expected counts and best alignments under the two quasi-synchronous grammars."""

import numpy as np

from libc.math cimport exp, log1p
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t
from libc.string cimport memset

from qgfast.experts.grammar.configurations cimport MOST_SLOTS
from qgfast.experts.grammar.inside cimport (
    Both, Chart, Factors, add, cell, group_weight, inside, load_word, over, prepare, relation,
    rescale, same, times,
)
from qgfast.lexicon._pairs cimport NODES, Lookup, Pairs, Text, Token


cdef struct Adjoints:
    Both slots[MOST_SLOTS]
    Both parents[NODES]     # the expected number of words whose parent is aligned to each node
    Both words[NODES]       # and of words that are aligned to it


cdef struct Choices:
    double values[MOST_SLOTS]
    int16_t nodes[MOST_SLOTS]


cdef Factors factors_of(tables) except *:
    cdef const double[:, ::1] configurations = tables[0], masks = tables[4]
    cdef const double[:, :, ::1] labels = tables[1], tags = tables[2], entities = tables[3]
    return Factors(
        <Both*> &configurations[0, 0], <Both*> &labels[0, 0, 0], <Both*> &tags[0, 0, 0],
        <Both*> &entities[0, 0, 0], <Both*> &masks[0, 0],
        configurations.shape[0], tags.shape[1], entities.shape[1],
    )


cdef inline void count(Both* total, Both amount) noexcept nogil:
    total[0] = add(total[0], amount)


cdef inline Both ratio(Both a, Both b) noexcept nogil:
    return Both(a.p / b.p if b.p > 1e-290 else 0, a.n / b.n if b.n > 1e-290 else 0)


cdef void outside(Chart* c, Both weight, Adjoints* back, Factors* used) noexcept nogil:
    """After `inside`, turn each row into `weight` times its word's alignment posterior, top down.

    `used` gains the expected number of times that each factor is used.
    """
    cdef int step, i, k, t, slot, kind, width = c.circuit.leaves
    cdef const Token* word
    cdef const Both* labels
    cdef const Both* parent
    cdef Both share, flow
    c.rows[0] = weight
    for k in range(width):
        back.parents[k], back.words[k] = same(0), same(0)
    for step in range(1, c.target.size + 1):
        i = c.target_order.nodes[step]
        word, labels = &c.target.tokens[i], load_word(c, i)
        parent = c.rows + word.head * width
        for slot in range(c.circuit.slots):
            back.slots[slot] = same(0)
        for k in range(width if word.head else 1):
            count(&back.parents[k], parent[k])
            share = ratio(parent[k], cell(c, labels, k))
            for t in range(c.circuit.starts[k], c.circuit.starts[k + 1]):
                slot, kind = c.circuit.terms[t].slot, c.circuit.terms[t].configuration
                flow = times(share, times(c.weights[t], labels[kind]))
                count(&back.slots[slot], flow)
                count(
                    &used.labels[word.label * used.configuration_count + kind],
                    times(flow, c.slots[slot]),
                )
        for slot in range(c.circuit.slots - 1, width - 1, -1):
            count(&back.slots[c.circuit.additions[slot].first], back.slots[slot])
            count(&back.slots[c.circuit.additions[slot].second], back.slots[slot])
        for k in range(width):
            flow = times(back.slots[k], c.slots[k])
            c.rows[i * width + k] = flow
            count(&back.words[k], flow)
            count(&used.tags[word.tag * used.tag_columns + c.tags[k]], flow)
            count(&used.entities[word.entity * used.entity_columns + c.entities[k]], flow)
            if k:
                count(&used.masks[relation(c, k, i)], flow)


cdef void count_normalisers(Chart* c, const Adjoints* back, Factors* used) noexcept nogil:
    """Subtract the uses that Eq. 12 and Eq. 14 would expect, whose outcomes vary by node."""
    cdef const Lookup* x = c.lookup
    cdef const Both* masks = c.factors.masks
    cdef const Token* word
    cdef Both share
    cdef uint32_t at
    cdef int k, t
    for k in range(c.circuit.leaves):
        for t in range(c.circuit.starts[k], c.circuit.starts[k + 1]):
            share = times(c.weights[t], same(-c.circuit.sizes[c.circuit.terms[t].slot]))
            count(
                &used.configurations[c.circuit.terms[t].configuration],
                times(back.parents[k], share),
            )
    for k in range(1, c.circuit.leaves):
        word, share = &c.source.tokens[k], over(times(back.words[k], same(-1)), c.normalisers[k])
        count(&used.masks[0], times(share, masks[0]))
        if word.identity:
            count(&used.masks[word.identity], times(share, masks[word.identity]))
        for at in range(x.group_offsets[word.family], x.group_offsets[word.family + 1]):
            if group_weight(x, word, at) > 0:
                count(&used.masks[x.group_masks[at]], times(share, masks[x.group_masks[at]]))


cdef void viterbi(Chart* c, Choices* best, int32_t* back, int32_t* out) noexcept nogil:
    """Run the recursion with max for sum, under G_p. `out` gets (k, configuration, mask) a word."""
    cdef int step, i, k, t, slot, first, second, winner, width = c.circuit.leaves
    cdef const Both* labels
    cdef Both* row
    cdef double value, top, total
    for step in range(c.target.size, 0, -1):
        i = c.target_order.nodes[step]
        for k in range(width):
            best.values[k], best.nodes[k] = c.rows[i * width + k].p, k
        for slot in range(width, c.circuit.slots):
            first, second = c.circuit.additions[slot].first, c.circuit.additions[slot].second
            winner = first if best.values[first] >= best.values[second] else second
            best.values[slot], best.nodes[slot] = best.values[winner], best.nodes[winner]
        labels = c.factors.labels + c.target.tokens[i].label * c.factors.configuration_count
        row, total = c.rows + c.target.tokens[i].head * width, 0
        for k in range(width if c.target.tokens[i].head else 1):
            top = -1
            for t in range(c.circuit.starts[k], c.circuit.starts[k + 1]):
                slot = c.circuit.terms[t].slot
                value = c.weights[t].p * labels[c.circuit.terms[t].configuration].p
                if value * best.values[slot] > top or t == c.circuit.starts[k]:
                    top, back[i * width + k] = value * best.values[slot], t << 16 | best.nodes[slot]
            row[k] = same(row[k].p * top)
            total += row[k].p
        rescale(row, width if c.target.tokens[i].head else 1, same(total))
    for step in range(1, c.target.size + 1):
        i = c.target_order.nodes[step]
        k = c.target.tokens[i].head
        winner = back[i * width + (out[3 * (k - 1)] if k else 0)]
        k = winner & 0xFFFF
        out[3 * i - 3], out[3 * i - 2] = k, c.circuit.terms[winner >> 16].configuration
        out[3 * i - 1] = relation(c, k, i) if k else 0


cdef inline double log_add(double a, double b) noexcept nogil:
    return a if a == b and a < -1e308 else max(a, b) + log1p(exp(min(a, b) - max(a, b)))


cdef inline double base_score(Text text, const double[:, ::1] base) noexcept nogil:
    """Return the factors of Eq. 16 that do not cancel."""
    cdef double total = 0
    cdef int i
    for i in range(1, text.size + 1):
        total += base[0, text.tokens[i].tag] + base[1, text.tokens[i].entity]
        total += base[2, text.tokens[i].label]
    return total


cdef class Inference:
    """Working memory for one block of pairs on one thread."""

    cdef Factors factors
    cdef Pairs pairs
    cdef Chart* chart
    cdef list memory

    def __init__(self, tables, Pairs pairs):
        self.memory, self.pairs, self.factors = [tables], pairs, factors_of(tables)
        self.chart = <Chart*> self.allocate(sizeof(Chart))
        self.chart.factors, self.chart.lookup = &self.factors, pairs.lookup
        self.chart.rows = <Both*> self.allocate((pairs.longest + 1) ** 2 * sizeof(Both))
        self.chart.members = <int*> self.allocate(self.factors.configuration_count * sizeof(int))
        memset(self.chart.members, 0, self.factors.configuration_count * sizeof(int))

    cdef void* allocate(self, size) except NULL:
        cdef uint8_t[::1] view = np.empty(int(size), np.uint8)
        self.memory.append(view)
        return &view[0]

    cdef void begin(self, Py_ssize_t p, int way) noexcept nogil:
        """Prepare the chart. Way 0 generates the right text from the left one."""
        prepare(self.chart, &self.pairs.pairs[p], way != self.pairs.pairs[p].swapped)

    def score(
        self, const double[:, ::1] base, double prior, double[:, :, ::1] terms, double[::1] out
    ):
        """Write Eq. 2's log terms as [pair, way, class], and the posterior log-odds."""
        cdef Py_ssize_t p
        cdef int way
        cdef Both term
        with nogil:
            for p in range(self.pairs.size):
                for way in range(2):
                    self.begin(p, way)
                    term = add(inside(self.chart), same(base_score(self.chart.source, base)))
                    terms[p, way, 0], terms[p, way, 1] = term.p, term.n
                out[p] = prior + (
                    log_add(terms[p, 0, 0], terms[p, 1, 0])
                    - log_add(terms[p, 0, 1], terms[p, 1, 1])
                )

    def count(self, const double[:, :, ::1] weights, counts):
        """Add to `counts`, shaped like the tables, each term's expected counts times its weight."""
        cdef Factors used = factors_of(counts)
        cdef Adjoints* back = <Adjoints*> self.allocate(sizeof(Adjoints))
        cdef Py_ssize_t p
        cdef int way
        cdef Both weight
        with nogil:
            for p in range(self.pairs.size):
                for way in range(2):
                    weight = Both(weights[p, way, 0], weights[p, way, 1])
                    if abs(weight.p) + abs(weight.n) > 1e-10:
                        self.begin(p, way)
                        inside(self.chart)
                        outside(self.chart, weight, back, &used)
                        count_normalisers(self.chart, back, &used)

    def align(self, counts):
        """Yield each pair's best alignment of right words to left ones, and all posteriors."""
        cdef Factors used = factors_of(counts)
        cdef Adjoints* back = <Adjoints*> self.allocate(sizeof(Adjoints))
        cdef Choices* best = <Choices*> self.allocate(sizeof(Choices))
        cdef int32_t* choices = <int32_t*> self.allocate((self.pairs.longest + 1) ** 2 * 4)
        cdef int32_t[:, ::1] links
        cdef double[:, ::1] posteriors
        cdef Py_ssize_t p
        cdef int i, k
        for p in range(self.pairs.size):
            self.begin(p, 0)
            links = np.empty((self.chart.target.size, 3), np.int32)
            posteriors = np.empty((self.chart.target.size, self.chart.circuit.leaves))
            with nogil:
                viterbi(self.chart, best, choices, &links[0, 0])
                self.begin(p, 0)
                inside(self.chart)
                outside(self.chart, same(1), back, &used)
                for i in range(posteriors.shape[0]):
                    for k in range(posteriors.shape[1]):
                        posteriors[i, k] = self.chart.rows[(i + 1) * posteriors.shape[1] + k].p
            yield links.base, posteriors.base

    def configurations(self, Py_ssize_t p):
        """Return the configuration of every (l, k) in a pair's left text, as the sums encode it."""
        if not 0 <= p < self.pairs.size:
            raise IndexError(p)
        self.begin(p, 0)
        cdef int width = self.chart.circuit.leaves, node, t, slot
        table = np.full((width, width), -1)
        for node in range(width):
            for t in range(self.chart.circuit.starts[node], self.chart.circuit.starts[node + 1]):
                pending = [self.chart.circuit.terms[t].slot]
                for slot in pending:
                    if slot < width:
                        table[node, slot] = self.chart.circuit.terms[t].configuration
                    else:
                        pending.append(self.chart.circuit.additions[slot].first)
                        pending.append(self.chart.circuit.additions[slot].second)
        return table
