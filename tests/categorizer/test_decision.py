import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit

from textcat import TextCategorizer, TextcatError
from textcat._cuts.selection import with_mask
from textcat._decision.decision import Decision
from textcat._decision.held_out import HeldOut
from textcat._model.recipe import Recipe
from textcat._training.tune_cut import Judge, tune_cut
from textcat.thresholds import QuantifiedCut, SCut


def margins(n, seed, categories=12, share=0.2, gap=1.2):
    rng = np.random.default_rng(seed)
    Y = rng.random((n, categories)) < share
    Y[np.arange(n), rng.integers(categories, size=n)] = True
    return gap * Y + rng.normal(size=Y.shape), Y


def decided(decision, scores):
    degrees = decision.degrees(scores)
    selection = decision.select(degrees, np.zeros(len(scores), bool), None)
    return selection, decision.probability(degrees, selection)


def test_a_tuned_cut_is_accepted_where_it_does_better_on_new_rows():
    settings = TextCategorizer().get_params()
    held, start = HeldOut.of(*margins(2000, 0, gap=0.7)), Recipe.of(settings, "linear")
    tuned, _ = tune_cut(start, settings, held, held.label_range)
    judge = Judge(HeldOut.of(*margins(2000, 1, gap=0.7)), held.label_range)
    assert judge.f1(tuned) > judge.f1(start) + 0.02


def test_the_review_corrects_for_labels_that_go_together():
    def twins(seed):
        scores, Y = margins(3000, seed, categories=3, gap=2)
        return np.tile(scores, 3), np.tile(Y, 3)

    decision, _ = Decision.fit(HeldOut.of(*twins(0)), QuantifiedCut(), (3, 9))
    scores, Y = twins(1)
    selection, probability = decided(decision, scores)
    # Three copies of each category make the plain product the cube of the truth.
    assert probability.mean() == pytest.approx((selection.mask == Y).all(axis=1).mean(), abs=0.03)


def test_limits_have_the_last_word():
    def add_the_last(selection, degrees):
        return with_mask(selection, selection.mask | (np.arange(12) == 11), degrees)

    scores, Y = margins(200, 0)
    for strategy in (QuantifiedCut(), SCut()):
        limits = SimpleNamespace(apply=add_the_last)
        decision, assessment = Decision.fit(HeldOut.of(scores, Y), strategy, (1, 9), limits=limits)
        assert all(11 in labels for labels in decided(decision, scores)[0].labels)
        assert assessment.cross_validation["exact_match"] <= Y[:, 11].mean()


def test_with_no_held_out_rows_the_log_odds_are_the_lead():
    decision, assessment = Decision.uncalibrated(3, 0.1, QuantifiedCut(), (1, 1))
    loaded, scores = Decision.from_state(decision.to_state(), 3), np.array([[0.3, 0.5, 0.1]])
    assert loaded.degrees(scores)[0] == pytest.approx(expit([-2, 2, -4]))
    assert decided(loaded, scores)[1] == pytest.approx([expit(2)])
    assert not any(assessment)
    with pytest.raises(TextcatError, match="SCut learns from labelled documents"):
        Decision.uncalibrated(3, 0.1, SCut(), (1, 1))


def test_a_decision_of_any_strategy_needs_no_scikit_learn():
    script = """
import sys, numpy as np
from textcat._cuts.registry import NAMES, named
from textcat._decision.decision import Decision, HeldOut
for name in NAMES:
    Y = np.random.default_rng(0).random((40, 3)) < 0.5
    Decision.from_state(Decision.fit(HeldOut.of(Y - 0.5, Y), named(name), (0, 3))[0].to_state(), 3)
sys.exit(" ".join({"sklearn", "scipy.special", "scipy.stats"} & set(sys.modules)) or 0)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
