# The outside pass: the inside pass run backwards, for posteriors and expected counts.
from libc.stdint cimport uint32_t
from libc.string cimport memset

from qgfast.experts.grammar.chart cimport (
    LANES, Both, Chart, Factors, Link, add, group_weight, over, relation, same, times,
)
from qgfast.experts.grammar.configurations cimport MOST_SLOTS, Addition, Term
from qgfast.experts.grammar.inside cimport (
    Four, Group, Lanes, One, Three, Two, evaluate, head_width, join,
)
from qgfast.lexicon._pairs cimport NODES, Lookup, Token


cdef struct Adjoints:
    Both slots[MOST_SLOTS * LANES]
    Both parents[NODES]     # the expected number of words whose parent is aligned to each node
    Both words[NODES]       # and of words that are aligned to it


cdef inline void count(Both* total, Both amount) noexcept nogil:
    total[0] = add(total[0], amount)


cdef inline Both ratio(Both a, Both b) noexcept nogil:
    return Both(a.p / b.p if b.p > 1e-290 else 0, a.n / b.n if b.n > 1e-290 else 0)


cdef inline void flow_back(
    const Chart* c, const Group* group, int width, Both* back, Factors* used, Lanes* _
) noexcept nogil:
    """Send the shares that `cells` holds back through the circuit, and count Eq. 9's uses."""
    cdef Py_ssize_t node, t, slot, lane, lanes = sizeof(Lanes)
    cdef const Both* labels[LANES]
    cdef Both* uses[LANES]
    cdef Both shares[LANES]
    cdef const Both* slots = c.slots
    cdef Both flow, weight
    cdef Addition addition
    cdef Term term
    for lane in range(lanes):
        labels[lane] = group.labels[lane]
        uses[lane] = used.labels + (group.labels[lane] - c.factors.labels)
    memset(back, 0, c.circuit.slots * LANES * sizeof(Both))
    for node in range(width):
        for lane in range(lanes):
            shares[lane] = c.cells[node * LANES + lane]
        for t in range(c.circuit.starts[node], c.circuit.starts[node + 1]):
            term, weight = c.circuit.terms[t], c.weights[t]
            slot = term.slot * LANES
            for lane in range(lanes):
                flow = times(shares[lane], times(weight, labels[lane][term.configuration]))
                count(&back[slot + lane], flow)
                count(&uses[lane][term.configuration], times(flow, slots[slot + lane]))
    for slot in range(c.circuit.slots - 1, c.circuit.leaves - 1, -1):
        addition = c.circuit.additions[slot]
        for lane in range(lanes):
            flow = back[slot * LANES + lane]
            count(back + addition.first * LANES + lane, flow)
            count(back + addition.second * LANES + lane, flow)


cdef inline void share_out(const Chart* c, const Group* group, Adjoints* back) noexcept nogil:
    """Turn each cell into its head's posterior over it."""
    cdef Py_ssize_t lane, k, width
    cdef const Both* parent
    for lane in range(group.size):
        parent = c.rows + c.target.tokens[group.words[lane]].head * c.circuit.leaves
        width = head_width(c, group.words[lane])
        for k in range(width):
            count(&back.parents[k], parent[k])
            c.cells[k * LANES + lane] = ratio(parent[k], c.cells[k * LANES + lane])
        for k in range(width, c.circuit.leaves):
            c.cells[k * LANES + lane] = same(0)


cdef inline void outside(Chart* c, Both weight, Adjoints* back, Factors* used) noexcept nogil:
    """After `inside`, turn each row into `weight` times its word's alignment posterior, top down.

    `used` gains the expected number of times that each label is used.
    """
    cdef Py_ssize_t lane, k, width = c.circuit.leaves, step = 1
    cdef Group group
    cdef Both* row
    c.rows[0] = weight
    memset(back.parents, 0, width * sizeof(Both))
    while step <= c.target.size:
        group.size = 0
        while step <= c.target.size and join(c, &group, c.target_order.nodes[step]):
            step += 1
        evaluate(c, &group)
        share_out(c, &group, back)
        k = head_width(c, group.words[group.size - 1])
        if group.size == 1:
            flow_back(c, &group, k, back.slots, used, <One*> NULL)
        elif group.size == 2:
            flow_back(c, &group, k, back.slots, used, <Two*> NULL)
        elif group.size == 3:
            flow_back(c, &group, k, back.slots, used, <Three*> NULL)
        else:
            flow_back(c, &group, k, back.slots, used, <Four*> NULL)
        for lane in range(group.size):
            row = c.rows + group.words[lane] * width
            for k in range(width):
                row[k] = times(back.slots[k * LANES + lane], row[k])


cdef inline void count_emissions(const Chart* c, Adjoints* back, Factors* used) noexcept nogil:
    """After `outside`, count the uses of Eq. 10-12."""
    cdef Py_ssize_t n, i, k, width = c.circuit.leaves
    cdef const Both* row
    cdef Both* tags
    cdef Both* entities
    cdef Both unlinked = same(0)
    cdef Link link
    memset(back.words, 0, width * sizeof(Both))
    for i in range(1, c.target.size + 1):
        row = c.rows + i * width
        tags = used.tags + c.target.tokens[i].tag * used.tag_columns
        entities = used.entities + c.target.tokens[i].entity * used.entity_columns
        for k in range(width):
            count(&back.words[k], row[k])
            count(&tags[c.tags[k]], row[k])
            count(&entities[c.entities[k]], row[k])
    for k in range(1, width):
        unlinked = add(unlinked, back.words[k])
    for n in range(c.links.size):
        link = c.links.items[n]
        k, i = link.b if c.backwards else link.a, link.a if c.backwards else link.b
        count(&used.masks[relation(c, k, i)], c.rows[i * width + k])
        unlinked = add(unlinked, times(c.rows[i * width + k], same(-1)))
    count(&used.masks[0], unlinked)


cdef inline void count_normalisers(Chart* c, const Adjoints* back, Factors* used) noexcept nogil:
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
