"""Edits that keep a sentence's meaning. Each yields the ways in which it applies."""

from collections.abc import Iterator

from qgfast.lexicon.numerals import CARDINALS
from scripts.shipped_model.sentence import Edit, Range, Sentence

CONTENT_TAGS = "NN NNS VB VBD VBG VBN VBP VBZ JJ RB"
_OBJECT_CASE = {"I": "me", "we": "us", "he": "him", "she": "her", "they": "them"}
_SUBJECT_CASE = {case: word for word, case in _OBJECT_CASE.items()}
_SYMMETRIC = "married,met,met with,borders,resembles,is similar to,differs from,collaborated with"
_TRADES = {words: words for words in _SYMMETRIC.split(",")} | {
    "is larger than": "is smaller than", "is older than": "is younger than",
    "is north of": "is south of", "is above": "is below", "preceded": "followed",
    "beat": "lost to", "came before": "came after", "sold it to": "bought it from",
}  # fmt: skip
_WORDINGS = {
    "n't": ["not"], "%": [" percent", " per cent"], "percent": ["per cent"],
    "must": ["has to", "needs to", "is required to"], "should": ["ought to"],
    "may": ["might", "could"], "can": ["is able to"], "will": ["is going to"],
    "about": ["approximately", "around"], "before": ["prior to"], "because": ["since", "as"],
    "but": ["although", "yet", "while"], "also": [""], "very": ["", "really"], "the": ["a", "this"],
    "km": ["kilometres"], "which": ["that"], "that": ["", "which"], "in": ["at", "during"],
    "is": ["was"], "was": ["has been", "is"], "and": ["as well as"], "for": ["to"], "on": ["in"],
}  # fmt: skip


def passive(s: Sentence) -> Iterator[str]:
    for verb in s.where(tag="VBD VBZ VBP VB"):
        subject, thing, token = s.child(verb, "nsubj"), s.child(verb, "dobj"), s.tokens[verb]
        if subject is None or thing is None or token.lemma in ("have", "be") or thing < verb:
            continue
        doer, done = s.phrase(subject), s.phrase(thing)
        if s.tokens[subject].tag.startswith("W") or done[0] != verb + 1:
            continue
        plural = s.tokens[thing].tag.endswith("S")
        be = {"VBD": ("was", "were"), "VB": ("be", "be")}.get(token.tag, ("is", "are"))[plural]
        agent = _OBJECT_CASE.get(s.text(doer), s.text(doer))
        clause = f"{be} {s.stock.inflect(token.lemma, 'VBN')} by {agent}"
        yield from s.edited(
            (doer, _SUBJECT_CASE.get(s.text(done), s.text(done))), ((verb, done[1]), clause)
        )


def dative(s: Sentence) -> Iterator[str]:
    for verb in s.where(lemma="give send offer show sell lend pay award grant bring hand teach"):
        thing, to = s.child(verb, "dobj"), s.child(verb, "dative prep")
        if thing is None or to is None:
            continue
        given, whole, receiver = s.phrase(thing), s.phrase(to), s.child(to, "pobj")
        if receiver is None and whole[1] + 1 == given[0]:
            yield from s.edited(((whole[0], given[1]), f"{s.text(given)} to {s.text(whole)}"))
        elif receiver and s.tokens[to].word == "to" and given[1] + 1 == to:
            yield from s.edited(
                ((given[0], whole[1]), f"{s.text(s.phrase(receiver))} {s.text(given)}")
            )


def possessive(s: Sentence) -> Iterator[str]:
    for owner in s.where(label="poss", tag="NN NNS NNP"):
        (first, last), noun = s.phrase(owner), s.tokens[owner].head - 1
        if first < last < noun:
            owned = f"the {s.text((last + 1, noun))} of {s.text((first, last - 1))}"
            yield from s.edited(((first, noun), owned))


def conjuncts(s: Sentence) -> Iterator[str]:
    for second in s.where(label="conj", tag="NN NNS NNP JJ"):
        first = s.tokens[second].head - 1
        if s.child(second, "conj") is None:
            yield from s.swapped((s.phrase(first)[0], first), s.phrase(second))


def _arguments(s: Sentence) -> Iterator[tuple[Range, Range, Range]]:
    """Yield the subject, the verb group and the object of a simple main clause."""
    for verb in s.where(label="ROOT"):
        subject, link = s.child(verb, "nsubj nsubjpass"), s.child(verb, "acomp prep")
        other = s.child(verb, "dobj attr")
        while other is None and link is not None:
            other, link = s.child(link, "pobj"), s.child(link, "prep")
        if subject is not None and other and s.tokens[subject].tag.startswith("NN"):
            first, second = s.phrase(subject), (s.phrase(other)[0], other)
            if first[1] + 1 < second[0]:
                yield first, (first[1] + 1, second[0] - 1), second


def relate(s: Sentence) -> Iterator[str]:
    """Not itself a paraphrase: it gives a sentence a predicate that `trade` can work on."""
    for _, verb, _ in _arguments(s):
        yield from s.edited((verb, s.rng.choice(list(_TRADES))))


def trade(s: Sentence) -> Iterator[str]:
    for first, verb, second in _arguments(s):
        if converse := _TRADES.get(s.text(verb)):
            yield from s.edited((first, s.text(second)), (verb, converse), (second, s.text(first)))


def reorder(s: Sentence) -> Iterator[str]:
    end = len(s.tokens) - 2
    for i in s.where(label="advcl prep npadvmod ccomp"):
        first, last = s.phrase(i)
        if s.tokens[s.tokens[i].head - 1].head or end < 2:
            continue
        if first == 0 and last + 2 < end:
            rest = last + 1 + (s.tokens[last + 1].word == ",")
            yield from s.edited(((0, end), f"{s.text((rest, end))} {s.text((0, last))}"))
        elif last == end and first > 1:
            yield from s.edited(((0, end), f"{s.text((first, end))}, {s.text((0, first - 1))}"))


def synonym(s: Sentence) -> Iterator[str]:
    for i in s.where(tag=CONTENT_TAGS):
        yield from s.replaced(i, s.stock.synonyms.get(s.tokens[i].lemma, []))


def number_format(s: Sentence) -> Iterator[str]:
    spelled = {str(value): word for word, value in CARDINALS.items()}
    for i in s.where(tag="CD"):
        word = s.tokens[i].word
        other = spelled.get(word) or str(CARDINALS.get(word, word.replace(",", "")))
        yield from s.edited(((i, i), other))


def wording(s: Sentence) -> Iterator[str]:
    for i in s.where(word=" ".join(_WORDINGS)):
        if s.tokens[i - 1].word not in ("ca", "wo") and s.tokens[i].tag != "NNP":
            yield from s.edited(((i, i), s.rng.choice(_WORDINGS[s.tokens[i].word])))


def denied_opposite(s: Sentence) -> Iterator[str]:
    for i in s.where(label="acomp"):
        if opposites := s.stock.opposites.get(s.tokens[i].lemma):
            yield from s.edited(((i, i), f"not {s.rng.choice(opposites)}"))


EDITS: dict[Edit, float] = {
    passive: 4, dative: 6, possessive: 2, conjuncts: 1.5, reorder: 2, synonym: 3,
    number_format: 1.5, wording: 1.5, denied_opposite: 1,
}  # fmt: skip
