import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant import strategies

SHAPES = [
    fq.ramp(1, 3),
    fq.step(2),
    fq.step(2, rising=False, inclusive=False),
    fq.triangle(0, 2, 4),
    fq.trapezoid(0, 0, 2, 4),
    fq.piecewise_linear([(0, 0.25), (2, 0.5), (2, 1), (3, 0)]),
    fq.piecewise_linear([(1, 0.5), (1, 0.5)]),
    fq.gaussian(2, 1),
    fq.bell(2, 1, 2),
    fq.sigmoid(2, -3),
    fq.s_curve(0, 4),
    fq.custom(np.zeros_like),
]


@pytest.mark.parametrize(
    ("shape", "x", "degree"),
    [
        (fq.trapezoid(7.5, 8.5, 10, 10), 10, 1),
        (fq.trapezoid(0, 0, 2, 4), 0, 1),
        (fq.trapezoid(0, 0, 2, 4), 4, 0),
        (fq.trapezoid(0, 0, 2, 4), 5, 0),
        (fq.ramp(4, 2), 2.5, 0.75),
        (fq.most, 1 + 2e-16, 1),
        (fq.at_least(0.7), np.float32(0.7), 1),
        (~fq.step(0.3, inclusive=False), np.float32(0.3), 1),
        (fq.step(0.3), 0.1 + 0.2, 1),
        (fq.step(0.3, inclusive=False), 0.1 + 0.2, 0),
        (fq.piecewise_linear([(0, 0), (1, 0.25), (1, 0.75), (2, 1)]), 1, 0.75),
        (fq.gaussian(1, 2), 5, math.exp(-2)),
        (fq.bell(1, 2, 1.5), -3, 1 / 9),
        (fq.sigmoid(1, -2), 2, 1 / (1 + math.exp(2))),
        (fq.s_curve(4, 0), 1, 1 - 2 / 16),
        (fq.ramp(0, Fraction(1, 3)), Fraction(1, 6), 0.5),
    ],
)
def test_degrees_are_those_of_the_definitions(shape, x, degree):
    assert shape(x) == pytest.approx(degree, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: fq.ramp(0.5, 0.5), "step"),
        (lambda: fq.trapezoid(3, 2, 1, 0), "a ≤ b ≤ c ≤ d"),
        (lambda: fq.triangle(1, 1, 1), "width"),
        (lambda: fq.ramp(0, math.inf), "finite"),
        (lambda: fq.ramp(math.nan, 1), "finite"),
        (lambda: fq.ramp(-1e308, 1e308), "too far apart"),
        (lambda: fq.triangle(-1e308, 1e308, 1e308), "too far apart"),
        (lambda: fq.ramp("0", 1), "must be a number"),
        (lambda: fq.gaussian(0, 0), "above 0"),
        (lambda: fq.bell(0, 1, -1), "above 0"),
        (lambda: fq.sigmoid(0, 0), "must not be 0"),
        (lambda: fq.piecewise_linear([(0, 0)]), "at least two"),
        (lambda: fq.piecewise_linear([(1, 0), (0, 1)]), "Sort"),
        (lambda: fq.piecewise_linear([(0, 0), (1, 2)]), r"points\[1\]"),
        (lambda: fq.ramp(0, 1) ** 0, "above 0"),
        (lambda: fq.very(0.5), "hedge"),
        (lambda: fq.ramp(0, 1) & fq.most, "only with another"),
        (lambda: fq.ramp(0, 1) and fq.ramp(0, 1), "no truth value"),
    ],
)
def test_a_bad_shape_is_refused_when_built(build, message):
    with pytest.raises((TypeError, ValueError), match=message):
        build()


@pytest.mark.parametrize("shape", SHAPES, ids=repr)
class TestEveryShape:
    def test_nan_gives_nan(self, shape):
        assert math.isnan(shape(math.nan))
        assert np.isnan(fq.intensify(~shape)([1, math.nan])).tolist() == [False, True]

    def test_containers_and_types_do_not_matter(self, shape):
        values = [0, 1, 2, 3, 5]
        expected = shape(np.array(values, dtype=np.float64))
        arrays = [np.array(values, dtype=kind) for kind in (np.int64, np.uint8, np.float32)]
        for x in [values, tuple(values), *arrays, pd.Series(values), pd.Series(values, dtype="Int64")]:
            np.testing.assert_array_equal(shape(x), expected, strict=True)
        assert [shape(value) for value in values] == expected.tolist()

    def test_the_input_keeps_its_shape_and_values(self, shape):
        x = np.arange(6.0).reshape(1, 2, 3)
        assert (~fq.very(shape))(x).shape == (1, 2, 3)
        assert x.ravel().tolist() == [0, 1, 2, 3, 4, 5]
        assert shape(np.empty((0, 2))).shape == (0, 2)

    @pytest.mark.filterwarnings("error")
    def test_infinities_give_the_limits(self, shape):
        np.testing.assert_allclose(shape([-math.inf, math.inf]), shape([-1e9, 1e9]), atol=1e-12)


