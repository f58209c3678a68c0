import json
import math
import re

import numpy as np
import pytest

from tests.reproduction.samples import collection
from textcat._experiments.figures import paper_figures, weight_curves
from textcat._experiments.reproduction import reproduce
from textcat.cli import main
from textcat.errors import TextcatWarning
from textcat.evaluation.reuters import read_reuters

FIGURES = [f"figure-{number}.png" for number in (1, 2, 3, 4)]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["reproduce", *map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture
def sample(tmp_path):
    path = tmp_path / "reut2-000.sgm"
    path.write_text(collection())
    return path


def test_the_tables_are_printed_beside_the_papers_and_the_figures_drawn(run, sample, tmp_path):
    status, out, err = run("--data", sample)
    assert status == 0
    assert re.findall(r"^Table (\d)", out, re.MULTILINE) == list("23456")
    assert re.search(r"earn +2 +2877 +1 +1087", out)
    assert re.search(r"ship +measured( +2){6}\n +the paper +4084 +80 +17 +3 +0 +0", out)
    assert max(map(len, out.splitlines())) <= 80
    assert re.search(r"micro-F1 +the paper +0.892 +0.893 +0.876 +0.856 +0.832 +0.748", out)
    for protocol in ("single-label", "every-topic"):
        for normalize in ("cosine", "sum", "activated"):
            assert len(re.findall(rf"{protocol} +{normalize}( +1.000){{6}}", out)) == 9
    assert "Found 30 stories where Reuters-21578 has 21,578" in err
    for name in FIGURES:
        assert (tmp_path / "reproduction" / name).read_bytes().startswith(b"\x89PNG")


def test_without_data_the_archive_is_downloaded_and_json_is_all_that_is_printed(run, server, tmp_path):
    status, out, _ = run("--json", "--figures", "a/b")
    assert (status, len(server.requests)) == (0, 1)
    assert json.loads(out)["table_4"]["every_topic"]["sum"]["micro_f1"] == [1] * 6
    assert sorted(path.name for path in (tmp_path / "a" / "b").iterdir()) == FIGURES


def test_a_wrong_path_gives_a_message_and_leaves_nothing(run, tmp_path):
    status, out, err = run("--data", "absent")
    assert (status, out, list(tmp_path.iterdir())) == (1, "", [])
    assert "absent: no such file or folder" in err


def test_figure_1_marks_the_weights_of_equation_8():
    marks = [line.get_ydata()[0] for line in weight_curves().axes[0].lines if line.get_marker() == "o"]
    assert marks == pytest.approx([math.exp(-0.25 / (2 * 0.5 * 0.5)), math.exp(-0.25 / (2 * 0.5 * 0.9))])


def test_figures_2_to_4_show_tables_4_to_6(sample):
    with pytest.warns(TextcatWarning):
        report = reproduce(read_reuters(sample)).report()
    for number in (4, 5, 6):
        report[f"table_{number}"]["every_topic"]["sum"]["macro_recall"] = [number / 10] * 6
    for number, figure in zip((4, 5, 6), paper_figures(report)[1:], strict=True):
        curves = {line.get_label(): line.get_ydata() for line in figure.axes[4].lines}
        assert list(curves["sum"]) == [number / 10] * 6
        published = np.array(report[f"table_{number}"]["paper"]["macro_recall"], dtype=float)
        np.testing.assert_array_equal(curves["the paper"], published)
