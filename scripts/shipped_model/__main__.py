"""Rebuild the shipped model and its word lists, or compare training mixes on the tuning splits."""

from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import qgfast
from qgfast import metrics, storage
from qgfast.batches.inputs import parse_batches
from qgfast.batches.paired import Paired
from qgfast.experiments.parabank import rated_candidates
from qgfast.experts.changes.expert import Changes, Cues
from qgfast.experts.changes.forest.learning import fit_forest
from qgfast.lexicon.wordnet import WordNet
from qgfast.tables.pairs import TextPairs
from qgfast.training.plans import make_plan
from qgfast.training.recipes import Plan, default
from scripts.shipped_model import mixes
from scripts.shipped_model.pools import Pool, make_pools
from scripts.shipped_model.word_lists import build_cues

DEVELOPMENT_PAIRS = Path(__file__).parents[2] / "tests/data/development-pairs.tsv"


def compare(data: Path, pools: Mapping[str, Pool], paws: TextPairs, n_jobs: int) -> None:
    """Print the figures of the changes expert alone, which is quick to fit, for each mix."""
    split = make_plan(paws.left, paws.right, paws.labels)
    fitted = [(paws.left[row], paws.right[row]) for row in split.train.paired.rows]
    changes = Changes.untrained(Cues.shipped(), split.layout.base)
    mrpc, written = map(
        qgfast.read_pairs, (data / "mrpc/msr_paraphrase_train.txt", DEVELOPMENT_PAIRS)
    )
    *parabank, ratings = rated_candidates(data, "tuning")
    texts = [(mrpc.left, mrpc.right), parabank, (written.left, written.right)]
    features = [split.dev.gather(changes.features), *(_features(split, changes, *t) for t in texts)]
    print(f"{'':36} PAWS AUC  MRPC AUC  ParaBank  development pairs")
    for name, mix in mixes.COMPARED.items():
        final = mix.plan(pools, fitted, split.train.labels, n_jobs).final
        forest = fit_forest(final.gather(changes.features), final.labels, final.weights, 0, True)
        odds = [forest.log_odds(values) for values in features]
        figures = (
            metrics.classification(split.dev.labels, odds[0], 0)["auc"],
            metrics.classification(np.asarray(mrpc.labels), odds[1], 0)["auc"],
            spearmanr(ratings, odds[2]).statistic,
            metrics.classification(np.asarray(written.labels), odds[3], 0)["accuracy"],
        )
        print(f"{name:36}", "".join(f"{figure:<10.3f}" for figure in figures), flush=True)


def _features(plan: Plan, changes: Changes, left: list[str], right: list[str]) -> np.ndarray:
    base = plan.layout.base
    first, second = parse_batches({"left": left, "right": right}, plan.annotator, base.scheme)
    paired = Paired(first, second, np.arange(len(left)), plan.final.paired.lexicon, base)
    return paired.gather(changes.features)


def main() -> None:
    parser = ArgumentParser(prog="python -m scripts.shipped_model", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("wordnet", help="WordNet 3.0's dict folder")
    parser.add_argument("--compare", action="store_true", help="write nothing; compare mixes")
    parser.add_argument("-j", "--jobs", type=int, default=-1)
    args = parser.parse_args()
    wordnet, paws = WordNet(args.wordnet), qgfast.read_pairs(args.data / "paws/wiki-test.tsv")
    pools = make_pools(args.data, wordnet, mixes.POOL_SIZE)
    if args.compare:
        compare(args.data, pools, paws, args.jobs)
        return
    build_cues(args.data, wordnet).save(storage.SHIPPED / "cues.qg")
    pairs = list(zip(paws.left, paws.right, strict=True))
    parts = default(mixes.SHIPPED.plan(pools, pairs, np.asarray(paws.labels), args.jobs))
    storage.save(storage.SHIPPED / "model.qg", "model", parts.to_record(beside_shipped=True))
    print(parts.training, dict(zip([*parts.experts, "bias"], parts.weights.tolist(), strict=True)))


if __name__ == "__main__":
    main()
