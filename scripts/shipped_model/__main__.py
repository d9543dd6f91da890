"""Rebuild the shipped model, a step at a time. docs/rebuilding.md gives their order."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np

import qgfast
from qgfast import storage
from qgfast.experts.grammar.grammar import Grammar
from qgfast.experts.overlap.expert import Overlap
from qgfast.lexicon.wordnet import WordNet
from qgfast.storage import Record
from qgfast.storage.shelf import Shelf
from qgfast.training.recipes import PaperExperts
from scripts.shipped_model import cascade, mixes, product
from scripts.shipped_model.fixed import Fixed
from scripts.shipped_model.pools import make_pools
from scripts.shipped_model.word_lists import build_cues

MODEL = storage.SHIPPED / "model.qg"


def paper_experts(data: Path, wordnet: str) -> tuple[Grammar, Overlap]:
    paws = qgfast.read_pairs(data / "paws/wiki-test.tsv")
    pools = make_pools(data, WordNet(wordnet), mixes.POOL_SIZE)
    pairs = list(zip(paws.left, paws.right, strict=True))
    plan = mixes.plan(pools, pairs, np.asarray(paws.labels))
    fitted = PaperExperts.search(plan).refitted(plan.final)
    return fitted.grammar.tempered(), Overlap.of(fitted.overlap)


def kept_experts(record: Record) -> tuple[Grammar, Overlap]:
    """Read only the two experts that no later step can outdate."""
    shelf, parts = Shelf(record), record.parts
    return Grammar.from_record(parts["grammar"], shelf), Overlap.from_record(
        parts["overlap"], shelf
    )


def main() -> None:
    parser = ArgumentParser(prog="python -m scripts.shipped_model", description=__doc__)
    parser.add_argument("step", choices=["cues", "model", "cascade"])
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--wordnet", help="WordNet 3.0's dict folder, for cues and --grammar")
    parser.add_argument("--work", type=Path, help="the semantic network's folder of pairs")
    parser.add_argument("--grammar", action="store_true", help="refit grammar and overlap too")
    args = parser.parse_args()
    if not args.wordnet and (args.step == "cues" or args.grammar):
        parser.error("this needs --wordnet")
    if not args.work and args.step != "cues":
        parser.error("this needs --work")
    if args.step == "cues":
        build_cues(args.data, WordNet(args.wordnet)).save(storage.SHIPPED / "cues.qg")
    elif args.step == "cascade":
        cascade.fit(args.data, args.work)
    else:
        if args.grammar:
            paper = paper_experts(args.data, args.wordnet)
        else:
            paper = storage.load(MODEL, {"model": kept_experts})
        parts = product.assembled(paper, Fixed.shipped(), args.data, args.work)
        parts = replace(parts, weights=product.weights(parts, args.data, args.work), passages=True)
        storage.save(MODEL, "model", parts.to_record(beside_shipped=True))
        print(
            dict(
                zip([*(e.kind for e in parts.experts), "bias"], parts.weights.tolist(), strict=True)
            )
        )


if __name__ == "__main__":
    main()
