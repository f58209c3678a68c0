import random
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.categorizer.corpora import topics
from textcat import TextCategorizer, TextcatError, TextcatWarning
from textcat._cuts.registry import NAMES

documents = st.lists(
    st.tuples(
        st.lists(st.sampled_from(["corn", "oil", "bid", "ship"]), min_size=1, max_size=4).map(" ".join),
        st.lists(st.sampled_from("abcd"), max_size=3),
    ),
    min_size=1,
    max_size=6,
)


def counts_by_name(model):
    counts, terms = model._model.counts, model._model.vocabulary.terms
    both = {(model.classes_[c], terms[t]): n for (c, t), n in counts.with_both.todok().items()}
    return counts.documents, dict(zip(terms, counts.with_term, strict=True)), model.report_.support, both


@pytest.mark.filterwarnings("ignore::textcat.TextcatWarning")
@given(documents.filter(lambda rows: any(labels for _, labels in rows)), documents, st.booleans())
def test_counts_are_exactly_those_of_training_on_everything(old, new, pairs):
    whole = TextCategorizer("gaussian", word_pairs=pairs).fit(*zip(*old + new, strict=True))
    model = TextCategorizer("gaussian", word_pairs=pairs).fit(*zip(*old, strict=True))
    assert counts_by_name(model.partial_fit(*zip(*new, strict=True))) == counts_by_name(whole)
    corn = sum("corn" in text and "a" in labels for text, labels in old + new)
    assert counts_by_name(model)[3].get(("a", "corn"), 0) == corn
    assert len(model.predict(["corn oil", "ship"])) == 2


def test_a_large_batch_renews_the_calibration():
    old, new, test = (topics(n, categories=8, own=2, seed=n) for n in (60, 600, 400))
    model = TextCategorizer("correlation").fit(*old).partial_fit(*new)
    whole = TextCategorizer("correlation").fit(old[0] + new[0], old[1] + new[1])
    assert model.report_.calibrated_at == 660
    assert model.score(*test) == pytest.approx(whole.score(*test), abs=0.01)


def test_small_batches_warn_once_they_have_doubled_the_data():
    model = TextCategorizer("correlation").fit(*topics(60))
    with warnings.catch_warnings(action="error"):
        for seed in range(1, 6):
            model.partial_fit(*topics(10, seed=seed))
    with pytest.warns(TextcatWarning, match="from 60 to 120 documents"):
        model.partial_fit(*topics(10, seed=6))


@pytest.mark.parametrize("threshold", NAMES)
def test_a_batch_of_one_new_category_leaves_the_others_working(threshold):
    model = TextCategorizer("correlation", threshold).fit(*topics(200, first=1))
    model.partial_fit(*topics(110, categories=1, labels=(1, 1)))
    assert model.report_.calibrated_at == 200
    assert model.evaluate(*topics(200, categories=5, seed=1)).macro_f1 > 0.7


def test_a_new_model_starts_count_based():
    assert TextCategorizer().partial_fit(*topics(40)).settings_["scorer"] == "correlation"


def test_a_linear_model_says_what_it_needs():
    with pytest.raises(TextcatError, match="old and new texts together"):
        TextCategorizer("linear").fit(*topics(40)).partial_fit(*topics(5))


def test_old_rows_given_again_are_not_calibrated_on():
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(3000)}" for _ in range(12)) for _ in range(900)]
    labels = rng.choices("abc", k=900)
    with pytest.warns(TextcatWarning) as notes:
        model = TextCategorizer("correlation").fit(texts[:300], labels[:300]).partial_fit(texts, labels)
    assert any("already learnt about 33%" in str(note.message) for note in notes)
    assert (model.report_.documents, model.report_.held_out) == (1200, 600)
    # The labels are independent of the words, so chance gives 1 in 3.
    assert model.report_.cross_validation["micro_f1"] < 0.42


def test_ever_smaller_batches_do_not_wear_the_calibration_down():
    model = TextCategorizer("correlation").fit(*topics(400))
    for n in (210, 110, 60, 35, 20):
        model.partial_fit(*topics(n, seed=n))
    assert (model.report_.calibrated_at, model.report_.held_out) == (610, 210)


def test_a_batch_of_corrected_errors_is_not_calibrated_on():
    model = TextCategorizer("correlation").fit(*topics(300))
    hard = topics(200, seed=1)[0], topics(200, seed=2)[1]
    with warnings.catch_warnings(action="ignore"):
        assert model.partial_fit(*hard).report_.calibrated_at == 300


@pytest.mark.parametrize(("labels", "message"), [([], "when to give no label"), (["C0"], "'C0' and 'c0'")])
def test_what_a_batch_cannot_teach_gets_a_warning(labels, message):
    with pytest.warns(TextcatWarning, match=message):
        TextCategorizer("correlation").fit(*topics(60)).partial_fit(["sonnet violin"], [labels])
