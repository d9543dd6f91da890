"""Gather the pairs that the fast model learns from: labelled, made by rule, and to be labelled."""

import gzip
import json
import random
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from qgfast.lexicon.wordnet import WordNet
from scripts import entailment_pairs
from scripts.entailment_pairs import UNKNOWN, Example, detokenised, is_held_out, labelled
from scripts.shipped_model import breaking, corpora, keeping
from scripts.shipped_model.pools import Editor
from scripts.shipped_model.sentence import Sentence

Pools = dict[str, list[Example]]
SAME, DIFFERENT, DROPPED, UNJUDGED = (1.0, 1.0), (0.0, 0.0), (1.0, 0.0), (UNKNOWN, UNKNOWN)
LABELS = "labelled.jsonl"
MADE_ROUNDS = 3  # an epoch draws one round's worth, so that these pairs are seldom seen twice
_CARELESS_SHARE = 0.08

_GREETINGS = ("Hi, ", "Hello, ", "Hey, ", "Hello! ", "Good morning, ", "Sorry, ", "Excuse me, ")
_THANKS = (" Thanks!", " Thank you.", " Thanks in advance.", " Many thanks.", " Cheers.")
_REQUESTS = (
    "Please {}.", "Can you {}?", "Could you please {}?", "Would you {}?", "I'd like you to {}.",
    "I need you to {}.", "{}, please.", "Kindly {}.",
)  # fmt: skip
_QUESTIONS = (
    "Can you tell me {}?", "Tell me {}.", "I'd like to know {}.", "Could you tell me {}?",
    "Do you know {}?", "I was wondering {}.",
)  # fmt: skip
_WAYS = ("How do I", "How can I", "How would I", "How to", "What's the way to", "How does one")


def polite(s: Sentence) -> Iterator[str]:
    """Change the register of a question or a command."""
    text, first = s.tree.text, s.tokens[0]
    bare = s.text((0, len(s.tokens) - 1)).rstrip(".?!")
    forms = [s.rng.choice(_GREETINGS) + text, text + s.rng.choice(_THANKS)]
    forms = [s.rng.choice([*forms, s.rng.choice(_GREETINGS) + forms[1]])]
    if first.tag == "VB" and first.head == 0:
        forms += [s.rng.choice(_REQUESTS).format(bare)] * 3
    for way in _WAYS[:4]:
        if text.lower().startswith(f"{way.lower()} "):
            forms += [s.rng.choice(_WAYS) + text[len(way) :]] * 4
    subject = s.where(label="nsubj nsubjpass")
    if first.tag in ("WRB", "WP") and subject:
        start, end = s.phrase(min(subject))
        verb = s.tokens[start - 1] if start > 1 else first
        if verb.lemma == "be" or verb.tag == "MD":  # an indirect question undoes the inversion
            rest = text[s.tokens[end].end :].rstrip(".?!")
            asked = f"{s.text((0, start - 2))} {s.text((start, end))} {verb.word}{rest}"
            forms += [s.rng.choice(_QUESTIONS).format(asked)] * 3
    yield s.rng.choice(forms)


def lost_word(s: Sentence) -> Iterator[str]:
    """Leave out a noun or a main verb, as a bad translation may."""
    for i in s.where(tag="NN NNS NNP VB VBD VBN VBZ", label="nsubj dobj pobj ROOT nsubjpass"):
        if s.tokens[i].lemma not in ("be", "have", "do"):
            yield from s.edited(((i, i), ""))


