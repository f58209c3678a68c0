"""Run the examples of the README and of every page, each page in a folder and a namespace of its own."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]


def shape(line):
    """Leave out figures and spacing, which vary in their last places from one machine to the next."""
    return " ".join(re.sub(r"-?\d[\d.]*(e-?\d+)?|─+", "#", line).split())


def run_console(block):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        done = subprocess.run(
            command, shell=True, capture_output=True, encoding="utf-8", env={**os.environ, "PATH": path}
        )
        assert (done.returncode != 0) == ("Error:" in shown), f"{command}\n{done.stderr}"
        printed = shape(done.stdout + done.stderr)
        for part in re.split(r"\n|\.\.\.", shown):
            assert shape(part) in printed, f"{command}\n{done.stdout}{done.stderr}"


def run_session(block, namespace, name):
    session = doctest.DocTestParser().get_doctest(block, namespace, name, name, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(session, clear_globs=False).failed
    namespace.update(session.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_do_what_the_page_shows(page, tmp_path, monkeypatch, request):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    if any(re.search(r"encoder[ =]\"?minilm", block) for _, block in blocks):
        request.getfixturevalue("minilm")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, block in blocks:
        if language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "pycon":
            run_session(block, namespace, page.name)
        else:
            run_console(block)
    plt.close("all")
