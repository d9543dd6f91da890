"""Freeze the installed release into a new folder of fixtures.

Usage: python -m scripts.freeze_release tests/fixtures/release-VERSION

Run it once, when a release's code and models are final. The folder is never rewritten.
"""

import sys
import warnings
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.freeze_release import pairs as data
from scripts.freeze_release.interface import write_interface
from scripts.freeze_release.models import phrase_models, sentence_models
from tests.compatibility.archive import SHIPPED, ArchiveWriter
from tests.compatibility.readings import read


def freeze(folder: Path, scratch: Path) -> None:
    folder.mkdir(parents=True)
    write_interface(folder / "interface.jsonl", scratch)
    # Every release has its own product, so that file lends no arrays.
    archive = ArchiveWriter(folder, sorted(set(SHIPPED.glob("*.qg")) - {SHIPPED / "model.qg"}))
    sets = {
        "sentences": data.sentence_pairs(),
        "phrases": [(left, right) for left, right, _ in data.phrase_pairs("train", 400)],
        "japanese": data.japanese_pairs(),
    }
    cases = {}
    for case in chain(sentence_models(sets["sentences"], scratch), phrase_models(scratch)):
        print(case.name, file=sys.stderr)
        case.model.save(scratch / "saved.qg")
        archive.add_file(case.name, scratch / "saved.qg")
        pairs = sets[case.pairs]
        found = {name: read(case.model, name, pairs[::n]) for name, n in case.readings.items()}
        archive.add_json(f"expected/{case.name}", found)
        cases[case.name] = {k: getattr(case, k) for k in ("pairs", "readings", "tolerance")}
    archive.add_json("pairs", sets)
    archive.add_json("cases", cases)
    archive.close()


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit(__doc__)
    warnings.simplefilter("ignore", UserWarning)  # some pairs are foreign text on purpose
    with TemporaryDirectory() as temporary:
        freeze(Path(sys.argv[1]), Path(temporary))