def made_by_rule(editor: Editor, data: Path, known: Pools, scale: float) -> tuple[Pools, Pools]:
    """Return pairs whose labels follow from their edits, and pairs for the verifier to judge."""

    def some(items: Sequence, count: int) -> list:
        return editor.rng.choices(items, k=int(count * scale))

    def edited(
        pairs: Sequence[Sequence], edits: Mapping[Any, float], labels: tuple, times: int = 1
    ) -> list[Example]:
        """Edit the right texts. The pair rides along in place of its left text."""
        riding: Any = [(tuple(pair[:2]), pair[1]) for pair in pairs]
        done: Any = editor.apply(riding, edits, times)
        forward, backward = labels
        return [Example(a, text, forward, backward, "", b) for (a, b), text in done if text != b]

    def both_ways(pairs: list[Example]) -> list[tuple[str, str]]:
        return [(e.left, e.right) for e in pairs] + [(e.right, e.left) for e in pairs]

    faithful = both_ways(known["faithful"])
    asked = [text for e in known["intents"] + known["mqr"] for text in e[:2]]
    wikipedia = [s for article in corpora.articles(data) for s in article[:12]]
    written = [a for a, _ in faithful] + [e.left for e in known["edited"]]
    plain = some(written, 40_000) + some(wikipedia, 25_000) + some(asked, 15_000)
    plain += some(corpora.web_sentences(data), 10_000) + some(
        [e.left for e in known["tatoeba"]], 8000
    )
    copies, requests = [(t, t) for t in plain], [(t, t) for t in asked + written if len(t) < 70]
    scraps = [(t, t) for t in corpora.web_scraps(data)]
    words = [(w, w) for w in sorted(editor.stock.topics) if w.isalpha()] + scraps
    keep, cut = keeping.EDITS, {breaking.omission: 1.0}
    swap = {breaking.other_thing: 2.0, breaking.other_word: 2.0, breaking.antonym: 1.0}
    harm = {edit: share for edit, share in (breaking.EDITS | swap).items() if edit not in cut}
    loose = {editor.loose_synonym: 3.0, keeping.synonym: 1.0}
    related = [(b, b) for _, b in editor.apply(some(copies, 1500), {keeping.relate: 1})]
    journeys = [(t, t) for t in plain if " from " in t and " to " in t and len(t) < 110]
    broken = edited(some(copies, 8000), harm, DIFFERENT)
    courteous = edited(some(requests, 5000), {polite: 1}, SAME)
    split = [(detokenised(a), [*map(detokenised, b)]) for a, b in corpora.wikisplit(data)]

    def strangers(pairs: list[tuple[str, str]], count: int) -> list[Example]:
        drawn = zip(some(pairs, count), some(pairs, count), strict=True)
        return [Example(a, b, *DIFFERENT) for (a, _), (b, _) in drawn if a.lower() != b.lower()]

    def within(pairs: list[Example]) -> list[Example]:
        """Put the same few sentences before both texts."""
        contexts = (" ".join(editor.rng.sample(plain, editor.rng.randint(1, 3))) for _ in pairs)
        return [
            e._replace(left=f"{c} {e.left}", right=f"{c} {e.right}", original=f"{c} {e.original}")
            for c, e in zip(contexts, pairs, strict=True)
        ]

    sure = {
        "identical": [Example(a, b, *SAME) for a, b in some(copies, 2500) + some(words, 700)],
        "kept": edited(some(copies, 7000), keep, SAME) + edited(some(copies, 4000), keep, SAME, 3),
        "kept rewrite": edited(some(faithful, 10_000), keep, SAME),
        "traded": edited(related, {keeping.trade: 1}, SAME),
        "polite": courteous + edited(some(faithful, 1000), {polite: 1}, SAME),
        "broken": broken,
        "broken and kept": edited(edited(some(copies, 6000), keep, SAME), harm, DIFFERENT),
        "broken rewrite": edited(some(faithful, 16_000), harm, DIFFERENT),
        "broken polite": edited(some(courteous, 2500), harm, DIFFERENT),
        "reversed": edited(some(journeys, 1000), {breaking.direction_swap: 1}, DIFFERENT),
        "cut": edited(some(faithful, 4000) + some(copies, 2000), cut, (0.9, 0.0)),
        "lost word": edited(some(faithful, 5000), {lost_word: 1}, (UNKNOWN, 0.0)),
        "half": [Example(a, editor.rng.choice(b), *DROPPED) for a, b in some(split, 1500)],
        "unrelated": strangers(copies, 2500) + strangers(words, 1500),
        "long": within(some(broken, 800) + edited(some(copies, 800), keep, SAME)),
    }
    revised = [pair for pair in corpora.revisions(data) if len(pair[0]) < 170]
    intents = labelled(data, "banking77", "1", 1) + labelled(data, "clinc150", "1", 1)
    entailed = [
        e for e in known["mnli"] if e.forward == 1 and 0.7 < len(e.left) / len(e.right) < 1.5
    ]
    natural: dict[str, tuple[Sequence[Any], int]] = {
        "revised": (revised, 14_000),
        "onestop": ([pair for pair in corpora.onestop(data) if len(pair[0]) < 200], 3000),
        "same intent": (intents, 16_000),
        "captions": (labelled(data, "coco", "1", 1), 3000),
        "translations": (known["tatoeba"], 14_000),
        "entailed": (entailed, 5000),
        "split": ([(a, " ".join(b)) for a, b in split if len(a) < 170], 1500),
        "titles": (known["mqr"], 3000),
    }
    unjudged = {
        name: [
            Example(p[0], p[1], *UNJUDGED)
            for p in editor.rng.sample(pairs, min(len(pairs), int(n * scale)))
        ]
        for name, (pairs, n) in natural.items()
    }
    unjudged["loose"] = edited(some(copies, 9000) + some(faithful, 5000), loose, UNJUDGED)
    return sure, unjudged


