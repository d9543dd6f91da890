"""Japanese: bunsetsu structures typed in by hand, and small real builds with GiNZA."""

import pytest

import qgfast
from qgfast.phrases import japanese
from qgfast.phrases.corpus.features import describe, features_of
from qgfast.phrases.model import PhraseModel
from tests.phrases.support import arcs, typed

EXAMPLE = "きっと彼は今日の会議には来ないだろう。"
TYPED = typed(
    "きっと::副詞:9:advmod:B 彼::代名詞:9:nsubj:B は::助詞:2:case:I 今日::名詞:6:nmod:B "
    "の::助詞:4:case:I 会議::名詞:9:obl:B に::助詞:6:case:I は::助詞:6:case:I "
    "来:来る:動詞:0:ROOT:B ない::助動詞:9:aux:I だろう:だ:助動詞:9:aux:I 。::補助記号:9:punct:I",
    scheme=japanese.SCHEME,
)
CFDS = [
    *[("きっと", "来る"), ("彼", "は"), ("は", "来る"), ("今日", "の"), ("の", "会議")],
    *[("会議", "には"), ("には", "来る"), ("来る", "ないだろう。"), ("ないだろう。", "end")],
]
LINES = [
    f"{who}は{what}を{verb}。"
    for who in ("彼", "先生", "学生")
    for what, verb in [("内容", "確認した"), ("内容", "調べた"), ("寿司", "食べた")]
]


@pytest.fixture(scope="module")
def ginza():
    pytest.importorskip("ja_ginza", reason="needs the ja extra")
    return japanese.Ginza()


def test_the_example_of_the_slides():
    assert arcs(TYPED, "cfds") == CFDS
    assert arcs(TYPED, "mds")[5:] == [
        *[("会議", "に"), ("に", "は"), ("は", "来る"), ("来る", "ない"), ("ない", "だ")],
        *[("だ", "。"), ("。", "end")],
    ]
    assert arcs(TYPED, "bunsetsu")[2:4] == [("今日の", "会議には"), ("会議には", "来ないだろう。")]


def test_links_join_bunsetsu_with_their_markers():
    features = features_of(TYPED)
    assert describe(features.down[5]) == ("direct modifier", "会議 +には")
    assert describe(features.up[5]) == ("direct modifiee", "来る +ないだろう")
    assert features.down[6] == features.up[8] == ""


def test_long_lines_are_cut_without_loss():
    lines = ["あ" * 3_000, "読み、書く。" * 5_000, "本を読み、あ" * 500]
    pieces = list(japanese.pieces(lines))
    assert "".join(pieces) == "".join(lines)
    assert max(map(len, pieces)) == japanese.LONGEST_PIECE
    assert {piece[-1] for piece in pieces[3:-1] if "書" in piece} == {"。"}
    assert {piece[-1] for piece in pieces[3:-1] if "本" in piece} == {"、"}


@pytest.mark.slow
def test_ginza_gives_the_arcs_of_the_example(ginza):
    assert arcs(ginza.annotate([EXAMPLE]), "cfds") == CFDS


@pytest.mark.slow
def test_a_real_build(ginza, tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(LINES), encoding="utf-8")
    built = PhraseModel.build(tmp_path / "corpus.txt", language="ja", structure="cfds", n_jobs=2)
    built.save(tmp_path / "model.qg")
    model = qgfast.load(tmp_path / "model.qg")
    assert model.hits(["内容を確認した", "確認"]).tolist() == [3, 3]
    for scorer in ("combined", "model", "lin", "skew"):
        best, _ = model.with_options(scorer=scorer).rank("確認した", ["食べた", "調べた"])
        assert best.text == "調べた"
    assert "direct modifier: 内容 +を" in str(model.explain("確認した", "調べた"))
    assert model.explain("食べた", "食べなかった").terms["negation changed"] < 0
    # The corpus has none of these, and the likest spelling is the worst candidate.
    candidates = ["加入した", "買い求めた", "購入しなかった"]
    assert model.rank("購入した", candidates)[0].text == "買い求めた"
    assert model.score(["購入した"] * 3, candidates)[1] == model.score("購入した", candidates[1])
    with pytest.raises(ValueError, match=r"row 1.*20,000 characters"):
        model.score(["確認した"] * 2, ["調べた", "あ" * 20_000])


@pytest.mark.slow
def test_a_line_over_the_limit_of_sudachi_with_no_full_stop(ginza, tmp_path):
    (tmp_path / "corpus.txt").write_text(
        "彼は本を読み、" * 200 + "あ" * 15_000 + "、内容を調べた", encoding="utf-8"
    )
    model = PhraseModel.build(tmp_path / "corpus.txt", language="ja")
    assert model.hits(["調べた"]).tolist() == [1]


@pytest.mark.slow
def test_docbins_need_their_bunsetsu(ginza, tmp_path):
    from spacy.tokens import DocBin

    docs = list(japanese._pipeline().pipe(LINES))
    for doc in docs:
        doc.user_data = {k: v for k, v in doc.user_data.items() if str(k).startswith("bunsetu")}
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "whole.spacy")
    DocBin(docs=docs).to_disk(tmp_path / "bare.spacy")
    model = PhraseModel.build(tmp_path / "whole.spacy", language="ja")
    assert model.hits(docs[:1]).tolist() == [1]
    with pytest.raises(ValueError, match="no bunsetsu"):
        PhraseModel.build(tmp_path / "bare.spacy", language="ja")
