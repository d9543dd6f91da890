"""The pairs that frozen models are trained and read on, all from the project's own data."""

import gzip
import json
import random
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
Pair = tuple[str, str]

_TABLES = (
    "data/minimal-pairs.tsv", "tests/data/development-pairs.tsv", "tests/data/fresh-pairs.tsv",
    "tests/data/fault-pairs.tsv",
)  # fmt: skip
_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_NUMBER = re.compile(r"(?<= )\d+(?= )")
_LITERALS = (
    "3.14|3.1|about 3|3,14|-3.14|3.14%|$3.14|€3.14|> 3.14|at most 3.14",
    "1,980|2,000|about 2,000|nearly two thousand|2k|1980|1.98 million|2 million|1,980-2,000",
    "500 mg|500 g|0.5 g|500mg|half a gram|500 ml|A-500|v5.0.0|5:00 pm|17:00|5/10|50%|a half",
)
_TYPINGS: tuple[Callable[[str], str], ...] = (
    lambda text: f"<p>{text.replace(' ', ' <b>', 1)}</b></p>",
    lambda text: "- " + re.sub(r"(\w{6,})", r"**\1**", text, count=1),
    lambda text: re.sub(r"(\w{6,})", r"[\1](https://example.org/a)", text, count=1),
    lambda text: text.replace(" ", "&nbsp;", 1).replace("'", "&#39;").replace(" and ", " &amp; "),
    lambda text: f"“{text}”".replace("'", "’").replace("-", "–"),
    lambda text: "\ufeff" + text.replace("e", "e\u200b", 1).replace("t", "\xadt", 1),
    lambda text: f"  {text}\r\n".replace(" a", "\xa0a").replace(" t", "\t t"),
    lambda text: unicodedata.normalize("NFD", text.replace("e", "é", 2)).replace("fi", "ﬁ"),
    lambda text: text.translate(_WIDE),
    lambda text: text.translate(_CYRILLIC),
    lambda text: re.sub(r"([.,?!]|n't|'s)", r" \1", text.lower()),
    lambda text: f"{text.upper()} 🙂",
)


def rewrites(name: str, split: str) -> list[dict[str, Any]]:
    with gzip.open(ROOT / f"data/rewrites/{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [row for row in map(json.loads, lines) if row["split"] == split]


def labelled(split: str, count: int) -> list[tuple[str, str, int]]:
    """Draw light edits and rewordings, half from each corpus."""
    rng, found = random.Random(0), []
    for name in ("edited", "reworded"):
        pairs = []
        for row in rewrites(name, split):
            pairs += [(row["source"], row[key], 1) for key in ("moderate", "free") if key in row]
            pairs += [(row["source"], e["text"], int(e["kind"] == "same")) for e in row["edits"]]
        found += rng.sample(pairs, count // 2)
    return found


def sentence_pairs() -> list[Pair]:
    """Mix plain pairs with long, reordered, unrelated and oddly typed ones, in a fixed shuffle."""
    rng = random.Random(0)
    drawn = [(left, right) for left, right, _ in labelled("train", 1600)]
    pairs = [*drawn, *_tables(), *_document_units()]
    for size in [3, 4, 6, 8] * 10 + [12, 16, 24, 45]:
        lefts, rights = zip(*rng.sample(drawn, size), strict=True)
        pairs.append((" ".join(lefts), " ".join(rights)))
    for typed in _TYPINGS:
        pairs += [(left, typed(right)) for left, right in rng.sample(drawn, 8)]
        pairs += [(typed(left), typed(right)) for left, right in rng.sample(drawn, 2)]
    numeric = [left for left, _ in drawn if _NUMBER.search(left)]
    for group in _LITERALS * 50:
        text, (a, b) = rng.choice(numeric), rng.sample(group.split("|"), 2)
        pairs.append((_NUMBER.sub(a, text, 1), _NUMBER.sub(b, text, 1)))
    for left, _ in rng.sample(drawn, 200):
        words = left.split()
        i, j = rng.sample(range(len(words)), 2)
        words[i], words[j] = words[j], words[i]
        pairs.append((left, " ".join(words)))
    pairs += [(rng.choice(drawn)[0], rng.choice(drawn)[1]) for _ in range(60)]
    pairs += [(left, left) for left, _ in drawn[::80]] + [("Yes", "No"), ("?", "5")]
    rng.shuffle(pairs)
    return pairs


def phrase_corpus() -> list[str]:
    return [row["source"] for row in rewrites("reworded", "train")]


def phrase_pairs(split: str, count: int) -> list[tuple[str, str, int]]:
    """Draw edited spans with their replacements."""
    edits = [edit for row in rewrites("edited", split) for edit in row["edits"]]
    pairs = [(e["old"], e["new"], int(e["kind"] == "same")) for e in edits]
    return random.Random(0).sample([p for p in pairs if p[0].strip() and p[1].strip()], count)


def japanese_corpus() -> list[str]:
    subjects, objects = ("学生が", "先生は", "若い医者も"), ("本を", "長い手紙を", "新聞を")
    verbs = ("読む", "書いた", "買わない", "購入する", "ゆっくり読んでいる")
    sentences = [f"{s}{o}{v}。" for s in subjects for o in objects for v in verbs]
    return random.Random(0).sample(sentences, 30)


def japanese_pairs() -> list[Pair]:
    phrases = ("本を読む", "本を買わない", "新聞を購入する", "手紙を書いた", "書物を二冊買う")
    return [(left, right) for left in phrases for right in phrases]


def _tables() -> Iterator[Pair]:
    for name in _TABLES:
        header, *rows = (r.split("\t") for r in (ROOT / name).read_text("utf-8").splitlines())
        first = header.index("left" if "left" in header else "sentence1")
        yield from ((row[first], row[first + 1]) for row in rows)


def _document_units() -> Iterator[Pair]:
    for path in sorted((ROOT / "data/documents").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            status, *versions = line.split(" | ")
            if status in ("reworded", "changed"):
                yield versions[0], versions[1]
