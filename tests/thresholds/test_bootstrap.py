import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array

from tests.thresholds.examples import AVERAGES
from textcat import TextcatError
from textcat._experiments.bootstrap import paired_interval
from textcat.evaluation.metrics import f1

every = pytest.mark.parametrize("average", AVERAGES)


def systems(n, shares, seed=0):
    """Return true labels, and two systems that find 90% and 60% of them."""
    rng = np.random.default_rng(seed)
    truth = rng.random((n, len(shares))) < shares
    chance, slips = rng.random(truth.shape), rng.random((2, *truth.shape)) < 0.2 * shares
    return truth, truth & (chance < 0.9) | slips[0], truth & (chance < 0.6) | slips[1]


TRUTH, OURS, THEIRS = systems(300, np.linspace(0.4, 0.1, 5))


@every
def test_the_interval_agrees_with_scipys_bootstrap(average):
    def gap(rows):
        return f1(TRUTH[rows], THEIRS[rows], average) - f1(TRUTH[rows], OURS[rows], average)

    peer = stats.bootstrap([np.arange(300)], gap, n_resamples=3000, method="percentile", random_state=0)
    found = paired_interval(TRUTH, OURS, THEIRS, average, resamples=3000)
    assert found == pytest.approx(tuple(peer.confidence_interval), abs=0.005)


@every
def test_about_95_of_100_intervals_hold_the_expected_difference(average):
    # Most of these categories have one or two documents, where the plain percentiles fail macro-F1.
    samples = [systems(200, 0.3 / np.arange(1, 101), seed) for seed in range(100)]
    expected = np.mean([f1(t, b, average) - f1(t, a, average) for t, a, b in samples])
    intervals = [paired_interval(*sample, average, resamples=200) for sample in samples]
    assert 87 <= sum(low <= expected <= high for low, high in intervals) <= 99


@every
def test_equal_systems_differ_by_nothing_and_swapping_them_mirrors_the_interval(average):
    assert paired_interval(TRUTH, OURS, OURS, average) == (0, 0)
    low, high = paired_interval(TRUTH, OURS, THEIRS, average)
    assert paired_interval(TRUTH, THEIRS, OURS, average) == pytest.approx((-high, -low), abs=0.01)


@every
def test_only_the_seed_changes_the_interval(average):
    dense = paired_interval(TRUTH, OURS, THEIRS, average)
    assert paired_interval(csr_array(TRUTH), OURS.astype(int).tolist(), csr_array(THEIRS), average) == dense
    assert paired_interval(TRUTH, OURS, THEIRS, average, seed=1) != dense


def test_two_empty_sets_count_only_for_example_f1():
    nothing, everything = np.zeros((4, 2)), np.ones((4, 2))
    found = [paired_interval(nothing, everything, nothing, average) for average in AVERAGES]
    assert found == [(0, 0), (0, 0), (1, 1)]


def test_bad_input_is_named():
    with pytest.raises(TextcatError, match=r"\(300, 5\) and \(2, 5\)"):
        paired_interval(TRUTH, OURS, THEIRS[:2], "micro")
    with pytest.raises(TextcatError, match="micro, macro, example"):
        paired_interval(TRUTH, OURS, THEIRS, "weighted")
