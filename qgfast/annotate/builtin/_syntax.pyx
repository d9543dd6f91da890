"""The greedy tagger and the arc-hybrid parser. Given the teacher's answers, they train instead."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from qgfast.annotate.builtin cimport attributes as at
from qgfast.annotate.builtin._network cimport MOST_OUTCOMES, Activation, Network
from qgfast.annotate.builtin.attributes cimport attribute_t

# The tokens that features can refer to, in the order in which the loops below fill them in.
TAGGER_PLACES = ("-3", "-2", "-1", "0", "+1", "+2", "+3")
PARSER_PLACES = (
    "s0", "s1", "s2", "s3", "b0", "b1", "b2", "b3", "s0-1", "s0+1", "b0-1",
    "s0.left", "s0.left2", "s0.right", "s0.right2", "s1.left", "s1.right", "s1.right2",
    "b0.left", "b0.left2", "s0.right.right", "state",
)
ATTRIBUTE_NAMES = (
    "word", "class", "other_class", "shape", "prefix", "short_suffix", "long_suffix", "tag",
    "entity", "tag_entity", "starts_sentence", "lemma", "label", "label_tag", "valence",
    "distances",
)

cdef enum:
    SHIFT, LEFT, RIGHT

cdef enum:
    # The columns of the teacher's answers.
    GOLD_TAG, GOLD_ENTITY, GOLD_START, GOLD_HEAD, GOLD_LABEL, GOLD_COLUMNS

cdef attribute_t NOBODY[at.ATTRIBUTES]


cdef struct Node:
    # Sentence positions count from 1; node 0 stands for "none".
    int32_t stack       # the token at this depth of the stack
    int32_t left, left2, right, right2      # the outermost children so far
    int32_t lefts, rights


cdef inline int decide(
    Network network, Activation* state, int head, int count, const int32_t* gold
) noexcept nogil:
    """Choose among a head's outcomes, of which `gold`, if there is one, is the right one."""
    cdef uint8_t right[MOST_OUTCOMES]
    if gold:
        memset(right, 0, count)
        right[gold[0]] = 1
    return network.choose(state, head, count, 0, right)


cdef void tag_text(
    Network network, attribute_t* tokens, int64_t size, const int32_t* gold
) noexcept nogil:
    cdef const attribute_t* context[7]
    cdef Activation state
    cdef attribute_t* token
    cdef const int32_t* answer
    cdef int64_t i, j
    cdef int tags = network.edges[1], entities = network.edges[2] - tags
    for i in range(size):
        for j in range(i - 3, i + 4):
            context[j - i + 3] = tokens + j * at.ATTRIBUTES if 0 <= j < size else NOBODY
        network.activate(context, &state)
        token, answer = tokens + i * at.ATTRIBUTES, gold + i * GOLD_COLUMNS if gold else NULL
        token[<int> at.TAG] = 1 + decide(network, &state, 0, tags, answer)
        answer += gold != NULL
        token[<int> at.ENTITY] = 1 + decide(network, &state, 1, entities, answer)
        answer += gold != NULL
        token[<int> at.STARTS_SENTENCE] = i == 0 or decide(network, &state, 2, 2, answer)
        token[<int> at.TAG_ENTITY] = token[<int> at.TAG] * entities + token[<int> at.ENTITY]
        network.finish(&state)


cdef inline int32_t gold_head(const int32_t* gold, int32_t token, int32_t size) noexcept nogil:
    """The teacher's heads are relative; its root points to itself, and here to the end."""
    cdef int32_t step = gold[(token - 1) * GOLD_COLUMNS + GOLD_HEAD]
    return token + step if step else size + 1


cdef void oracle(
    const int32_t* gold, const Node* nodes, int32_t depth, int32_t b0, int32_t size,
    unsigned banned, uint8_t* right,
) noexcept nogil:
    """Mark the moves that lose the fewest of the teacher's arcs (Goldberg & Nivre 2013)."""
    cdef int32_t i, least = size + 2, s0 = nodes[depth].stack, s1 = nodes[depth - 1].stack
    cdef int32_t head = gold_head(gold, s0, size)
    cdef int32_t costs[3]
    costs[<int> SHIFT] = 0
    costs[<int> LEFT] = head == s1 or head > b0
    costs[<int> RIGHT] = head >= b0
    for i in range(b0, size + 1):
        costs[<int> LEFT] += gold_head(gold, i, size) == s0
        costs[<int> RIGHT] += gold_head(gold, i, size) == s0
    for i in range(1, depth + 1):
        costs[<int> SHIFT] += gold_head(gold, nodes[i].stack, size) == b0
        costs[<int> SHIFT] += i < depth and gold_head(gold, b0, size) == nodes[i].stack
    for i in range(3):
        least = least if banned >> i & 1 else min(least, costs[i])
    for i in range(3):
        right[i] = costs[i] == least and not banned >> i & 1


cdef inline int32_t gap(int32_t distance) noexcept nogil:
    return min(distance, 4) + (distance > 5) + (distance > 8) + (distance > 14)


