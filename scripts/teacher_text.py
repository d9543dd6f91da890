"""Write the text that the shipped annotator is distilled on, one short passage a line.

Usage: python scripts/teacher_text.py DATA_FOLDER > teacher.txt
"""

import gzip
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SENTENCE_END = re.compile(r"(?<=[a-z0-9)\"]{2}[.!?])(?<!Mrs\.)\s+(?=[A-Z\"])")
# Wikipedia is short of reported speech, money, questions and the first and second person,
# so passages that have them are all kept while the rest are sampled.
SCARCE = re.compile(
    r"\b(said|says|told|percent|you|we|I|n't|will|Inc|Corp|shares|must|should|yesterday"
    r"|(Mon|Tues|Wednes|Thurs|Fri)day)\b|[?$]|n't"
)
PLAIN_SHARE = 0.36
PUNCTUATION = re.compile(r"([,;:?!()\"]|\.$|'s\b)(?!\d)")


def lines(path: Path) -> Iterator[str]:
    with gzip.open(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        yield from (line.strip() for line in file)


def wikipedia(data: Path, rng: random.Random) -> Iterator[str]:
    for path in sorted(data.glob("text/en-wikipedia-*.txt.gz")):
        for line in lines(path):
            sentences = [] if line.startswith("<") else SENTENCE_END.split(line)
            while sentences:
                size = rng.choice([1, 1, 1, 2, 3])
                passage, sentences = " ".join(sentences[:size]), sentences[size:]
                if rng.random() < PLAIN_SHARE or SCARCE.search(passage):
                    yield passage


def other_genres(data: Path) -> Iterator[str]:
    for split in ("train", "dev"):
        treebank = lines(data / f"ud/en_ewt-ud-{split}.conllu.gz")
        yield from (line[9:] for line in treebank if line.startswith("# text = "))
    for path in sorted(data.glob("onestop/*.txt.gz")):
        yield from (line for line in lines(path) if not line.startswith("***"))
    for path in sorted(data.glob("swords/*.json.gz")):
        contexts = json.loads("".join(lines(path)))["contexts"]
        yield from (entry["context"] for entry in contexts.values())


def altered(text: str, rng: random.Random) -> Iterator[str]:
    """Yield copies of a text as other tools and hurried typists leave it."""
    if rng.random() < 0.5:
        yield text.lower()
    if rng.random() < 0.4:
        yield PUNCTUATION.sub(r" \1 ", text)
    if rng.random() < 0.2:
        yield text.rstrip(".?!")


def main(data: Path) -> None:
    rng = random.Random(0)
    encyclopedic = list(wikipedia(data, rng))
    others = list(dict.fromkeys(other_genres(data)))
    texts = encyclopedic + others
    for text in others + rng.sample(encyclopedic, 15_000):
        texts.extend(altered(text, rng))
    texts += [line.split("\t")[0] for line in lines(data / "wikisplit/tune.tsv.gz")]
    texts = list(dict.fromkeys(" ".join(text.split()) for text in texts))
    rng.shuffle(texts)
    sys.stdout.writelines(f"{text}\n" for text in texts if 0 < len(text) < 1000)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
