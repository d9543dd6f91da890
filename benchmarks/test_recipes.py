"""Both recipes, trained on each corpus with each annotator, and scored on its test split."""

import pytest

import qgfast

CORPORA = {
    "MRPC": ("mrpc/msr_paraphrase_train.txt", "mrpc/msr_paraphrase_test.txt"),
    "PAWS": ("paws/wiki-test.tsv", "paws/x-test-en.tsv"),
}
PENALTIES = {}  # C is searched for once a corpus, on the development split of the first run


def describe(model, *test):
    found = qgfast.evaluate(model, *test)
    return f"accuracy {100 * found['accuracy']:.1f}, AUC {found['auc']:.3f}"


@pytest.mark.parametrize("annotator", ["builtin", "spacy:en_core_web_sm"])
@pytest.mark.parametrize("corpus", CORPORA)
def test_english(data, report, corpus, annotator):
    parse = qgfast.load(annotator=annotator).parse
    files = [qgfast.read_pairs(data / name) for name in CORPORA[corpus]]
    train, test = ((parse(pairs.left), parse(pairs.right), pairs.labels) for pairs in files)
    for recipe in ("das-smith", "default"):
        model = qgfast.train(
            *train, recipe=recipe, annotator=annotator, penalty=PENALTIES.get(corpus)
        )
        penalty = PENALTIES[corpus] = model._parts.training["penalty"]
        report(f"{corpus}, {recipe}, {annotator}, C = {penalty:g}", describe(model, *test))


def test_japanese(data, report):
    pytest.importorskip("ja_ginza")
    train, test = (qgfast.read_pairs(data / f"paws/x-{part}-ja.tsv") for part in ("dev", "test"))
    real = [row for row in range(len(train)) if "NS" not in (train.left[row], train.right[row])]
    left, right = ([side[row] for row in real] for side in (train.left, train.right))
    model = qgfast.train(left, right, train.labels[real], annotator="spacy:ja_ginza")
    figures = describe(model, test.left, test.right, test.labels)
    report(f"PAWS-X Japanese, default, {len(real):,} training pairs", figures)
