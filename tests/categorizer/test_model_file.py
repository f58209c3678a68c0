import errno
import json
import os
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import fuzzyquant as fq
import textcat
from tests.categorizer.corpora import Thesaurus, saved, topics
from textcat import ModelFileError, TextCategorizer, TextcatError
from textcat._cuts.registry import NAMES
from textcat._util import archive as _archive

FORMAT_1 = Path(__file__).parent / "format-1"
TEXTS = topics(30, seed=1)[0]


@pytest.fixture(scope="module", params=["correlation", "linear", "tree"])
def small(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "small.model"
    if request.param == "tree":
        path.write_bytes((FORMAT_1.with_name("format-2") / "tree.model").read_bytes())
        return path
    TextCategorizer(request.param, word_pairs=True, tune=True).fit(*topics(25, categories=3, common=1)).save(
        path
    )
    return path


def rewritten(path, change):
    """Return a copy of a model in which ``change`` has edited the index and the arrays."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members.pop("index.json"))
    change(index, members)
    with zipfile.ZipFile(copy := path.with_name("changed.model"), "w") as archive:
        for name, content in {"index.json": json.dumps(index), **members}.items():
            archive.writestr(name, content)
    return copy


def use(path):
    model = textcat.load(path)
    assert np.isfinite(model.predict_proba(TEXTS)).all()
    assert len(model.predict_details(TEXTS)) == len(TEXTS)
    model.explain(TEXTS[0]), model.telling_terms()


@pytest.mark.parametrize(
    "path",
    sorted(FORMAT_1.parent.glob("format-?/*.model")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_a_model_of_every_format_opens_and_predicts_the_same(path, request):
    record, name = json.loads(path.with_name("predictions.json").read_text(encoding="utf-8")), path.stem
    if name == "minilm":
        request.getfixturevalue("minilm")
    # An encoder's last digits vary from one processor to another.
    close = partial(pytest.approx, abs=1e-4) if name == "minilm" else pytest.approx
    model = textcat.load(path, encoder=Thesaurus() if name == "fused" else None)
    for ours, then in zip(model.predict_details(record["texts"]), record[name], strict=True):
        assert (ours.labels, ours.needs_review) == (then["labels"], then["needs_review"])
        assert ours.scores == close(then["scores"])
        assert (ours.confidence, ours.probability) == close((then["confidence"], then["probability"]))


@pytest.mark.parametrize(
    "settings",
    [
        *({"scorer": "correlation", "threshold": name} for name in NAMES),
        {"scorer": "simple", "normalize": "activated", "variance_scale": 2, "stop_words": ["w0x1"]},
        {"scorer": "linear", "coverage": fq.very(fq.most) | fq.almost_all, "conjunction": "yager(3)"},
        {"scorer": "auto", "word_pairs": True, "char_ngrams": 3, "optimize": "macro"},
        {"scorer": LogisticRegression()},
    ],
    ids=str,
)
def test_a_model_comes_back_whole(settings, tmp_path):
    model = TextCategorizer(**settings).fit(*topics(60, labels=(0, 2)))
    model.save(tmp_path / "m")
    loaded = textcat.load(tmp_path / "m")
    assert loaded.predict_details(TEXTS) == model.predict_details(TEXTS)
    assert loaded.report_ == model.report_
    assert saved(loaded) == saved(model)


def test_what_only_code_can_hold_is_refused(tmp_path):
    with pytest.raises(TextcatError, match="cannot be saved"):
        TextCategorizer(KNeighborsClassifier()).fit(*topics(40)).save(tmp_path / "m")
    assert not list(tmp_path.iterdir())
    with pytest.raises(TextcatError, match="its file does not hold"):
        textcat.load(FORMAT_1 / "estimator.model").fit(*topics(40))


def test_files_that_are_no_model_get_a_clear_error(small, tmp_path):
    (tmp_path / "half").write_bytes(small.read_bytes()[:900])
    (tmp_path / "text").write_text("wheat")
    newer = rewritten(small, lambda index, _: index.update(format=99))
    for path, message in {
        tmp_path / "half": "truncated",
        tmp_path / "text": "not a textcat",
        newer: "Upgrade",
    }.items():
        with pytest.raises(ModelFileError, match=message):
            textcat.load(path)


def test_a_model_that_unpacks_past_the_limit_is_refused(small, monkeypatch):
    monkeypatch.setattr(_archive, "MAX_MODEL_BYTES", 1000)
    with pytest.raises(ModelFileError, match="over the limit of 1,000"):
        textcat.load(small)


def test_a_value_that_is_not_finite_is_refused(small):
    def change(index, members):
        curves = index["state"]["decision"]["calibration"]["curves"]
        members[curves["$array"]] = np.full(curves["shape"], np.nan).tobytes()

    with pytest.raises(ModelFileError, match="not finite"):
        textcat.load(rewritten(small, change))


@given(st.data())
def test_damaged_bytes_raise_only_the_packages_error(small, data):
    content = bytearray(small.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    (path := small.with_name("damaged.model")).write_bytes(content)
    with suppress(ModelFileError):
        use(path)


@settings(max_examples=200)
@given(st.data(), st.sampled_from([None, True, -1, 0, 10**30, 1e308, "", "x", [], [[]], {}]))
def test_a_wrong_value_anywhere_raises_only_the_packages_error(small, data, value):
    def change(node, members):
        while True:
            key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
            if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 5))):
                node[key] = value
                return
            node = node[key]

    with suppress(ModelFileError):
        use(rewritten(small, lambda index, members: change(index["state"], members)))


@pytest.mark.filterwarnings("error")
@given(st.data())
def test_a_wrong_array_entry_raises_only_the_packages_error(small, data):
    def change(index, members):
        content = bytearray(members[name := data.draw(st.sampled_from(sorted(filter(members.get, members))))])
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.sampled_from([0, 1, 127, 255]))
        members[name] = content

    with suppress(ModelFileError):
        use(rewritten(small, change))


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_whole(model, failure, tmp_path, monkeypatch):
    def fail(descriptor):
        raise failure

    (path := tmp_path / "m").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        model.save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
