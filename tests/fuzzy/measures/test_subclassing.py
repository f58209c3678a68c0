"""A family of the user's own needs only public methods."""

import numpy as np
import pytest

import fuzzyquant as fq
from tests.fuzzy.measures.definitions import close

WEIGHTS = np.array([0.5, 0.3, 0.2])
TWIN = fq.TableMeasure(np.array([0, 0.5, 0.3, 0.8, 0.2, 0.7, 0.5, 1]) ** 2, names=["a", "b", "c"])


class ByMasks(fq.Measure):
    def __call__(self, mask):
        return (np.asarray(mask) @ WEIGHTS) ** 2


class ByChains(fq.Measure):
    def chain(self, order):
        return np.cumsum(WEIGHTS[order], axis=-1) ** 2


class ByBoth(ByMasks, ByChains):
    pass


@pytest.mark.parametrize("family", [ByMasks, ByChains, ByBoth])
def test_either_public_method_gives_the_whole_measure(family):
    m, X = family(3, names=["a", "b", "c"]), np.random.default_rng(0).random((600, 3))
    assert fq.check_axioms(m)
    close([m.of({"a", "c"}), m([True, False, True]), m.of(())], [0.49, 0.49, 0])
    close(m.chain([2, 0, 1]), [0.04, 0.49, 1])
    for ours, twin in (m, TWIN), (m.dual(), TWIN.dual()):
        for method in "to_table", "mobius", "shapley", "interaction", "orness", "entropy":
            close(getattr(ours, method)(), getattr(twin, method)())
        for integral in fq.choquet, fq.sugeno, fq.shilkret:
            close(integral(X, ours), integral(X, twin))
            close(integral(X[0], ours), integral(X[0], twin))


@pytest.mark.parametrize("count", [1, 600])
@pytest.mark.parametrize("integral", [fq.choquet, fq.sugeno, fq.shilkret])
def test_integrals_call_an_overridden_chain_which_may_call_its_parent(integral, count):
    calls = []

    class Watched(fq.AdditiveMeasure):
        def chain(self, order):
            calls.append(order.shape)
            return super().chain(order)

    X = np.random.default_rng(0).random((count, 3))
    close(integral(X, Watched(WEIGHTS)), integral(X, fq.AdditiveMeasure(WEIGHTS)))
    assert calls == [(count, 3)]


def test_an_overridden_index_serves_the_dual_where_no_table_could():
    class Large(fq.Measure):
        def __call__(self, mask):
            return np.mean(mask, axis=-1) ** 2

        def shapley(self):
            return np.full(self.n, 1 / self.n)

    close(Large(100).dual().shapley(), np.full(100, 0.01))


def test_a_subclass_with_no_values_or_the_wrong_shape_is_told_so():
    class Flat(fq.Measure):
        def __call__(self, mask):
            return np.mean(mask)

    with pytest.raises(TypeError, match=r"override __call__\(mask\) or chain\(order\)"):
        fq.Measure(3)
    with pytest.raises(ValueError, match="along the last axis"):
        Flat(3).to_table()
