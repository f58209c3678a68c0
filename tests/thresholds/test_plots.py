import io

import matplotlib.pyplot as plt
import pytest
from matplotlib.figure import Figure

import fuzzyquant as fq
from tests.thresholds.examples import PAPER
from textcat import TextcatError, plot
from textcat.evaluation import score_labels
from textcat.thresholds import QuantifiedCut, RCut, SiblingCut


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def curves(ax):
    return {line.get_label(): line.get_xydata().round(2).tolist() for line in ax.lines}


def test_truth_curves_show_the_papers_table():
    ax = plot.truth_curves(QuantifiedCut(fq.identity, fq.identity).select(PAPER, list("vwxyz")))
    assert curves(ax)["coverage"] == [[1, 0.33], [2, 0.6], [3, 0.83], [4, 1], [5, 1]]
    assert curves(ax)["purity"] == [[1, 1], [2, 0.9], [3, 0.83], [4, 0.75], [5, 0.6]]
    assert curves(ax)["chosen r"] == [[3, 0.83]]
    assert ax.get_title() == "r = 3, confidence 0.83"
    assert [label.get_text()[-1] for label in ax.get_xticklabels()] == list("vwxyz")


def test_the_sibling_cut_has_one_curve():
    selection = SiblingCut(count_self=True).fit([[1, 1, 0]], [[1, 1, 0]]).select([[0, 0, 0], [1, 1, 0]])
    given = Figure().subplots()
    assert plot.truth_curves(selection, 1, ax=given) is given
    assert given.lines[0].get_ydata() == pytest.approx([0.4, 1, 0.4])
    assert plot.truth_curves(selection, 0).get_title() == "nothing selected, confidence 0.00"


def test_accuracy_is_drawn_where_a_bar_can_part_the_documents():
    ax = plot.accuracy_by_confidence([0, 1, 1, 0], [1, 1, 0.5, 0.2], label="mine")
    assert curves(ax)["mine"] == [[0.5, 0.5], [0.75, 0.67], [1, 0.5]]


def test_f1_bars_run_from_the_worst_category():
    metrics = score_labels([["a", "b"], ["b"], ["c"]], [["a", "b"], [], []])
    ax = plot.f1_by_category(metrics, max_categories=2)
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([0, 2 / 3])
    assert "2 worst of 3" in ax.get_title()


def test_confusions_are_drawn_with_the_commonest_pair_first():
    metrics = score_labels(list("aaabbcd"), list("bbbccaa"))
    ax = plot.confusions(metrics, max_categories=2)
    assert [label.get_text() for label in ax.get_yticklabels() + ax.get_xticklabels()] == list("abbc")
    assert ax.images[0].get_array().filled(0).tolist() == [[3, 0], [0, 2]]
    assert "No label" in plot.confusions(score_labels(["a"], ["a"])).get_title()


@pytest.mark.filterwarnings("error")
def test_names_are_drawn_as_plain_text():
    names = [r"$\nope$", "a\x1b[31m\nb", "x" * 500]
    for ax in (
        plot.confusions(score_labels(names, names[::-1])),
        plot.truth_curves(QuantifiedCut().select([[0.9, 0.8, 0.1]], names)),
        plot.f1_by_category(score_labels([names], [names])),
        plot.accuracy_by_confidence([1], [1], label=names[0]),
    ):
        ax.figure.savefig(image := io.StringIO(), format="svg")
        assert r"$\nope$" in image.getvalue()


def test_what_cannot_be_drawn_is_explained():
    with pytest.raises(TextcatError, match="QuantifiedCut and SiblingCut"):
        plot.truth_curves(RCut(1).select(PAPER))
    with pytest.raises(TextcatError, match="row is 3"):
        plot.truth_curves(QuantifiedCut().select(PAPER), 3)
    with pytest.raises(TextcatError, match=r"\(1,\).*\(2,\)"):
        plot.accuracy_by_confidence([1], [1, 0])
