"""The semantic kernel's slow twin: the same integers, a word at a time."""

import numpy as np

from qgfast.experts.semantic._semantic import SIZES
from qgfast.vectors.words import TOPIC

ONE, LIMIT, KEY = SIZES["one"], SIZES["limit"], SIZES["key"]
TURNED = {5: 6, 6: 5}


def clamp(x, floor=-LIMIT):
    return np.clip(x, floor, LIMIT)


def dense(network, name, x, floor=-LIMIT):
    weights, biases = network.layers[name]
    return clamp((x @ weights.T.astype(np.int64) + biases) >> 10, floor)


def bordered(x):
    return np.pad(x, [(1, 1)] + [(0, 0)] * (x.ndim - 1))


def with_context(network, name, x, heads):
    around = bordered(x)
    return clamp(
        x + dense(network, name, np.hstack([around[:-2], x, around[2:], around[heads]]), 0)
    )


def word_class(rank):
    if rank < 1500:
        return rank if rank >= 0 else SIZES["words"] - 1
    return min(1500 + int(np.log2(rank / 1500)), SIZES["words"] - 2)


class Text:
    def __init__(self, network, vectors, trees, maps):
        found, ranks = vectors.look_up(trees.words)
        self.vectors, self.heads, self.size = found.astype(np.int64), trees.heads, len(found)
        x = dense(network, "embed", self.vectors)
        x += network.tables["words"][[word_class(rank) for rank in ranks]]
        for name, mapping in zip(("tags", "entities", "labels"), maps, strict=True):
            self.labels = mapping[getattr(trees, name).ids]
            x += network.tables[name][self.labels]
        self.states = with_context(network, "context", clamp(x), self.heads)
        self.keys = dense(network, "key", self.states)
        self.above = [0, *self.heads]


def cornered(matrix):
    out = np.pad(matrix, 1)
    out[0, 0] = out[-1, -1] = ONE
    return out


def run(network, a, b, relations, features):
    """Return both directions, and each text's harms."""
    topic = cornered(a.vectors[:, :TOPIC] @ b.vectors[:, :TOPIC].T >> 8)
    meaning = a.vectors[:, TOPIC:] @ b.vectors[:, TOPIC:].T >> 8
    places = [np.arange(1, t.size + 1) * ((ONE << 8) // t.size) for t in (a, b)]
    terms = [topic[1:-1, 1:-1], meaning, topic[np.ix_(a.heads, b.heads)], topic[:-2, :-2]]
    terms += [topic[2:, 2:], np.abs(places[0][:, None] - places[1]) >> 8]
    attention, reach = network.tables["attention"].astype(np.int64), SIZES["score_range"]
    scores = np.tensordot(attention[:6], terms, 1) >> 8
    scores += (a.keys[:, :KEY] @ b.keys[:, :KEY].T >> 8) + attention[6:][relations]

    def exponential(x):
        steps = (np.clip(x, -reach, reach - 1) + reach) // SIZES["score_step"]
        return network.tables["exponentials"][steps].astype(np.int64)

    def shares(weights, text):
        totals = weights.sum(1) + exponential(text.keys[:, KEY])
        scaled = weights * ((ONE << 40) // totals)[:, None] >> 40
        return cornered(np.maximum(scaled - SIZES["ignored_share"], 0))

    weights = exponential(scores)
    first, second = shares(weights, a), shares(weights.T, b)
    turned = np.vectorize(lambda relation: TURNED.get(relation, relation))(relations.T)
    results = [
        compared(network, a, b, first, second.T, topic, meaning, relations),
        compared(network, b, a, second, first.T, topic.T, meaning.T, turned),
    ]
    pooled = [np.hstack([x.max(0), clamp(x.sum(0) >> 3), x.sum(0) // len(x)]) for x in results]
    joined = np.array([np.hstack([*order, features]) for order in (pooled, pooled[::-1])])
    directions = dense(network, "output", dense(network, "top", joined, 0))[:, 0]
    return directions, [dense(network, "harm", x)[:, 0] for x in results]


def compared(network, own, other, shares, returned, topic, meaning, relations):
    rows = []
    for i, state in enumerate(own.states, 1):
        sums = np.zeros(SIZES["match"], np.int64)
        for j in range(1, other.size + 1):
            heads = own.above[i], other.above[j]
            sums[:10] += shares[i, j] * np.array([
                topic[i, j], meaning[i - 1, j - 1], topic[heads], ONE, returned[i, j],
                ONE * (own.labels[i - 1] == other.labels[j - 1]), shares[heads],
                shares[own.above[heads[0]], other.above[heads[1]]],
                shares[i - 1, j - 1], shares[i + 1, j + 1],
            ])  # fmt: skip
            sums[12 + relations[i - 1, j - 1]] += shares[i, j] * ONE
        sums[10:12] = ONE * returned[i].sum(), ONE * max(meaning[i - 1].max(), -ONE)
        partner = shares[i, 1:-1] @ other.states >> 8
        parts = state, partner, np.abs(state - partner), state * partner >> 8, sums >> 8
        rows.append(clamp(np.hstack(parts)))
    return with_context(network, "spread", dense(network, "compare", np.array(rows), 0), own.heads)