@given(strategies.memberships(-3, 7), st.lists(st.floats(-1e100, 1e100) | st.floats(-4, 8), min_size=1))
def test_values_stay_between_0_and_1(shape, x):
    values = shape([*x, *np.arange(-3, 7.5, 0.5)])
    assert values.min() >= 0
    assert values.max() <= 1


@given(strategies.memberships())
def test_repr_and_pickle_rebuild_an_equal_tree(shape):
    for copy in eval(repr(shape), vars(fq) | {"Fraction": Fraction}), pickle.loads(pickle.dumps(shape)):
        assert copy == shape
        assert hash(copy) == hash(shape)


def test_a_shape_cannot_be_changed():
    with pytest.raises(AttributeError):
        fq.ramp(0, 1).start = 2


@pytest.mark.parametrize(
    ("shape", "level", "cut"),
    [
        (fq.triangle(2, 5, 8), 0.5, [(3.5, 6.5)]),
        (fq.triangle(2, 5, 8), 0, [(2, 8)]),
        (fq.triangle(2, 5, 8), 1, [(5, 5)]),
        (~fq.triangle(2, 5, 8), 0.5, [(-math.inf, 3.5), (6.5, math.inf)]),
        (fq.very(fq.triangle(-2, 0, 2)), 0.25, [(-1, 1)]),
        (fq.very(fq.ramp(-1, 1)), 0.25, [(0, math.inf)]),
        (fq.very(fq.identity), 0.5, [(math.sqrt(0.5), 1)]),
        (fq.gaussian(0, 1), 0, [(-math.inf, math.inf)]),
        (fq.gaussian(3, 1), 1, [(3, 3)]),
        (fq.gaussian(0, 1), 0.5, [(-math.sqrt(math.log(4)), math.sqrt(math.log(4)))]),
        (fq.sigmoid(0, 1), 1, []),
        (fq.bell(5, 2, 3), 0.5, [(3, 7)]),
        (fq.identity.and_(~fq.identity, norm="product"), 0.25, [(0.5, 0.5)]),
        (fq.very(fq.identity) & ~fq.very(fq.identity), 0.5, [(math.sqrt(0.5), math.sqrt(0.5))]),
        (fq.very(fq.identity).and_(fq.very(fq.identity), norm="lukasiewicz"), 0, [(math.sqrt(0.5), 1)]),
        (fq.very(fq.identity).or_(fq.very(fq.identity), norm="lukasiewicz"), 1, [(math.sqrt(0.5), 1)]),
        (fq.piecewise_linear([(0, 0), (1, 0.5), (2, 0.5), (3, 0)]), 0.5, [(1, 2)]),
        (fq.sigmoid(0, 1).or_(fq.sigmoid(0, -2), norm="lukasiewicz"), 1, [(-math.inf, 0)]),
        (fq.sigmoid(0, 1).and_(fq.sigmoid(0, -2), norm="lukasiewicz"), 0, [(-math.inf, 0)]),
        (fq.for_all, 0.5, [(1, 1)]),
        (fq.at_least(count=3), 1, [(3, math.inf)]),
    ],
)
def test_cuts_are_those_worked_out_by_hand(shape, level, cut):
    assert shape.alpha_cut(level) == [pytest.approx(ends, rel=3e-16, abs=0) for ends in cut]


@given(strategies.memberships(max_depth=2), st.sampled_from([0, 0.25, 0.5, 0.9, 1]))
def test_a_cut_holds_the_points_that_reach_its_level(shape, level):
    x = np.linspace(-0.5, 1.5, 401) + 1e-4 * math.pi  # clear of the ends, which a closed cut includes
    inside = np.zeros(len(x), dtype=bool)
    for low, high in shape.alpha_cut(level):
        inside |= (low <= x) & (x <= high)
    assert inside[shape(x) > level + 1e-9].all()
    assert not inside[shape(x) < level - 1e-9].any()


def test_your_own_function_is_cut_within_a_range():
    wave = fq.custom(lambda x: np.sin(x) ** 2)
    cut = wave.alpha_cut(0.5, within=(0, 5))
    np.testing.assert_allclose(cut, [(math.pi / 4, 3 * math.pi / 4), (5 * math.pi / 4, 5)])
    with pytest.raises(ValueError, match="within"):
        wave.support()


@pytest.mark.parametrize(
    ("function", "message"), [(lambda x: x + 1, "gave 1.5 at 0.5"), (lambda x: [0.5], "one degree a point")]
)
def test_your_own_function_is_checked(function, message):
    with pytest.raises(ValueError, match=message):
        fq.custom(function)([0, 0.5])