def write(path: Path, pools: Pools) -> None:
    with gzip.open(path, "wt", 1, encoding="utf-8") as file:
        json.dump(pools, file)


def read(path: Path) -> Pools:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return {name: [Example(*row) for row in rows] for name, rows in json.load(file).items()}


def soft_pools(work: Path, split: str | None = None) -> Pools:
    """Return the pairs that have their labels so far: all, or those of one split."""
    pools = defaultdict(list)
    for line in (work / LABELS).read_text("utf-8").split("\n")[:-1]:
        name, *fields = json.loads(line)
        if split is None or is_held_out(fields[0]) == (split == "dev"):
            pools[name].append(Example(*fields))
    return pools


def known_pools(data: Path) -> Pools:
    pools = entailment_pairs.pools(data)
    for name, pool in entailment_pairs.further_rewrites().items():
        pools[name] += pool
    return pools


def training_pools(data: Path, work: Path) -> Pools:
    """Return every pool, with a share of the texts typed carelessly."""
    pools = known_pools(data) | read(work / "made.json.gz") | soft_pools(work, "train")
    chance = random.Random(0)
    pools["snli"] = pools["snli"][::2]

    def retyped(example: Example) -> Example:
        if chance.random() > _CARELESS_SHARE or example.left == example.original:
            return example
        left = example.left.lower() if chance.random() < 0.6 else example.left
        return example._replace(left=left.rstrip(".!") or left)

    return {name: list(map(retyped, pool)) for name, pool in pools.items()}


def main() -> None:
    parser = ArgumentParser(prog="python -m scripts.semantic.corpus", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("wordnet", help="WordNet 3.0's dict folder")
    parser.add_argument("work", type=Path, help="a folder for the pairs")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    known = known_pools(args.data)
    texts = [e.left for pool in known.values() for e in pool[:3000]]
    texts += random.Random(0).sample([s for a in corpora.articles(args.data) for s in a], 10_000)
    editor = Editor(args.data, WordNet(args.wordnet), texts, 0)
    sure, unjudged = made_by_rule(editor, args.data, known, 1)
    for _ in range(MADE_ROUNDS - 1):
        for name, pool in made_by_rule(editor, args.data, known, 1)[0].items():
            sure[name] += pool
    write(args.work / "made.json.gz", sure)
    write(args.work / "unjudged.json.gz", unjudged)
    print({name: len(pool) for name, pool in (sure | unjudged).items()})
    held = entailment_pairs.pools(args.data, "dev")
    write(args.work / "made-dev.json.gz", made_by_rule(editor, args.data, held, 0.05)[0])


if __name__ == "__main__":
    main()
