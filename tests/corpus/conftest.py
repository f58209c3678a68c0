import warnings

import pytest

import textcat
from textcat.cli import main
from textcat.corpus import read_corpus


@pytest.fixture
def save(tmp_path):
    """Write a file, byte for byte, and return its path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def notes():
    """The notes given so far, as one string."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield lambda: "\n".join(str(warning.message) for warning in caught)


@pytest.fixture
def read(save, notes):
    """Save a file and return the text and labels that training would get from it."""
    return lambda name, content, **options: [
        (document.text, document.labels)
        for document in read_corpus(save(name, content), **options).labelled()
    ]


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tickets.model"
    textcat.TextCategorizer("correlation").fit(textcat.read_corpus(textcat.data.sample_path())).save(path)
    return path


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run a command in the scratch folder, check its status, and return its output and its remarks."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as end:
            main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        assert end.value.code == status, err
        return out, err

    return run