cdef inline void look(
    attribute_t* tokens, const Node* nodes, int32_t depth, int32_t b0, int32_t size,
    attribute_t* whole, const attribute_t** context,
) noexcept nogil:
    """Point `context` at the tokens named in PARSER_PLACES."""
    cdef int32_t i, s0 = nodes[depth].stack, s1 = nodes[depth - 1].stack
    cdef int32_t[21] places = [
        s0, s1, nodes[max(depth - 2, 0)].stack, nodes[max(depth - 3, 0)].stack,
        b0, b0 + 1, b0 + 2, b0 + 3, s0 - 1, s0 + 1, b0 - 1,
        nodes[s0].left, nodes[s0].left2, nodes[s0].right, nodes[s0].right2,
        nodes[s1].left, nodes[s1].right, nodes[s1].right2,
        nodes[b0].left, nodes[b0].left2, nodes[nodes[s0].right].right,
    ]
    for i in range(21):
        context[i] = tokens + (places[i] - 1) * at.ATTRIBUTES if 0 < places[i] <= size else NOBODY
    whole[<int> at.DISTANCES] = (gap(b0 - s0) * 8 + (gap(s0 - s1) if s1 else 0)) * 6 + min(depth, 5)
    context[21] = whole


cdef inline void attach(Node* parent, int32_t child, bint left, attribute_t* token) noexcept nogil:
    if left:
        parent.left, parent.left2, parent.lefts = child, parent.left, parent.lefts + 1
    else:
        parent.right, parent.right2, parent.rights = child, parent.right, parent.rights + 1
    token[<int> at.VALENCE] = 5 * min(parent.lefts, 4) + min(parent.rights, 4)


cdef void parse_sentence(
    Network network, attribute_t* tokens, int32_t size, int32_t base, int tags, Node* nodes,
    int32_t* heads, const int32_t* gold,
) noexcept nogil:
    """Parse with one root, which keeps head 0 and label 0. `base` is added to the other heads."""
    cdef const attribute_t* context[22]
    cdef attribute_t whole[at.ATTRIBUTES]
    cdef Activation state
    cdef uint8_t right[3]
    cdef attribute_t* token
    cdef const int32_t* answer
    cdef int32_t s0, head, depth = 0, b0 = 1
    cdef int move, labels = network.edges[2] - network.edges[1]
    cdef unsigned banned
    memset(nodes, 0, (size + 2) * sizeof(Node))
    memset(whole, 0, sizeof(whole))
    while b0 <= size or depth > 1:
        move = SHIFT
        if depth:
            look(tokens, nodes, depth, b0, size, whole, context)
            network.activate(context, &state)
            move = RIGHT
            if b0 <= size:
                banned = (depth == 1) << RIGHT
                if gold:
                    oracle(gold, nodes, depth, b0, size, banned, right)
                move = network.choose(&state, 0, 3, banned, right)
            if move != SHIFT:
                s0 = nodes[depth].stack
                head = b0 if move == LEFT else nodes[depth - 1].stack
                answer = gold + (s0 - 1) * GOLD_COLUMNS + GOLD_LABEL if gold else NULL
                token = tokens + (s0 - 1) * at.ATTRIBUTES
                token[<int> at.LABEL] = 1 + decide(network, &state, move, labels, answer)
                token[<int> at.LABEL_TAG] = token[<int> at.LABEL] * tags + token[<int> at.TAG]
                attach(&nodes[head], s0, move == LEFT, tokens + (head - 1) * at.ATTRIBUTES)
                heads[s0 - 1] = base + head
                depth -= 1
            network.finish(&state)
        if move == SHIFT:
            depth += 1
            nodes[depth].stack = b0
            b0 += 1
    heads[nodes[1].stack - 1] = 0


def tag(
    Network network, attribute_t[:, ::1] tokens, const int64_t[::1] bounds,
    const int64_t[::1] rows, const int32_t[:, ::1] gold=None,
):
    """Fill in the tags, entity types and sentence starts of the given texts."""
    cdef int64_t i, first, size
    cdef const int32_t* answers = NULL
    with nogil:
        for i in range(rows.shape[0]):
            first = bounds[rows[i]]
            size = bounds[rows[i] + 1] - first
            if size:
                if gold is not None:
                    answers = &gold[first, 0]
                tag_text(network, &tokens[first, 0], size, answers)


def parse(
    Network network, attribute_t[:, ::1] tokens, const int64_t[::1] bounds,
    const int64_t[::1] rows, int tags, int32_t[:, ::1] nodes, int32_t[::1] heads,
    const int32_t[:, ::1] gold=None,
):
    """Fill in heads and labels. `nodes` is scratch: 7 columns, two rows more than any text."""
    cdef int64_t i, first, start, end
    cdef const int32_t* answers = NULL
    with nogil:
        for i in range(rows.shape[0]):
            first = start = bounds[rows[i]]
            for end in range(first + 1, bounds[rows[i] + 1] + 1):
                if end == bounds[rows[i] + 1] or tokens[end, <int> at.STARTS_SENTENCE]:
                    if gold is not None:
                        answers = &gold[start, 0]
                    parse_sentence(
                        network, &tokens[start, 0], <int32_t> (end - start),
                        <int32_t> (start - first), tags, <Node*> &nodes[0, 0], &heads[start],
                        answers,
                    )
                    start = end
