import pytest

import textcat
from textcat.cli import main


@pytest.fixture(scope="session")
def tickets():
    corpus = textcat.read_corpus(textcat.data.sample_path())
    return corpus.texts, corpus.labels


@pytest.fixture(scope="session", params=["gaussian", "correlation", "linear"])
def model(request, tickets):
    return textcat.TextCategorizer(request.param).fit(*tickets)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder, and return its status, output and notes."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run
