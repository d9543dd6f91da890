import pytest

from qgfast.cli.main import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(list(map(str, arguments))) or 0
        return status, *capsys.readouterr()

    return run
