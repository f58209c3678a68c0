import warnings

import pytest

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
