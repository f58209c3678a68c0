from functools import partial

import pytest

from tests.thresholds.command import run


@pytest.fixture
def threshold(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return partial(run, capsys)
