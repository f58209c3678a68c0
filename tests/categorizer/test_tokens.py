import hashlib
import json
import re
import sys
import unicodedata
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textcat
from tests.categorizer.corpora import write_jsonl
from textcat._text import characters
from textcat._text.tokens import NEWEST, tokenize

# Written by the first release, under the regex packages of Unicode 15.1 and of Unicode 18.
FORMAT_1 = Path(__file__).parent / "format-1-tokens"
THEN = json.loads((FORMAT_1 / "predictions.json").read_text("utf-8"))
OLD_MODELS = [name for name in THEN if name != "texts"]
OLD_ROWS = [
    (f"{start} {end}", [label])
    for start, label in [
        ("rated ★ it", "star"), ("rated ♪ it", "music"), ("help with C++", "code"), ("error in C#", "code"),
    ]
    for end in ["today", "please", "code", "now", "again", "thanks", "here", "soon"]
]  # fmt: skip
EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("C, C++ and C#.", ["c", "c++", "and", "c#"]),
        ("C/C++11 (F#)", ["c", "c++", "11", "f#"]),
        ("Notepad++ a+b 1+1", ["notepad++", "a", "b", "1", "1"]),
        ("order#12 #tag good+++", ["order", "12", "tag", "good"]),
        ("学Ｃ＋＋ ★♪", ["学", "c++", "★", "♪"]),
    ],
)
def test_signs_stay_only_where_they_make_a_name(text, tokens):
    assert tokenize(text) == tokens


@given(st.integers(0, NEWEST), st.text(st.sampled_from("aC1+# !") | st.characters(max_codepoint=127)))
def test_ascii_alone_gives_the_tokens_that_it_gives_among_other_scripts(version, text):
    assert [*tokenize(text, version), "é"] == tokenize(text + " é", version)


@pytest.mark.parametrize("scorer", ["correlation", "linear"])
def test_a_new_model_tells_c_and_its_successors_apart(scorer, tmp_path):
    names = {"C": "c", "C++": "cpp", "C#": "csharp", "★": "star", "♪": "music"}
    rows = [(f"help with {word} case{i}", name) for word, name in names.items() for i in range(8)]
    textcat.TextCategorizer(scorer, char_ngrams=3).fit(*zip(*rows, strict=True)).save(tmp_path / "m")
    model = textcat.load(tmp_path / "m")
    assert model.predict([f"error in {word}" for word in names]) == [[name] for name in names.values()]
    assert model.explain("error in C#").categories[0].terms[0].term == "c#"
    assert "tokenizer" not in model.settings_


@pytest.mark.parametrize("name", OLD_MODELS)
def test_a_model_of_format_1_keeps_its_tokens(name, tmp_path):
    textcat.load(FORMAT_1 / f"{name}.model").save(tmp_path / "again.model")
    for model in map(textcat.load, (FORMAT_1 / f"{name}.model", tmp_path / "again.model")):
        assert model.predict(THEN["texts"]) == [each["labels"] for each in THEN[name]]
        degrees = [each["degrees"] for each in THEN[name]]
        np.testing.assert_allclose(model.predict_proba(THEN["texts"]), degrees, atol=1e-6)


@pytest.mark.parametrize("name", OLD_MODELS)
def test_an_update_keeps_the_tokens_of_format_1(name, run):
    write_jsonl("old.jsonl", *zip(*OLD_ROWS, strict=True))
    write_jsonl("new.jsonl", ["G++ crashed ♫", "G++ stopped ♫"], [["code"], ["code"]])
    old = ["--old-corpus", "old.jsonl"] if name.endswith("linear") else []
    assert run("update", FORMAT_1 / f"{name}.model", "new.jsonl", *old, "-o", "new.model")[0] == 0
    terms = set(textcat.load("new.model")._model.vocabulary.terms)
    assert terms & {"g", "g++", "♫"} == ({"g", "♫"} if "15" in name else {"g"})


def test_the_table_of_characters_never_changes():
    digest = hashlib.sha256(characters.classes(EVERY_CHARACTER).encode()).hexdigest()
    assert digest.startswith("c4e2702f9e316936")


def test_the_table_agrees_with_python_on_the_characters_that_both_know():
    kinds = characters.classes(EVERY_CHARACTER)
    for pattern, categories in (("[lu]+", "LN"), ("m+", "M"), ("[spqxh]+", "CPSZ")):
        found = "".join(EVERY_CHARACTER[run.start() : run.end()] for run in re.finditer(pattern, kinds))
        assert {category[0] for category in set(map(unicodedata.category, found))} == set(categories)


def test_characters_that_pythons_disagree_on_are_not_folded():
    # A Cyrillic modifier of Unicode 15, which decomposes, and a capital of Unicode 16.
    with patch.object(characters, "normalize", wraps=unicodedata.normalize) as normalize:
        assert tokenize("É\U0001e030É \ua7cb") == ["é\U0001e030é", "\ua7cb"]
    assert max("".join(call.args[1] for call in normalize.call_args_list)) < "\ua7cb"


@given(st.lists(st.text("\u0301\u0316\u0345\u093e\u0f73\uff9e", min_size=20) | st.sampled_from("aéİ한")))
def test_sorting_marks_beforehand_changes_no_text(parts):
    text = "".join(parts)
    with patch.object(characters, "_SHORT", 7):
        ordered = characters._marks_in_order(text)
    assert unicodedata.normalize("NFKD", ordered) == unicodedata.normalize("NFKD", text)


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0301\uff9e"])
def test_normalize_never_has_a_long_run_of_marks_to_sort(marks):
    with patch.object(characters, "normalize", wraps=unicodedata.normalize) as normalize:
        assert len(tokenize("a" + marks * 40_000)) == 1
    long = [call.args[1] for call in normalize.call_args_list if len(call.args[1]) > 1000]
    assert long
    assert all(unicodedata.is_normalized("NFKD", text) for text in long)
