from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
import pytest
import sympy
from matplotlib.text import Annotation

import fuzzyquant as fq
from tests.fuzzy.measures.definitions import close

PAIRS = fq.KAdditiveMeasure.from_interactions({"a": 0.2, "b": 0.5, "c": 0.3}, {("a", "c"): -0.25})


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def words(texts):
    return [text.get_text() for text in texts]


def test_the_lattice_marks_each_violation():
    ax = fq.plot.lattice({"a": 0.6, "b": 0.3, "c": 0, ("a", "b"): 0.5, ("a", "c"): 0.8, ("a", "b", "c"): 0.9})
    nodes = {text.get_position(): text for text in ax.texts if not isinstance(text, Annotation)}
    arrows = [words([nodes[text.xyann], nodes[text.xy]]) for text in ax.texts if isinstance(text, Annotation)]
    assert (len(nodes), len(ax.lines)) == (8, 12)
    assert arrows == [["a\n0.6", "a\nb\n0.5"]]
    marked = [node for node in nodes.values() if node.get_bbox_patch().get_linewidth() > 2]
    assert words(marked) == ["b\nc\nmissing", "a\nb\nc\n0.9"]


@pytest.mark.parametrize(
    ("source", "options", "title"),
    [
        (PAIRS, {}, "A fuzzy measure"),
        ([0, Fraction(1, 3), 0, 1], {}, "A fuzzy measure"),
        (len, {"n": 2}, "Not a fuzzy measure: 1 violation"),
        ([0, np.nan, None, 1], {}, "Not a fuzzy measure: 2 violations"),
        ([0, sympy.Symbol("a"), 0, 1], {}, "A fuzzy measure under conditions"),
    ],
)
def test_the_lattice_takes_what_check_axioms_takes(source, options, title):
    assert fq.plot.lattice(source, **options).get_title() == title


def test_shapley_bars_are_sorted_and_named():
    ax = fq.plot.shapley(PAIRS, top=2)
    close([bar.get_width() for bar in ax.patches], [0.5, 0.3])
    assert words(ax.get_yticklabels()) == ["b", "c"]
    assert "2 of 3" in ax.get_title()


def test_the_strongest_interactions_are_kept_on_a_scale_centred_on_zero():
    ax = fq.plot.interaction(PAIRS, top=2)
    assert words(ax.get_xticklabels()) == ["a", "c"]
    close([ax.images[0].get_array()[0, 1], *ax.images[0].get_clim()], [-0.25, -0.25, 0.25])


def test_the_sugeno_plot_shows_both_curves_and_the_deciding_point():
    given = plt.subplots()[1]
    ax = fq.plot.sugeno({"a": 0.1, "b": 0.9, "c": 0.7}, PAIRS, ax=given)
    assert ax is given
    assert words(ax.get_xticklabels()) == ["b", "c", "a"]
    close(ax.patches[0].get_data().values, [0.9, 0.7, 0.1])
    close(ax.patches[1].get_data().values, [0.5, 0.925, 1])
    close(ax.lines[-1].get_xydata(), [[2, 0.7]])


@pytest.mark.parametrize(
    "draw", [fq.plot.lattice, fq.plot.shapley, fq.plot.interaction, lambda m: fq.plot.sugeno([0, 1], m)]
)
@pytest.mark.parametrize("name", [r"$\nope_$", r"$\nope_$ " + "and so on " * 20])
def test_names_are_drawn_as_text_and_never_as_mathematics(draw, name):
    ax = draw(fq.AdditiveMeasure({name: 1, "b": 2}))
    ax.figure.canvas.draw()
    drawn = words([*ax.texts, *ax.get_xticklabels(), *ax.get_yticklabels(), ax.xaxis.label])
    assert any(r"$\nope_$" in text for text in drawn)


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(ValueError, match="limit is 6"):
        fq.plot.lattice(fq.AdditiveMeasure(np.ones(7)))
    with pytest.raises(ValueError, match=r"m\[0\]"):
        fq.plot.shapley(fq.AdditiveMeasure(np.ones((2, 3))))
