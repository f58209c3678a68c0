"""Random measures."""

import numpy as np
import pytest
from scipy.stats import ks_2samp

import fuzzyquant as fq
from tests.fuzzy.measures.definitions import is_measure


@pytest.mark.parametrize("k", [None, 1, 2, 3])
@pytest.mark.parametrize("n", [1, 2, 5])
def test_a_seed_gives_the_same_valid_measures(n, k):
    batch = fq.random_measure(n, k_additive=k, size=3, seed=1)
    assert batch == fq.random_measure(n, k_additive=k, size=3, seed=1)
    assert n == 1 or batch != fq.random_measure(n, k_additive=k, size=3, seed=2)
    for m in batch[0], fq.random_measure(names=list("abcde"[:n]), k_additive=k, seed=1):
        assert is_measure(m.to_table())
        assert fq.check_property(m.to_table(), f"{k or n}-additive")


def test_tables_are_spread_as_rejection_sampling_spreads_them():
    tables = np.pad(np.random.default_rng(0).random((60_000, 6)), [(0, 0), (1, 1)], constant_values=(0, 1))
    exact = tables[np.all([tables[:, a] >= tables[:, a & ~b] for a in range(8) for b in (1, 2, 4)], axis=0)]
    drawn = fq.random_measure(3, size=4000, seed=0).to_table()
    for statistic in np.eye(8)[1], np.eye(8)[3], np.eye(8)[4] - np.eye(8)[3]:
        assert ks_2samp(drawn @ statistic, exact @ statistic).pvalue > 0.01


@pytest.mark.parametrize(
    "options", [{"n": 17}, {"n": 10, "size": 10**6}, {"n": 3, "size": 0}, {"n": 60, "k_additive": 2}]
)
def test_too_much_is_refused(options):
    with pytest.raises(ValueError, match=r"at most|at least 1|too many"):
        fq.random_measure(**options)
