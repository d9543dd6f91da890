"""Edits that change a sentence's meaning. Each yields the ways in which it applies."""

from collections.abc import Iterator
from itertools import combinations

from qgfast.lexicon.numerals import CARDINALS, ORDINALS
from scripts.shipped_model.keeping import CONTENT_TAGS
from scripts.shipped_model.sentence import Edit, Sentence

_MODALS = {
    "must": "may can might", "may": "must will", "might": "will must", "will": "might may could",
    "can": "must should", "should": "may must might", "could": "must will", "would": "might",
}  # fmt: skip
_ORDERED = "because if before after until"


def role_swap(s: Sentence) -> Iterator[str]:
    for verb in s.where(tag="VBD VBZ VBP VB VBN"):
        subject, other = s.child(verb, "nsubj nsubjpass"), s.child(verb, "dobj")
        if other is None and (by := s.child(verb, "agent dative")) is not None:
            other = s.child(by, "pobj")
        if subject is None or other is None or s.tokens[verb].lemma in ("marry", "meet", "border"):
            continue
        if not s.tokens[subject].tag.startswith("W") and s.tokens[subject].word != "it":
            yield from s.swapped(s.phrase(subject), s.phrase(other))


def argument_swap(s: Sentence) -> Iterator[str]:
    nouns = s.where(label="nsubj dobj pobj poss", tag="NN NNS NNP CD")
    for a, b in combinations(nouns, 2):
        if s.tokens[a].tag == s.tokens[b].tag and not (
            s.child(a, "compound") or s.child(b, "compound")
        ):
            yield from s.swapped((a, a), (b, b))


def direction_swap(s: Sentence) -> Iterator[str]:
    for origin in s.where(word="from"):
        start = s.child(origin, "pobj")
        for goal in s.where(word="to into", tag="IN"):
            if s.rng.random() < 0.4:
                yield from s.swapped((origin, origin), (goal, goal))
            if start and (end := s.child(goal, "pobj")):
                yield from s.swapped((s.phrase(start)[0], start), (s.phrase(end)[0], end))
        if s.rng.random() < 0.1:
            yield from s.edited(((origin, origin), "to"))


def clause_swap(s: Sentence) -> Iterator[str]:
    for marker in s.where(word=_ORDERED, label="mark"):
        if 1 < marker < len(s.tokens) - 3:
            yield from s.swapped((0, marker - 1), (marker + 1, len(s.tokens) - 2))


def negation(s: Sentence) -> Iterator[str]:
    negators = s.where(label="neg")
    for i in negators:
        if s.tokens[i - 1].word not in ("ca", "wo"):
            yield from s.edited(((i, i), ""))
    for verb in [] if negators else s.where(tag="VBD VBZ VBP MD"):
        token = s.tokens[verb]
        if token.lemma == "be" or token.label == "aux":
            yield from s.edited(
                ((verb, verb), f"{token.word} {s.rng.choice(['not', 'not', 'never'])}")
            )
        else:
            do = {"VBD": "did", "VBZ": "does"}.get(token.tag, "do")
            forms = [f"{do} not", f"{do}n't", f"{s.stock.inflect('fail', token.tag)} to"]
            denied = [f"{form} {token.lemma}" for form in forms] + [f"never {token.word}"]
            yield from s.edited(((verb, verb), s.rng.choice(denied)))


def number(s: Sentence) -> Iterator[str]:
    for i in s.where(tag="CD JJ"):
        word = s.tokens[i].word
        digits = [at for at, char in enumerate(word) if char.isdigit()]
        if digits:
            at = s.rng.choice(digits)
            yield from s.edited(((i, i), word[:at] + s.rng.choice("123456789") + word[at + 1 :]))
        for numerals in (CARDINALS, ORDINALS):
            if word in numerals:
                yield from s.edited(((i, i), s.rng.choice(list(numerals)[1:12])))


def entity(s: Sentence) -> Iterator[str]:
    for i in s.where(tag="NNP"):
        yield from s.edited(((i, i), s.rng.choice(s.stock.by_entity[s.tokens[i].entity] or ["X"])))


def antonym(s: Sentence) -> Iterator[str]:
    for i in s.where(tag=f"{CONTENT_TAGS} IN DT"):
        if s.tokens[i].lemma not in ("be", "have", "in", "for", "on", "do"):
            yield from s.replaced(i, s.stock.opposites.get(s.tokens[i].lemma, []))


def modality(s: Sentence) -> Iterator[str]:
    for i in s.where(word=" ".join(_MODALS), tag="MD"):
        yield from s.edited(((i, i), s.rng.choice(_MODALS[s.tokens[i].word].split())))
    for verb in s.where(tag="VBZ VBP VBD", label="ROOT") if s.rng.random() < 0.3 else []:
        token = s.tokens[verb]
        hedged = [f"{word} {token.word}" for word in ("probably", "allegedly", "possibly")]
        if token.tag != "VBD":
            hedged += [f"{word} {token.lemma}" for word in ("may", "might", "should", "must")]
        yield from s.edited(((verb, verb), s.rng.choice(hedged)))


def omission(s: Sentence) -> Iterator[str]:
    """Drop a phrase that holds at least a fifth of the words."""
    for i in s.where(label="prep advcl relcl conj acl appos npadvmod xcomp"):
        first, last = s.phrase(i)
        first -= first > 0 and s.tokens[first - 1].label == "cc"
        if max(2, 0.2 * len(s.tokens)) <= last - first + 1 <= 0.7 * len(s.tokens):
            yield from s.edited(((first, last), ""))


def other_word(s: Sentence) -> Iterator[str]:
    for i in s.where(tag="NN NNS NN VBD VBN JJ"):
        word = s.rng.choice(s.stock.by_tag[s.tokens[i].tag])
        if s.tokens[i].lemma not in ("be", "have", "do") and len(word) > 4:
            yield from s.edited(((i, i), word))


def other_thing(s: Sentence) -> Iterator[str]:
    for i in s.where(tag="NN NNS"):
        yield from s.replaced(i, s.stock.by_topic[s.stock.topics.get(s.tokens[i].lemma, 0)])


EDITS: dict[Edit, float] = {
    role_swap: 3, argument_swap: 0.7, direction_swap: 4, clause_swap: 2, negation: 1.2, number: 1.5,
    entity: 1.2, antonym: 1.5, modality: 2, omission: 1.5, other_thing: 0.7, other_word: 0.2,
}  # fmt: skip
