# The inside pass (Eq. 5 and 6) with the factors of Eq. 7-15, for both classes at once.
#
# Valence and the target's unigram weights are left out: they cancel in the posterior, and
# `Model.log_likelihood` puts them back.
from libc.math cimport frexp, ldexp, log
from libc.stdint cimport uint32_t

from qgfast.experts.grammar.configurations cimport (
    MOST_SLOTS, MOST_TERMS, Circuit, Order, arrange, compile_source,
)
from qgfast.lexicon._pairs cimport NODES, Lookup, Pair, Text, Token, mask_of, mask_t, reverse


cdef extern from "qgfast/experts/grammar/both.h" nogil:
    ctypedef struct Both:
        double p, n
    Both add "both_add" (Both a, Both b)
    Both times "both_multiply" (Both a, Both b)
    Both over "both_divide" (Both a, Both b)


cdef struct Factors:
    # Probabilities, or else the expected counts of their uses. The wall has the last column.
    Both* configurations    # the weights of Eq. 14
    Both* labels            # [target's label, configuration]
    Both* tags              # [target's tag, source's tag]
    Both* entities          # [target's entity, source's entity]
    Both* masks             # the weight of each set of relations
    int configuration_count, tag_columns, entity_columns


cdef struct Chart:
    # Everything about one direction of one pair.
    const Factors* factors
    const Lookup* lookup
    const Pair* pair
    bint backwards          # whether b is the source
    Text source, target
    Order source_order, target_order
    Circuit circuit
    Both weights[MOST_TERMS]        # Eq. 7 times Eq. 8, for any one node of each term
    Both slots[MOST_SLOTS]
    Both normalisers[NODES]         # of Eq. 12
    Both unrelated[NODES]           # Eq. 12 and 13 for a word with no relation
    int tags[NODES]
    int entities[NODES]
    int* members                    # by configuration; all zero between uses
    Both* rows                      # [i, k]: word i's emission from k times its children's C(j, k)


cdef inline Both same(double value) noexcept nogil:
    return Both(value, value)


cdef inline mask_t relation(const Chart* c, int k, int i) noexcept nogil:
    """Return the mask from source word k to target word i."""
    return c.lookup.kept & (
        reverse(mask_of(c.pair, i, k)) if c.backwards else mask_of(c.pair, k, i)
    )


cdef inline double group_weight(const Lookup* x, const Token* word, uint32_t at) noexcept nogil:
    """Weigh the words in one of a source word's groups, the word itself excepted."""
    if x.group_masks[at] == x.own_masks[word.family] & x.kept:
        return <double> x.group_weights[at] - word.weight
    return x.group_weights[at]


cdef inline Both related(const Chart* c, int k, mask_t mask) noexcept nogil:
    """Return Eq. 12 times Eq. 13 for a word that has some relation with source word k."""
    cdef const Token* word = &c.source.tokens[k]
    cdef const Lookup* x = c.lookup
    cdef double weight = word.weight
    cdef uint32_t at
    if mask != word.identity:
        for at in range(x.group_offsets[word.family], x.group_offsets[word.family + 1]):
            if x.group_masks[at] == mask:
                weight = group_weight(x, word, at)
                break
    return over(times(c.factors.masks[mask], same(x.total / weight)), c.normalisers[k])


cdef inline void weigh_words(Chart* c) noexcept nogil:
    cdef const Lookup* x = c.lookup
    cdef const Both* masks = c.factors.masks
    cdef const Token* word
    cdef Both total
    cdef double rest, weight
    cdef uint32_t at
    cdef int k
    c.tags[0], c.entities[0] = c.factors.tag_columns - 1, c.factors.entity_columns - 1
    c.unrelated[0] = same(1)
    for k in range(1, c.source.size + 1):
        word, total, rest = &c.source.tokens[k], masks[0], x.total
        if word.identity:
            total, rest = add(total, masks[word.identity]), rest - word.weight
        for at in range(x.group_offsets[word.family], x.group_offsets[word.family + 1]):
            weight = group_weight(x, word, at)
            if weight > 0:
                total, rest = add(total, masks[x.group_masks[at]]), rest - weight
        c.tags[k], c.entities[k], c.normalisers[k] = word.tag, word.entity, total
        c.unrelated[k] = over(times(masks[0], same(x.total / rest)), total)


