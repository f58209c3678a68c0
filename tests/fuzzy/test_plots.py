import numpy as np
import pytest
from matplotlib.figure import Figure

import fuzzyquant as fq


@pytest.fixture
def ax():
    return Figure().subplots()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_curve_is_the_function_with_its_corners(ax):
    shape = fq.triangle(2, 5.123, 8)
    assert fq.plot.memberships(shape, ax=ax) is ax
    x, y = ax.lines[0].get_data()
    np.testing.assert_array_equal(y, shape(x))
    assert {2, 5.123, 8} < set(x)
    assert x[0] < 2 < 8 < x[-1]


def test_a_jump_is_a_gap_with_a_filled_dot_at_the_value(ax):
    curve, *dots = fq.plot.quantifiers(fq.more_than(0.5), ax=ax).lines
    assert np.nanmax(np.abs(np.diff(curve.get_ydata()))) == 0
    assert [dot.get_xydata().tolist() for dot in dots if dot.get_mfc() == dot.get_color()] == [[[0.5, 0]]]


def test_a_second_call_adds_to_the_legend(ax):
    fq.plot.quantifiers([fq.few, fq.many], ax=ax)
    assert legend(fq.plot.quantifiers({"mine": fq.most}, ax=ax)) == ["few", "many", "mine"]


def test_names_stay_text(ax):
    names = [r"$\nonsense$", "_private"]
    fq.plot.memberships(fq.LinguisticVariable(r"$\cost$", dict.fromkeys(names, fq.ramp(0, 1))), ax=ax)
    ax.figure.draw_without_rendering()
    assert legend(ax) == names


@pytest.mark.parametrize(
    ("q", "options", "mark"),
    [
        (fq.most, {"given": [1, 1, 0, 0]}, [0.75, 0.9]),
        (fq.exists, {"method": "sugeno"}, [0.625, 1]),
        (fq.at_most(count=1), {}, [2.5, 0]),
    ],
)
def test_a_proposition_is_marked(ax, q, options, mark):
    fq.plot.proposition(q, [1, 0.5, 0, 1], ax=ax, **options)
    assert ax.lines[-1].get_xydata()[0] == pytest.approx(mark)
    assert ax.lines[0].get_xdata()[-1] >= mark[0]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: fq.plot.quantifiers(), "nothing to draw"),
        (lambda: fq.plot.quantifiers(fq.ramp(0, 1)), "Use plot.memberships"),
        (lambda: fq.plot.quantifiers(fq.most, fq.about(count=5)), "do not mix"),
        (lambda: fq.plot.memberships(fq.custom(np.sqrt)), "within"),
        (lambda: fq.plot.proposition(fq.most, [[1], [0]]), "batch"),
        (lambda: fq.plot.proposition(fq.most, [1], given=[0]), "empty"),
    ],
)
def test_a_mistake_is_named(draw, message):
    with pytest.raises((TypeError, ValueError), match=message):
        draw()
