"""Copies, blanks, and texts that only repeat a category's name."""

import pytest

import textcat
from tests.categorizer.corpora import topics
from textcat import TextCategorizer, TextcatWarning

pytestmark = pytest.mark.filterwarnings("ignore::textcat.TextcatWarning")
STOCK = ["No comment given"] * 150 + ["none"] * 20 + [""] * 60


@pytest.mark.parametrize("scorer", ["linear", "correlation", "gaussian"])
def test_a_text_seen_many_times_gets_its_label(scorer, tmp_path):
    texts, labels = topics(300)
    TextCategorizer(scorer).fit(texts + STOCK, labels + ["unusable"] * len(STOCK)).save(tmp_path / "m")
    for each in textcat.load(tmp_path / "m").predict_details(["no comment given.", "None", ""]):
        assert (each.labels, each.needs_review) == (["unusable"], False)
        assert each.scores["unusable"] > 0.95


def test_an_update_adds_to_the_copies():
    model = TextCategorizer("correlation").fit(
        *(first + [more] * 3 for first, more in zip(topics(100), ("none", "c1"), strict=True))
    )
    model.partial_fit(["none"] * 6, ["a"] * 6)
    assert model.predict_proba(["none"])[0] == pytest.approx([0.6, 0, 0.3, 0, 0])


def test_stock_phrases_and_blanks_do_no_harm_to_real_texts(shared):
    corpus = textcat.read_corpus(shared / "data" / "goemotions" / "train.jsonl.gz")
    texts, labels, others = (
        corpus.texts[:1000],
        corpus.labels[:1000],
        (corpus.texts[1000:4000], corpus.labels[1000:4000]),
    )
    model = TextCategorizer("linear").fit(texts + STOCK, labels + ["unusable"] * len(STOCK))
    assert model.predict_details(["No comment given"])[0].scores["unusable"] > 0.95
    assert model.predict(["No comment was given"]) == [["unusable"]]
    assert model.score(*others) > TextCategorizer("linear").fit(texts, labels).score(*others) - 0.01


def test_a_categorys_name_is_no_test_of_it():
    names = [
        f"{first}_{second}"
        for first in ("lost", "new", "old", "wrong", "late")
        for second in ("card", "pin", "fee", "cash", "rate")
    ]
    with pytest.warns(TextcatWarning, match="uncalibrated"):
        model = TextCategorizer().fit([name.replace("_", " ").title() for name in names], names)
    assert model.report_.cross_validation == {}
    assert model.predict(["my pin is wrong"]) == [["wrong_pin"]]
    texts, labels = topics(50)
    assert TextCategorizer("linear").fit(texts + names, labels + names).report_.held_out == 50