cdef inline void weigh_terms(Chart* c) noexcept nogil:
    """Normalise over the distinct configurations open from each l, then over their nodes."""
    cdef const Circuit* circuit = &c.circuit
    cdef const Both* alphas = c.factors.configurations
    cdef Both total
    cdef int node, t, kind
    for node in range(circuit.leaves):
        total = same(0)
        for t in range(circuit.starts[node], circuit.starts[node + 1]):
            kind = circuit.terms[t].configuration
            if not c.members[kind]:
                total = add(total, alphas[kind])
            c.members[kind] += circuit.sizes[circuit.terms[t].slot]
        total = over(same(1), add(total, same(1e-300)))  # every open configuration may be barred
        for t in range(circuit.starts[node], circuit.starts[node + 1]):
            kind = circuit.terms[t].configuration
            c.weights[t] = times(times(alphas[kind], total), same(1.0 / c.members[kind]))
        for t in range(circuit.starts[node], circuit.starts[node + 1]):
            c.members[circuit.terms[t].configuration] = 0


cdef inline void emit(Chart* c) noexcept nogil:
    """Start each target word's row with Eq. 10-13."""
    cdef int i, k, width = c.circuit.leaves
    cdef const Both* tags
    cdef const Both* entities
    cdef Both* row
    cdef Both word
    cdef mask_t mask
    c.rows[0] = same(1)
    for i in range(1, c.target.size + 1):
        row = c.rows + i * width
        tags = c.factors.tags + c.target.tokens[i].tag * c.factors.tag_columns
        entities = c.factors.entities + c.target.tokens[i].entity * c.factors.entity_columns
        for k in range(width):
            mask = relation(c, k, i) if k else 0
            word = related(c, k, mask) if mask else c.unrelated[k]
            row[k] = times(times(tags[c.tags[k]], entities[c.entities[k]]), word)


cdef inline void prepare(Chart* c, const Pair* pair, bint backwards) noexcept nogil:
    c.pair, c.backwards = pair, backwards
    c.source, c.target = pair.b if backwards else pair.a, pair.a if backwards else pair.b
    arrange(c.source, &c.source_order)
    arrange(c.target, &c.target_order)
    compile_source(c.source, &c.source_order, &c.circuit)
    weigh_terms(c)
    weigh_words(c)
    emit(c)


cdef inline const Both* load_word(Chart* c, int i) noexcept nogil:
    """Fill the slots from word i's finished row, and return Eq. 9 for its label."""
    cdef int slot
    cdef const Both* row = c.rows + i * c.circuit.leaves
    for slot in range(c.circuit.leaves):
        c.slots[slot] = row[slot]
    for slot in range(c.circuit.leaves, c.circuit.slots):
        c.slots[slot] = add(
            c.slots[c.circuit.additions[slot].first], c.slots[c.circuit.additions[slot].second]
        )
    return c.factors.labels + c.target.tokens[i].label * c.factors.configuration_count


cdef inline Both cell(const Chart* c, const Both* labels, int node) noexcept nogil:
    """Return C(i, l) of Eq. 6, for the loaded word i and l = node."""
    cdef Both total = same(0)
    cdef int t
    for t in range(c.circuit.starts[node], c.circuit.starts[node + 1]):
        total = add(total, times(
            times(c.weights[t], labels[c.circuit.terms[t].configuration]),
            c.slots[c.circuit.terms[t].slot],
        ))
    return total


cdef inline Both rescale(Both* row, int width, Both total) noexcept nogil:
    """Bring a row back near 1 by a power of two, which is exact, and return the exponents."""
    cdef int k, p = 0, n = 0
    if not (1e-40 < total.p < 1e40 and 1e-40 < total.n < 1e40):
        frexp(total.p, &p)
        frexp(total.n, &n)
        total = Both(ldexp(1, -p), ldexp(1, -n))
        for k in range(width):
            row[k] = times(row[k], total)
    return Both(p, n)


cdef inline Both inside(Chart* c) noexcept nogil:
    """Return log p(target | G(source)). Each child is multiplied into its head's row in turn."""
    cdef int step, i, node, width
    cdef const Both* labels
    cdef Both* row
    cdef Both total, exponents = same(0)
    for step in range(c.target.size, 0, -1):
        i = c.target_order.nodes[step]
        labels, total = load_word(c, i), same(0)
        row = c.rows + c.target.tokens[i].head * c.circuit.leaves
        width = c.circuit.leaves if c.target.tokens[i].head else 1  # the walls are aligned
        for node in range(width):
            row[node] = times(row[node], cell(c, labels, node))
            total = add(total, row[node])
        exponents = add(exponents, rescale(row, width, total))
    return add(Both(log(c.rows[0].p), log(c.rows[0].n)), times(exponents, same(log(2.0))))
