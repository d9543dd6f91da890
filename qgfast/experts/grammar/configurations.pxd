# Table 1, compiled for one source tree into sums that every target word shares.
#
# For a parent aligned to l, Eq. 6 sums a value v[k] over the source nodes k in each configuration.
# Siblings, c-command and "other" hold most nodes, but their sums can be built from those of l's
# neighbours with O(m) additions in all. Nothing is subtracted, since v spans hundreds of orders
# of magnitude. Slots 0 to m hold v, and each addition fills one further slot.
from libc.stdint cimport int16_t

from qgfast.lexicon._pairs cimport NODES, Text

cdef enum:
    CHILD_NULL, ROOT, PARENT_NULL, SAME_NODE, SIBLINGS, C_COMMAND, OTHER
    LABELLED    # then parent-child, child-parent and grandparent-grandchild, for each label

cdef enum:
    EMPTY = -1
    MOST_SLOTS = 20 * NODES
    MOST_TERMS = 8 * NODES


cdef struct Addition:
    int16_t first, second


cdef struct Term:
    int slot
    int configuration


cdef struct Order:
    # Nodes breadth first from the wall; node i's children are nodes[first[i]:last[i]].
    int16_t nodes[NODES]
    int16_t first[NODES]
    int16_t last[NODES]


cdef struct Circuit:
    int leaves, slots, term_count
    Addition additions[MOST_SLOTS]      # by the slot that they fill
    int16_t sizes[MOST_SLOTS]           # how many nodes each slot sums
    Term terms[MOST_TERMS]
    int starts[NODES + 1]               # node l's terms are terms[starts[l]:starts[l + 1]]


cdef inline void arrange(Text text, Order* order) noexcept nogil:
    cdef int i, node, child, filled = 1
    cdef int16_t eldest[NODES]
    cdef int16_t following[NODES]
    for i in range(text.size + 1):
        eldest[i] = 0
    for i in range(text.size, 0, -1):
        following[i], eldest[text.tokens[i].head] = eldest[text.tokens[i].head], i
    order.nodes[0] = 0
    for i in range(text.size + 1):
        node = order.nodes[i]
        order.first[node], child = filled, eldest[node]
        while child:
            order.nodes[filled], child = child, following[child]
            filled += 1
        order.last[node] = filled


cdef inline int plus(Circuit* c, int first, int second) noexcept nogil:
    if first == EMPTY or second == EMPTY:
        return max(first, second)
    c.additions[c.slots] = Addition(first, second)
    c.sizes[c.slots] = c.sizes[first] + c.sizes[second]
    c.slots += 1
    return c.slots - 1


cdef inline int sum_children(
    Circuit* c, const Order* order, int node, const int16_t* values, int16_t* siblings
) noexcept nogil:
    """Sum a value over a node's children, and for each child over the other children."""
    cdef int i, total = EMPTY, after = EMPTY
    for i in range(order.first[node], order.last[node]):
        siblings[order.nodes[i]] = total
        total = plus(c, total, values[order.nodes[i]])
    for i in range(order.last[node] - 1, order.first[node] - 1, -1):
        siblings[order.nodes[i]] = plus(c, siblings[order.nodes[i]], after)
        if i > order.first[node]:
            after = plus(c, after, values[order.nodes[i]])
    return total


cdef inline void add_term(Circuit* c, int slot, int configuration) noexcept nogil:
    if slot != EMPTY:
        c.terms[c.term_count] = Term(slot, configuration)
        c.term_count += 1


cdef inline void compile_source(Text source, const Order* order, Circuit* c) noexcept nogil:
    # Each array holds, for every node, the slot with the sum of v over the nodes named.
    cdef int16_t itself[NODES]
    cdef int16_t children[NODES]
    cdef int16_t below[NODES]       # descendants
    cdef int16_t below2[NODES]      # descendants two or more levels down
    cdef int16_t below3[NODES]
    cdef int16_t siblings[NODES]
    cdef int16_t nephews[NODES]     # descendants of siblings
    cdef int16_t lineage[NODES]     # children of ancestors, the wall's excepted
    cdef int16_t uncles[NODES]      # what c-commands the node's children from above
    cdef int16_t far[NODES]         # what is "other" to the node's children
    cdef int i, j, node, parent, child
    c.leaves = c.slots = source.size + 1
    c.term_count = 0
    for i in range(c.leaves):
        itself[i], c.sizes[i] = i, 1
    for i in range(source.size, -1, -1):
        node = order.nodes[i]
        children[node] = sum_children(c, order, node, itself, siblings)
        below2[node] = sum_children(c, order, node, below, nephews)
        below[node], below3[node] = plus(c, children[node], below2[node]), EMPTY
        for j in range(order.first[node], order.last[node]):
            below3[node] = plus(c, below3[node], below2[order.nodes[j]])
    for i in range(1, c.leaves):
        node = order.nodes[i]
        parent = source.tokens[node].head
        if not parent:
            lineage[node], uncles[node] = EMPTY, EMPTY
            far[node] = plus(c, siblings[node], nephews[node])
        elif children[node] != EMPTY:
            lineage[node] = plus(c, children[parent], lineage[parent])
            uncles[node] = plus(c, siblings[node], lineage[parent])
            far[node] = plus(c, nephews[node], far[parent])
            if not source.tokens[parent].head:
                far[node] = plus(c, far[node], parent)

    c.starts[0] = 0
    add_term(c, 0, CHILD_NULL)
    add_term(c, children[0], ROOT)
    add_term(c, below2[0], PARENT_NULL)
    for node in range(1, c.leaves):
        c.starts[node], parent = c.term_count, source.tokens[node].head
        add_term(c, 0, CHILD_NULL)
        add_term(c, node, SAME_NODE)
        add_term(c, siblings[node], SIBLINGS)
        for i in range(order.first[node], order.last[node]):
            child = order.nodes[i]
            add_term(c, child, LABELLED + 3 * source.tokens[child].label)
            for j in range(order.first[child], order.last[child]):
                add_term(c, order.nodes[j], LABELLED + 3 * source.tokens[order.nodes[j]].label + 2)
        if parent:
            add_term(c, parent, LABELLED + 3 * source.tokens[node].label + 1)
            add_term(c, plus(c, plus(c, below3[node], nephews[node]), uncles[parent]), C_COMMAND)
            add_term(c, far[parent], OTHER)
        else:
            add_term(c, plus(c, below3[node], nephews[node]), OTHER)
    c.starts[c.leaves] = c.term_count
