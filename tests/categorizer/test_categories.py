import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textcat
from tests.categorizer.corpora import Thesaurus, synonyms, topics
from textcat import TextCategorizer, TextcatError, TextcatWarning
from textcat._decision.consistency import Consistency
from textcat._io.categories import Categories
from textcat._io.categories_file import read_categories

TREE = [
    {"name": "c0", "parent": "even", "group": "pair"},
    {"name": "c1", "group": "pair"},
    {"name": "c2", "parent": "even"},
    {"name": "c3"},
    {"name": "even"},
]


def test_a_list_a_mapping_a_frame_and_a_file_give_the_same_categories(tmp_path):
    (tmp_path / "a.txt").write_text("oil\n\ngrain\n")
    (tmp_path / "a.csv").write_text("Name;Description\noil;crude, or refined\ngrain;\n")
    assert (
        read_categories(["oil", "grain"])
        == read_categories(tmp_path / "a.txt")
        == Categories(["grain", "oil"])
    )
    described = {"oil": "crude, or refined", "grain": None}
    frame = pd.DataFrame({"name": described.keys(), "description": described.values()})
    for each in (described, frame, tmp_path / "a.csv"):
        assert read_categories(each) == Categories(["grain", "oil"], {"oil": "crude, or refined"})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,b,\nb,a,", "its own ancestor"),
        ("a,b,g\nb,,g", "could never be given"),
        ("a,,g\na,,h", "line 3: 'a' is listed twice"),
        ("a,,\n,a,", "line 3: a category has no name"),
    ],
)
def test_an_impossible_file_is_refused(rows, message, tmp_path):
    (tmp_path / "a.csv").write_text(f"name,parent,group\n{rows}\n")
    with pytest.raises(TextcatError, match=message):
        read_categories(tmp_path / "a.csv")


@pytest.mark.parametrize("scorer", ["linear", "correlation"])
def test_a_category_with_no_example_is_predicted_by_its_description(scorer, tickets):
    listed = {name: None for names in tickets[1] for name in names} | {
        "privacy": "erase personal data under GDPR"
    }
    model = TextCategorizer(scorer, categories=listed).fit(*tickets)
    assert model.report_.support["privacy"] == 0
    assert "privacy" in model.predict(["Erase my personal data, as GDPR requires"])[0]
    assert sum("privacy" in labels for labels in model.predict(tickets[0])) < 5


def test_a_category_with_no_example_is_predicted_by_its_meaning():
    model = TextCategorizer("linear", encoder=Thesaurus(), categories=[f"topic{n}" for n in range(7)])
    assert (
        model.fit(*synonyms(120)).evaluate(*synonyms(140, categories=7, seed=1)).categories["topic6"].f1 > 0.6
    )


def test_no_label_set_is_impossible(tmp_path):
    with pytest.warns(TextcatWarning, match="two labels of one group"):
        model = TextCategorizer("linear", categories=TREE).fit(*topics(200))
    texts = topics(200, labels=(1, 4), own=1, seed=1)[0]
    predicted = model.predict(texts)
    for labels in map(set, predicted):
        assert not {"c0", "c1"} <= labels
        assert "even" in labels or not {"c0", "c2"} & labels
    assert model.select(texts).labels == [each.labels for each in model.predict_details(texts)] == predicted
    model.save(tmp_path / "m")
    assert textcat.load(tmp_path / "m").predict(texts) == predicted
    assert model.explain("w0x1 w0x2 w1x1 w1x2").prediction.labels


def test_one_leaf_on_each_document_gives_one_leaf_and_its_parents():
    model = TextCategorizer("linear", categories=TREE).fit(*topics(200, labels=(1, 1)))
    sets = {frozenset(labels) for labels in model.predict(topics(100, labels=(2, 3), seed=1)[0])}
    assert sets == set(map(frozenset, [("c0", "even"), ("c1",), ("c2", "even"), ("c3",)]))
    # The file's labels need not name the parents.
    assert model.score(*topics(100, labels=(1, 1), seed=2)) > 0.95


@pytest.mark.filterwarnings("ignore::textcat.TextcatWarning")
def test_with_no_labels_each_group_gives_one():
    rows = [
        {"name": name, "group": group}
        for group, names in (("t", "billing login"), ("m", "angry calm"))
        for name in names.split()
    ]
    assert sorted(*TextCategorizer(categories=rows).fit([]).predict(["billing billing, and angry"])) == [
        "angry",
        "billing",
    ]


@given(st.data())
def test_the_rules_keep_a_possible_set_and_mend_any_other(data):
    names = list("abcde")
    parents = {
        name: up for at, name in enumerate(names) if (up := data.draw(st.sampled_from([None, *names[:at]])))
    }
    groups = {name: group for name in names if (group := data.draw(st.sampled_from([None, "g", "h"])))}
    try:
        rules = Consistency(Categories(names, {}, parents, groups), [], [])
    except ValueError:
        return

    def is_possible(row):
        chosen = [name for name, on in zip(names, row, strict=True) if on]
        taken = [groups[name] for name in chosen if name in groups]
        return len(taken) == len(set(taken)) and all(parents.get(name, name) in chosen for name in chosen)

    masks = np.array(list(product([False, True], repeat=5)))
    degrees = np.tile(data.draw(st.permutations([0.1, 0.3, 0.5, 0.7, 0.9])), (32, 1))
    for before, after in zip(masks, rules._mask(masks, degrees), strict=True):
        assert is_possible(after)
        assert (after == before).all() or not is_possible(before)
        assert not before.any() or after[np.argmax(degrees[0] * before)]


def test_train_starts_from_the_categories_alone(run):
    Path("c.txt").write_text("lost card\nexchange rate\n")
    status, output, _ = run("train", "--categories", "c.txt", "-o", "m")
    assert (status, "uncalibrated" in output, "uncalibrated" in run("inspect", "m")[1]) == (0, True, True)
    assert json.loads(run("predict", "m", "--text", "I lost my cards")[1])["labels"] == ["lost card"]
    assert "Give a CORPUS" in run("train", "-o", "m")[2]


def test_with_no_labels_a_parent_is_as_likely_as_its_child():
    listed = [{"name": "wheat", "parent": "crops"}, {"name": "crops"}, {"name": "oil"}, {"name": "gold"}]
    with pytest.warns(TextcatWarning, match="uncalibrated"):
        model = TextCategorizer(categories=listed).fit([])
    (found,) = model.predict_details(["wheat"], min_probability=0.5)
    assert found.scores["crops"] == found.scores["wheat"] > 0.5
    assert not found.needs_review
