import json

import numpy as np
import pytest

import textcat


@pytest.mark.parametrize(
    ("corpus", "scorer", "floor"),
    [
        ("reuters-10", "gaussian", 0.88),
        ("reuters-10", "product", 0.907),
        ("reuters-10", "correlation", 0.93),
        ("reuters-90", "correlation", 0.864),
        ("reuters-10", "linear", 0.955),
        ("reuters-90", "linear", 0.897),
        ("ohsumed", "auto", 0.716),
    ],
)
def test_scorers_reach_the_reference_micro_f1(run, shared, corpus, scorer, floor):
    folder = shared / "data" / corpus
    assert run("train", folder / "train.jsonl.gz", "-o", "m", "--scorer", scorer, "--jobs", 1)[0] == 0
    assert json.loads(run("evaluate", "m", folder / "test.jsonl.gz", "--json")[1])["micro_f1"] >= floor


@pytest.mark.parametrize(("corpus", "categories"), [("cooking", 736), ("goemotions", 28)])
def test_published_files_train_as_they_are(run, shared, corpus, categories):
    assert run("train", shared / "data" / corpus / "original", "-o", "m", "--scorer", "product")[0] == 0
    assert len(textcat.load("m").classes_) == categories


def test_off_topic_texts_are_marked_for_review_and_real_ones_rarely(shared):
    def read(name, split):
        return textcat.read_corpus(shared / "data" / name / f"{split}.jsonl.gz")

    model = textcat.TextCategorizer("correlation").fit(read("reuters-10", "train"))
    marked = {
        name: [each.needs_review for each in model.predict_details(read(name, "test"))]
        for name in ("reuters-10", "cooking")
    }
    assert sum(marked["cooking"]) > 0.9 * len(marked["cooking"])
    assert sum(marked["reuters-10"]) < 0.03 * len(marked["reuters-10"])
    assert model.predict_details(["Thanks for the note"])[0].needs_review


def fused_on_cooking(shared, **settings):
    corpus = textcat.read_corpus(shared / "data" / "cooking" / "train.jsonl.gz")
    model = textcat.TextCategorizer("linear", sources=["words", "centroids"], n_jobs=1, **settings)
    return model.fit(corpus.texts[:2500], corpus.labels[:2500]), corpus.texts[-500:]


def test_a_rare_category_has_no_high_degree_on_the_typical_text(shared):
    model, new = fused_on_cooking(shared)
    rare = np.array([model.report_.support[name] <= 2 for name in model.classes_])
    # Such a category is on at most 2 texts in 2,500, so ten times that share is generous.
    assert np.median(model.predict_proba(new), axis=0)[rare].max() < 10 * 2 / 2500


def test_a_lead_in_macro_f1_alone_does_not_end_a_fusion(shared, monkeypatch):
    monkeypatch.setattr("textcat._training.sources.noise", lambda held: 0)
    report = fused_on_cooking(shared, optimize="macro")[0].report_
    assert max(report.trials, key=lambda trial: trial.f1).settings == "centroids"
    assert list(report.sources) == ["words", "centroids"]
