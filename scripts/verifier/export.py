"""Write the tuned verifier as an int8 ONNX graph with a pruned vocabulary.

The graph is built by hand: it reads one pair without padding, takes only the relative positions
that the pair can reach, already projected, and keeps every product with a weight in integers.
"""

import json
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn
from transformers import AutoTokenizer

from qgfast import storage
from qgfast.experts.verifier.transformer import Transformer
from qgfast.storage import Record
from scripts.entailment_pairs import pools
from scripts.shipped_model import corpora
from scripts.verifier.network import BASE, HEADS, SCALE, WIDTH, Network, buckets, by_head

PIECES, LONGEST = 40_000, 512
_WEIGHT_RANGE = 63  # seven bits, so that AVX2's paired sums cannot saturate


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Add a node. An input that is not a name becomes a constant."""
        names = [f"v{len(self.nodes)}_{i}" for i in range(outputs)]
        given = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(operator, given, names, **attributes))
        return names[0] if outputs == 1 else names

    def constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.array(value)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def dense(self, x: str, weight: Tensor, bias: Tensor) -> str:
        values, scales = quantised(weight, _WEIGHT_RANGE)
        arguments = x, values.T.contiguous(), scales[:, 0], "", bias
        return self("DynamicQuantizeMatMul", *arguments, domain="com.microsoft")

    def normed(self, x: str, norm: nn.LayerNorm) -> str:
        return self("LayerNormalization", x, norm.weight, norm.bias, epsilon=norm.eps)

    def gelu(self, x: str) -> str:
        return self("Gelu", x, domain="com.microsoft")

    def unpacked(self, table: Tensor) -> str:
        """Store a table in bytes. The runtime turns it into floats once, when it starts."""
        values, scales = quantised(table, 127)
        return self("Mul", self("Cast", values, to=TensorProto.FLOAT), scales)


def quantised(table: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    scales = table.abs().amax(-1, keepdim=True).clamp(min=1e-8) / limit
    return (table / scales).round().to(torch.int8), scales


def build(network: Network, kept: Tensor) -> bytes:
    g = Graph()
    values, scales = quantised(network.embeddings.word_embeddings.weight[kept], 127)
    looked_up = g("Cast", g("Gather", values, "ids"), to=TensorProto.FLOAT)
    x = g.normed(g("Mul", looked_up, g("Gather", scales, "ids")), network.embeddings.LayerNorm)

    # Row of each distance i - j, counted from the lowest row that this length reaches.
    length = g("Shape", "ids")
    steps = g("Range", 0, g("Squeeze", length), 1)
    distances = g("Sub", g("Unsqueeze", steps, [1]), g("Unsqueeze", steps, [0]))
    table = buckets(torch.arange(1 - LONGEST, LONGEST))
    rows = g("Gather", table, g("Add", distances, LONGEST - 1))
    first, last = (g(name, rows, keepdims=0) for name in ("ReduceMin", "ReduceMax"))
    window = g("Unsqueeze", first, [0]), g("Add", g("Unsqueeze", last, [0]), 1), [1]
    rows, shape = g("Sub", rows, first), g("Concat", [HEADS], length, length, axis=0)
    indices = g("Expand", rows, shape), g("Expand", g("Transpose", rows), shape)
    for layer in network.encoder.layer:
        x = _layer(g, layer, x, network.positions(), window, indices)

    start = g("Gather", x, [0])
    pooled = g.gelu(g.dense(start, network.pooler.weight, network.pooler.bias))
    reduced = (g(name, x, axes=[0]) for name in ("ReduceMean", "ReduceMax"))
    head: Any = network.heads[-1]
    odds = g("Gemm", g("Concat", pooled, *reduced, axis=1), head.weight, head.bias, transB=1)
    ids = helper.make_tensor_value_info("ids", TensorProto.INT64, ["length"])
    output = helper.make_tensor_value_info(g("Squeeze", odds), TensorProto.FLOAT, [2])
    graph = helper.make_graph(g.nodes, "verifier", [ids], [output], g.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def _layer(g: Graph, layer: Any, x: str, positions: Tensor, window: Any, indices: Any) -> str:
    attention, after = layer.attention.self, layer.attention.output
    q, k, v = attention.query_proj, attention.key_proj, attention.value_proj
    weight = torch.cat([SCALE * q.weight, k.weight, v.weight])
    projected = g.dense(x, weight, torch.cat([SCALE * q.bias, k.bias, v.bias]))
    heads = g("Transpose", g("Reshape", projected, [0, 3 * HEADS, WIDTH // HEADS]), perm=[1, 0, 2])
    query, key, value = g("Split", heads, outputs=3)

    def times(first: str, second: str) -> str:
        return g("FusedMatMul", first, second, transB=1, domain="com.microsoft")

    def relative(content: str, projection: Tensor, rows: str) -> str:
        reached = g("Slice", g.unpacked(by_head(projection).contiguous()), *window)
        return g("GatherElements", times(content, reached), rows, axis=2)

    to_position = relative(query, k(positions), indices[0])
    from_position = g("Transpose", relative(key, SCALE * q(positions), indices[1]), perm=[0, 2, 1])
    scores = g("Add", g("Add", times(query, key), to_position), from_position)
    mixed = g("Transpose", g("MatMul", g("Softmax", scores), value), perm=[1, 0, 2])
    attended = g.dense(g("Reshape", mixed, [0, WIDTH]), after.dense.weight, after.dense.bias)
    x = g.normed(g("Add", x, attended), after.LayerNorm)
    up, down = layer.intermediate.dense, layer.output.dense
    fed = g.dense(g.gelu(g.dense(x, up.weight, up.bias)), down.weight, down.bias)
    return g.normed(g("Add", x, fed), layer.output.LayerNorm)


def pruned(data: Path) -> tuple[dict[str, Any], Tensor]:
    """Keep the special pieces, every single character, and the pieces that English uses most."""
    tokenizer = AutoTokenizer.from_pretrained(BASE).backend_tokenizer
    texts = sorted({text for pool in pools(data).values() for e in pool[:25_000] for text in e[:2]})
    texts += [sentence for article in corpora.articles(data) for sentence in article[:8]]
    counts: Counter[int] = Counter()
    for start in range(0, len(texts), 10_000):
        for row in tokenizer.encode_batch_fast(texts[start : start + 10_000]):
            counts.update(row.ids)
    definition = json.loads(tokenizer.to_str())
    pieces = definition["model"]["vocab"]

    def worth(i: int) -> float:
        """Add the piece's own probability, for the words that these texts happen to lack."""
        piece, log_p = pieces[i]
        needed = i < 4 or (len(piece) == 1 and piece < "\u3000")
        return np.inf if needed else counts[i] / total + np.exp(log_p) * (log_p < 0)

    total = counts.total()
    kept = sorted(sorted(range(len(pieces)), key=worth, reverse=True)[:PIECES])
    definition["model"]["vocab"] = [pieces[i] for i in kept]
    # A user's "[SEP]" is text like any other.
    definition |= {"added_tokens": [], "truncation": None, "padding": None}
    for i in range(4):
        definition["model"]["vocab"][i][1] = -1000.0
    return definition, torch.tensor(kept)


def main() -> None:
    parser = ArgumentParser(prog="python -m scripts.verifier.export", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("work", type=Path, help="the folder that training wrote")
    args = parser.parse_args()
    network, vocabulary = Network(), args.work / "vocabulary.pt"
    network.load_state_dict(torch.load(args.work / "checkpoint.pt", mmap=True)["network"])
    if not vocabulary.exists():
        torch.save(pruned(args.data), vocabulary)
    definition, kept = torch.load(vocabulary)
    with torch.no_grad():
        graph = build(network, kept)
    tokenizer = json.dumps(definition, ensure_ascii=False, separators=(",", ":")).encode()
    arrays = {
        "graph": np.frombuffer(graph, np.uint8),
        "tokenizer": np.frombuffer(tokenizer, np.uint8),
    }
    Transformer(Record({"longest": LONGEST}, arrays)).save(storage.SHIPPED / "transformer.qg")


if __name__ == "__main__":
    main()
