"""Users' text stays text on a terminal."""

import json
import signal
import sys
import time
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat import cli
from textcat._util.plain import printable
from textcat.cli._terminal import note, print_json, print_table, say


@given(st.text(st.characters(max_codepoint=0x2100) | st.characters(categories=["Cs"])))
def test_printable_text_has_no_control_code(text):
    assert not {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, printable(text)))


def test_markup_and_escape_codes_are_shown_and_not_obeyed(capsys):
    text, shown = "[bold]$5[/red] :smile: \x1b[2J", r"[bold]$5[/red] :smile: \x1b[2J"
    say(text)
    note(text)
    print_table([text, "score"], [[text, 0.5]], title=text)
    out, err = capsys.readouterr()
    assert (out.count(shown), err) == (4, shown + "\n")
    assert "0.500" in out


def test_json_is_ascii_and_takes_numpy_values(capsys):
    print_json({"café\x9b": np.array([1, 2])})
    out = capsys.readouterr().out
    assert out.isascii()
    assert json.loads(out) == {"café\x9b": [1, 2]}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_request_to_stop_that_arrives_in_a_finalizer_is_not_lost():
    class Finalized:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    def work():
        with cli._stopping_in_order():
            Finalized()
            time.sleep(20)

    with pytest.raises(SystemExit, match="143"):
        work()
