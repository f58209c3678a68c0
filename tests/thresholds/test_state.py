import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fuzzyquant as fq
from tests.thresholds.examples import noisy
from textcat import TextcatError
from textcat._cuts.registry import NAMES
from textcat._cuts.state import from_state, make_strategy, to_state
from textcat._util.archive import Kind, read_archive, write_archive
from textcat.thresholds import GlobalCut, QuantifiedCut, RCut, SCut, SiblingCut

SCORES, Y = noisy(60)
# A category with no documents gets an infinite threshold, which a file cannot hold as it is.
Y[:, -1] = False
STRATEGIES = [
    *NAMES,
    QuantifiedCut(fq.very(fq.most) | fq.almost_all, "many", conjunction="harmonic", max_rank=np.int64(4)),
    QuantifiedCut(conjunction=fq.conjunction("yager", parameter=3)),
    SiblingCut("many", similarity=fq.gaussian(0, 1), count_self=False),
    SCut([0.1, 0.2, 0.3, 0.4, -np.inf, np.inf]),
    GlobalCut(np.inf),
]


@pytest.mark.parametrize("given", STRATEGIES, ids=str)
@pytest.mark.parametrize("fitted", [True, False])
def test_a_saved_strategy_selects_as_before(given, fitted, tmp_path):
    strategy = make_strategy(given).fit(SCORES, Y)
    write_archive(tmp_path / "s", Kind("strategy"), to_state(strategy if fitted else make_strategy(given)))
    loaded = from_state(read_archive(tmp_path / "s", Kind("strategy")), 6)
    if not fitted:
        loaded.fit(SCORES, Y)
    assert loaded.select(SCORES).labels == strategy.select(SCORES).labels
    assert_array_equal(loaded.select(SCORES).confidence, strategy.select(SCORES).confidence)
    assert_array_equal(getattr(loaded, "thresholds_", None), getattr(strategy, "thresholds_", None))


class Mine(RCut):
    pass


@pytest.mark.parametrize(
    "strategy", [Mine(1), QuantifiedCut(conjunction=np.minimum), SiblingCut(similarity=lambda gap: gap == 0)]
)
def test_code_is_not_saved(strategy):
    with pytest.raises(TextcatError, match="holds no code"):
        to_state(strategy)


@pytest.mark.parametrize("name", NAMES)
def test_a_damaged_value_is_refused(name):
    state = to_state(make_strategy(name).fit(SCORES, Y))
    for part in ("parameters", "learnt"):
        for key in state[part]:
            for junk in ("junk", [1], {}, np.zeros(2), -(10**400), fq.to_json(fq.at_least(count=2))):
                with pytest.raises((ValueError, KeyError, TypeError)):
                    from_state({**state, part: {**state[part], key: junk}}, 6)
    for damage in ({"name": "os.system"}, {"learnt": {"other": 1}}, {"parameters": {"other": 1}}):
        with pytest.raises((ValueError, KeyError, TypeError)):
            from_state({**state, **damage}, 6)
