import gzip
import shutil

import pytest

from scripts.check_data import OWN_DATA, main, read_manifest


def test_every_data_set_is_described_and_none_with_a_doubtful_licence_is_trained_on():
    for name, entry in read_manifest().items():
        assert entry["publisher"] and entry["layout"] and entry["files"], name
        doubtful = "non-commercial" in entry["licence"] or entry["licence"] == "none stated"
        assert entry["use"] in (["evaluation"] if doubtful else ["evaluation", "training"]), name


def test_the_data_that_the_tests_read_is_as_listed(data):
    assert main([str(data), "mrpc", "paws-x", "parabank", "ppdb", "ud-gsd"]) == 0


def test_an_empty_folder_lacks_all_but_our_own_data(tmp_path, capsys):
    assert main([str(tmp_path)]) == 1
    report = capsys.readouterr().out
    assert "mrpc/msr_paraphrase_test.txt is missing\n" in report
    assert "publisher: Dolan" in report
    own = sum("own" in entry for entry in read_manifest().values())
    assert report.splitlines()[-1].startswith(f"{own} of ")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text + b"more\n", "42 lines, not 41"),
        (lambda text: text.replace(b"\n", b"\r\n"), "check its line endings"),
        (lambda text: text.replace(b"bank", b"tank"), "another checksum"),
    ],
)
def test_a_different_file(spoil, message, tmp_path, capsys):
    name = "minimal-pairs.tsv"
    (tmp_path / name).write_bytes(spoil((OWN_DATA / name).read_bytes()))
    assert main([str(tmp_path), "minimal-pairs"]) == 1
    assert message in capsys.readouterr().out


def test_zipping_again_is_no_difference_but_a_cut_is(tmp_path, capsys):
    path = shutil.copytree(OWN_DATA / "rewrites", tmp_path / "rewrites") / "edited.jsonl.gz"
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()), 1))
    assert main([str(tmp_path), "rewrites"]) == 0
    path.write_bytes(path.read_bytes()[:1000])
    assert main([str(tmp_path), "rewrites"]) == 1
    assert "cannot be read" in capsys.readouterr().out
