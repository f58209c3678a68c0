import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import fuzzyquant as fq
from fuzzyquant import strategies

PAPER = [1, 0.8, 0.7, 0.5, 0]
REGULAR = st.sampled_from([fq.most, fq.identity, fq.almost_all, fq.at_least(0.5), fq.very(fq.many)])


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def test_the_papers_table_in_any_order():
    curves = fq.truth_curves([0.7, 0, 1, 0.5, 0.8], coverage=fq.identity, purity=fq.identity)
    assert curves.order.tolist() == [2, 4, 0, 3, 1]
    assert curves.coverage == pytest.approx([1 / 3, 0.6, 5 / 6, 1, 1])
    assert curves.purity == pytest.approx([1, 0.9, 5 / 6, 0.75, 0.6])
    assert (curves.rank, curves.confidence) == (3, pytest.approx(5 / 6))


@given(strategies.degree_arrays((2, 2, 5), dyadic=True), REGULAR, REGULAR, st.integers(1, 6), st.booleans())
def test_curves_are_the_two_propositions_and_a_batch_is_its_rows(degrees, first, second, depth, ranked):
    degrees = -np.sort(-degrees) if ranked else degrees
    options = {"coverage": first, "purity": second, "conjunction": "product", "max_rank": depth}
    batch = fq.truth_curves(degrees, **options)
    for index in np.ndindex(2, 2):
        one, top = fq.truth_curves(degrees[index], **options), np.sort(degrees[index])[::-1][:depth]
        for name in "order", "degrees", "coverage", "purity", "truth", "rank", "confidence":
            assert np.array_equal(getattr(one, name), getattr(batch[index], name))
        if not top.any():
            assert (one.rank, one.confidence) == (0, 0)
            continue
        chosen = np.tri(len(top))
        assert one.coverage == pytest.approx(fq.truth(first, chosen, given=top))
        assert one.purity == pytest.approx(fq.truth(second, top, given=chosen))
        assert one.truth[one.rank - 1] == pytest.approx((one.coverage * one.purity)[top > 0].max())
        assert one.confidence == pytest.approx(fq.sugeno(one.purity, fq.QuantifiedMeasure(first, top)))


def test_names_and_missing_values():
    row = pd.Series({"oil": np.nan, "corn": 0.8, "grain": 0.9})
    curves = fq.truth_curves(row, nan_policy="omit")
    assert [curves.names[i] for i in curves.order[: curves.rank]] == ["grain", "corn"]
    assert fq.truth_curves(np.empty((0, 3))).truth.shape == (0, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"degrees": [0.5, np.nan]}, "nan_policy"),
        ({"degrees": [0.5, 2]}, r"degrees\[1\] is 2"),
        ({"degrees": []}, "shape is"),
        ({"purity": fq.few}, "purity: 'few' is not a regular"),
        ({"max_rank": 0}, "at least 1"),
        ({"conjunction": lambda a, b: 1}, "each pair"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        fq.truth_curves(**{"degrees": PAPER} | options)


def several():
    return {str(q): fq.truth_curves(PAPER, q, q) for q in (fq.most, fq.identity, fq.almost_all, fq.many)}


def test_several_curves_are_named_and_differ_without_colour():
    ax = fq.plot.truth_curves(several(), labels={"many": r"$\nope$"}, styles={"most": {"c": "red", "lw": 3}})
    lines = [line for line in ax.lines if len(line.get_xdata()) == 5]
    assert [t.get_text() for t in ax.get_legend().get_texts()] == [
        "most",
        "identity",
        "almost all",
        r"$\nope$",
    ]
    assert len({line.get_marker() for line in lines}) == len({line.get_linestyle() for line in lines}) == 4
    assert (lines[0].get_color(), lines[0].get_linewidth()) == ("red", 3)
    assert lines[1].get_ydata() == pytest.approx([1 / 3, 0.6, 5 / 6, 0.75, 0.6])
    ax.figure.savefig(io.BytesIO())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: fq.plot.truth_curves(fq.truth_curves(PAPER), names=["a long name " * 4] * 5, ax=ax),
        lambda ax: fq.plot.truth_curves(several(), ax=ax),
        lambda ax: fq.plot.quantifiers("few", "most", "very most and not almost all", ax=ax),
        lambda ax: fq.plot.rank_by_parameter(PAPER, fq.power_quantifier, [0.5, 1, 2], ax=ax),
    ],
)
def test_a_plot_fits_one_column(draw):
    figure = Figure(figsize=(3.4, 2.6), layout="constrained")
    ax = draw(figure.subplots())
    figure.savefig(io.BytesIO())
    assert ax.get_position().width > 0.7
    assert ax.get_position().height > 0.3
    legend = ax.get_legend().get_window_extent()
    assert 0 <= legend.x0 < legend.x1 <= figure.bbox.width


def test_a_stricter_coverage_selects_more_and_a_stricter_purity_fewer():
    ax = fq.plot.rank_by_parameter([1, 0.8, 0.6, 0.4, 0.2], fq.power_quantifier, [8, 0.2, 1, 3])
    coverage, purity, _ = (line.get_ydata().tolist() for line in ax.lines)
    assert coverage == sorted(coverage) != purity == sorted(purity, reverse=True)


def test_what_cannot_be_drawn_is_explained():
    with pytest.raises(ValueError, match=r"curves\[0\]"):
        fq.plot.truth_curves(fq.truth_curves([PAPER, PAPER]))
    with pytest.raises(TypeError, match="result of"):
        fq.plot.truth_curves(PAPER)
    with pytest.raises(ValueError, match="choices are"):
        fq.plot.truth_curves(several(), styles={"mots": {}})


@pytest.mark.parametrize("labelled", [dict, pd.Series])
def test_numbers_can_name_the_elements(labelled):
    curves = fq.truth_curves(labelled({30: 0.1, 10: 0.9, 20: 0.5}))
    assert [curves.names[i] for i in curves.order] == [10, 20, 30]
