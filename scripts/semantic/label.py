"""Let the verifier give soft labels to unjudged pairs. Run again, it resumes."""

import json
import random
from argparse import ArgumentParser
from pathlib import Path

import numpy as np

from qgfast.experts.verifier.transformer import Transformer
from scripts.semantic.corpus import LABELS, read, soft_pools

MOST_PAIRS = 62_000


def main() -> None:
    parser = ArgumentParser(prog="python -m scripts.semantic.label", description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that holds the pairs")
    work = parser.parse_args().work
    rows = [(name, e) for name, pool in read(work / "unjudged.json.gz").items() for e in pool]
    random.Random(0).shuffle(rows)
    with (work / LABELS).open("a", buffering=1, encoding="utf-8") as file:
        done = sum(map(len, soft_pools(work).values()))
        for name, example in rows[done:MOST_PAIRS]:
            log_odds = Transformer.shipped().read(example.left, example.right)
            labels = np.round(1 / (1 + np.exp(-log_odds)), 3).tolist()
            print(json.dumps([name, example.left, example.right, *labels]), file=file)


if __name__ == "__main__":
    main()
