"""Files in the shapes that other tools write, and ``textcat check``."""

import json
import warnings

import pandas as pd
import pytest

import textcat
from tests.corpus.files import delimited, jsonl, parquet, workbook
from textcat.corpus import read_corpus, with_unlabelled
from textcat.errors import CorpusError, TextcatWarning

USUAL = 26, {"billing": 10, "delivery": 9, "login": 9}
SINGLE = 24, {"billing": 8, "delivery": 8, "login": 8}
EXPORTS = {
    **dict.fromkeys(("argilla.jsonl", "github.json", "jira.csv", "spacy-list.jsonl"), USUAL),
    **dict.fromkeys(("label-studio-full.json", "label-studio.csv", "doccano-long.csv --merge-ids"), USUAL),
    **dict.fromkeys(("flair-multiline.csv", "split-folder", "utf16.txt", "zendesk.csv"), SINGLE),
    "github.json --label-column labels.name": USUAL,
    "jira.csv --label-column labels": USUAL,
    "label-studio.csv --label-column topic.choices": USUAL,
    "multihot-bare.csv --label-names names.txt": USUAL,
    "qualtrics.csv --text-column Q1 --label-column Q2": USUAL,
    "qualtrics.csv --text-column Q1 --label-column Q2 --skip-rows 2": USUAL,
    "bracket-single.csv --label-separator [],": SINGLE,
    "doccano-hash-small.csv --label-separator #": (16, {"billing": 6, "delivery": 5, "login": 7}),
    "annif-dir": (6, {"billing": 4, "delivery": 2}),
    "forms-comma.csv": (26, {"Invoices, refunds and fees": 10, "Delivery": 9, "Signing in": 9}),
    "minus-one.jsonl": (18, {"0": 8, "1": 6, "2": 4}),
    "onehot2.csv --label-names names2.txt": (16, {"billing": 8, "delivery": 8}),
    "twohot.csv --label-names names2.txt": (4, {"billing": 2, "delivery": 2}),
    "prodigy-binary.jsonl": (8, {"billing": 4, "delivery": 4}),
    "prodigy-binary.jsonl --where answer=accept": (8, {"billing": 4, "delivery": 4}),
}


@pytest.fixture
def check(run, shared, monkeypatch):
    monkeypatch.chdir(shared / "cases" / "exports")
    return lambda arguments, status=0: run("check", *arguments.split(), "--json", status=status)


@pytest.mark.parametrize("arguments", EXPORTS)
def test_an_export_is_read_rightly(check, arguments):
    found = json.loads(check(arguments)[0])
    assert (found["documents"], found["support"], found["blank_texts"]) == (*EXPORTS[arguments], 0)


@pytest.mark.parametrize(
    ("name", "status", "remedy"),
    [
        ("bracket-single.csv", 0, "--label-separator '[],'"),
        ("doccano-hash-small.csv", 0, "--label-separator '#'"),
        ("doccano-long.csv", 0, "--merge-ids"),
        ("split-folder", 0, "splits"),
        ("multihot-bare.csv", 1, "--label-names"),
        ("onehot2.csv", 1, "--label-names"),
        ("qualtrics.csv", 1, "--text-column"),
        ("text.arff", 1, "ARFF"),
    ],
)
def test_an_ambiguous_export_names_its_remedy(check, name, status, remedy):
    assert remedy in check(name, status)[1]


def test_check_counts_what_is_odd(run, save):
    save("a.csv", "id,body,tags\n1,Hi,a\n2,Hi,a\n3,Hi,b\n4,,b\n5,New,\n6,Old,a\n6,Newer,[]\n")
    found = json.loads(run("check", "a.csv", "--json")[0])
    counts = {"documents": 5, "no_label": 1, "blank_texts": 1, "copies": 2, "conflicts": 1, "unlabelled": 1}
    assert found.items() >= {**counts, "replaced": 1, "support": {"a": 2, "b": 2}}.items()
    assert "a.csv csv body tags id" in " ".join(run("check", "a.csv")[0].split())


A, AB = [("x", ("a",))], [("x", ("a", "b"))]
NAMED = [{"name": "a"}, {"name": "b"}]
SHAPES = {
    "objects in a cell": ("a.csv", delimited([["text", "labels"], ["x", json.dumps(NAMED)]]), {}, AB),
    "as pandas prints them": ("a.csv", pd.DataFrame({"text": "x", "tags": [NAMED]}).to_csv(), {}, AB),
    "in Parquet": ("a.parquet", lambda: parquet([{"text": "x", "labels": NAMED}]), {}, AB),
    "GraphQL": (
        "a.json",
        json.dumps(
            {"data": {"issues": {"nodes": [{"body": "Hi", "comments": 2, "labels": {"nodes": NAMED}}]}}}
        ),
        {},
        [("Hi", ("a", "b"))],
    ),
    "a path in a cell": (
        "a.xlsx",
        workbook(data=[["data", "about"], ['{"Text": "x"}', json.dumps({"kinds": NAMED})]]),
        {"text_column": "data.text", "label_column": "about.kinds.name"},
        AB,
    ),
    "no labels, and no annotations": (
        "a.jsonl",
        jsonl({"text": "x", "labels": each, "annotations": each} for each in (NAMED, [])),
        {"label_column": "annotations.name"},
        AB,
    ),
    "an empty list of labels": (
        "a.jsonl",
        jsonl({"text": "x", "labels": each} for each in (NAMED, [])),
        {"label_column": "labels.name"},
        [*AB, ("x", ())],
    ),
    "a machine's suggestions": (
        "a.jsonl",
        jsonl([{"text": "x", "suggestions": {"label": "z"}, "responses": {"mood": [{"value": "a"}]}}]),
        {},
        A,
    ),
    "choices": ("a.jsonl", jsonl([{"text": "x", "accept": ["a"], "answer": "accept"}]), {}, A),
    "repeats that pandas renamed": ("a.csv", "text,Labels,Labels.1\nx,a,b\n", {}, AB),
    "a setting that ends in label": (
        "a.jsonl",
        jsonl([{"text": "x", "multi_label": False, "annotation": "a"}]),
        {},
        A,
    ),
    "another key for the name": ("a.jsonl", jsonl([{"text": "x", "classes": [{"category": "a"}]}]), {}, A),
    "intents": ("a.jsonl", jsonl([{"text": "x", "intents": ["a"]}]), {}, A),
    "cat_1": ("a.csv", "text,cat_1,cat_2\nx,a,b\n", {}, AB),
    "rows in an object": (
        "a.json",
        json.dumps({"train": [["my first text", "a"], ["my other text", "a"]], "test": [["y", "b"]]}),
        {"records": "train"},
        [("my first text", ("a",)), ("my other text", ("a",))],
    ),
    "rows in an array": ("a.json", json.dumps([["text", "labels"], ["x", ["a", "b"]]]), {}, AB),
    "single quotes": ("a.csv", "text,labels\n'x','a, b'\n", {"quote_char": "'"}, AB),
    "any of two values": ("a.csv", "text,label,n\nx,a,1.0\ny,b,2\n", {"where": {"n": [1, 3]}}, A),
    "two conditions": (
        "a.csv",
        "text,label,ok\nx,a,TRUE\ny,b,true\nz,a,false\n",
        {"where": ["ok=true", "label!=b"]},
        A,
    ),
    "a condition on a path": (
        "a.jsonl",
        jsonl({"text": text, "label": "a", "meta": {"split": text}} for text in "xy"),
        {"where": "meta.split=x"},
        A,
    ),
    "ids far apart": (
        "a.csv",
        "id,text,label\n1,,a\n2,y,\n1,x,b\n",
        {"merge_ids": True},
        AB,
    ),
    "label numbers, not a vector": (
        "a.csv",
        'text,labels\nx,"[0, 1]"\nx,[0]\n',
        {"label_names": ["a", "b"]},
        AB + A,
    ),
    "a vector as numpy prints it": (
        "a.csv",
        "text,labels\nx,[1. 1. 0.]\n",
        {"label_names": ["a", "b", "c"]},
        AB,
    ),
    "names with commas": (
        "a.csv",
        'text,labels\nx,"A, B, C"\n',
        {"label_names": ["C", "A, B"]},
        [("x", ("A, B", "C"))],
    ),
    "capitals by chance": (
        "a.csv",
        'text,labels\nx,"A, b"\ny,B\n',
        {},
        [("x", ("A", "b")), ("y", ("B",))],
    ),
    "a scale from -1 to 1": (
        "a.csv",
        "text,label\nx,-1\nx,0\nx,1\n",
        {},
        [("x", (n,)) for n in ("-1", "0", "1")],
    ),
    "a no-break space": ("a.txt", "__label__new\xa0york x", {}, [("x", ("new york",))]),
    "only no-break spaces": ("a.txt", "__label__a\xa0x", {}, A),
    "an open quotation mark": (
        "a.txt",
        '__label__a\t"x\n__label__a\ty"\n',
        {},
        [('"x', ("a",)), ('y"', ("a",))],
    ),
    "a spilt formula": ("a.csv", "text,label\nx,a\ny,#SPILL!\n", {}, A),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_other_shapes_of_the_same_kinds(read, shape):
    name, content, options, expected = SHAPES[shape]
    assert read(name, content() if callable(content) else content, **options) == expected


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.json", '{"train": [["x", "a"]], "test": [["y", "b"]]}', {}, "--records train"),
        ("a.json", '{"train": [["x", "a"]]}', {"records": "dev"}, "no array at 'dev'. Found: train"),
        ("a.csv", "text,label\n'Hi, you',a\n", {}, "--quote-char"),
        ("a.csv", "text,label\nx,a\n", {"where": "label"}, "COLUMN=VALUE"),
        ("a.csv", "id,text,label\n1,x,a\n1,y,b\n", {"merge_ids": True}, "'1' has several texts"),
        (
            "a.jsonl",
            '{"text": "x", "labels": [{"name": "a"}]}',
            {"label_column": "labels.nme"},
            "labels.name",
        ),
        ("a.jsonl", '{"text": "x", "labels": [{"label": "a", "score": 0.4}]}', {}, "cannot tell the labels"),
    ],
)
def test_what_cannot_be_told_is_refused(read, name, content, options, message):
    with pytest.raises(CorpusError, match=message):
        read(name, content, **options)


def test_rows_keep_their_numbers_under_a_filter(save):
    assert read_corpus(save("a.csv", "text,keep\nx,no\ny,yes\n"), where="keep=yes").ids == [2]


@pytest.mark.parametrize(
    ("header", "cells", "remedy"),
    [("status", ["Approved", "Rejected"], "'status=approved'"), ("is_wrong", [1, 0], "'is_wrong=0'")],
)
def test_a_verdict_on_the_label_gets_a_note(read, notes, header, cells, remedy):
    read("a.csv", delimited([["text", "label", header], *(["x", "a", cell] for cell in cells)]))
    assert f"--where {remedy}" in notes()


SOUND = [(f"{label} word{n}", label) for n in range(12) for label in ("corn", "oil")]


@pytest.mark.parametrize(
    ("rows", "from_file", "from_python"),
    [
        ([(text * (n < 8), label) for n, (text, label) in enumerate(SOUND)], "blank in 'body'", "16 of 24"),
        ([("What went wrong?", "Which area?"), *SOUND], "--skip-rows 1", "Only one row"),
        (
            [(text, f"T-{n}") for n, (text, _) in enumerate(SOUND)],
            "labels in 'tags' make 24",
            "24 categories",
        ),
    ],
    ids=["blank", "odd row", "ids for labels"],
)
def test_training_warns_of_a_misreading_before_its_search(save, rows, from_file, from_python):
    corpus = read_corpus(save("a.csv", delimited([["body", "tags"], *rows])))
    for given, message in (([corpus], from_file), (zip(*rows, strict=True), from_python)):
        steps = []
        with warnings.catch_warnings(action="error"), pytest.raises(TextcatWarning, match=message):
            textcat.TextCategorizer().fit(*given, progress=steps.append)
        assert len(steps) <= 1


def test_a_sound_corpus_gets_no_warning(run, save):
    assert run("check", save("a.csv", delimited([["body", "tags"], *SOUND])))[1] == ""


def test_texts_not_yet_labelled_can_be_had_beside_the_examples(save, notes):
    files = [save("a.csv", "text,label\nx,a\ny,\n"), save("b.csv", "id,text\n1,z\n"), save("c.txt", "w")]
    assert with_unlabelled(read_corpus(files), None) == (A, ["y", "z", "w"])
    assert with_unlabelled(["x", "y"], ["a", None]) == (A, ["y"])
    assert with_unlabelled(None, None) == ([], [])
    assert not notes()
    with pytest.raises(CorpusError, match="the labels could be in"):
        with_unlabelled(read_corpus(save("d.csv", "text,tags,topic\nx,a,b\n")), None)


@pytest.mark.parametrize(
    ("cells", "remedy", "options", "support"),
    [
        (["a", "b", "\\N", "a"], "--where 'COLUMN!=\\N'", ["--where", "tags!=\\N"], {"a": 10, "b": 5}),
        (["a", "b", "NA", "a"], "--where 'COLUMN!=NA'", ["--where", "tags!=NA"], {"a": 10, "b": 5}),
        (["<a>", "<a><b>"], "--label-separator '<>,'", ["--label-separator", "<>,"], {"a": 20, "b": 10}),
        (
            ["a", "b", "a vip", "b vip"],
            "--label-separator space",
            ["--label-separator", "space"],
            {"a": 10, "b": 10, "vip": 10},
        ),
    ],
)
def test_a_note_names_the_option_for_nulls_and_tags(run, save, cells, remedy, options, support):
    save("a.csv", delimited([["text", "tags"], *([f"text {n}", cells[n % len(cells)]] for n in range(20))]))
    assert remedy in run("check", "a.csv")[1]
    assert json.loads(run("check", "a.csv", "--json", *options)[0])["support"] == support


def test_check_boxes_in_words_and_the_ways_down_a_taxonomy(save):
    boxes = save("a.csv", "text,a,b\nx,Checked,Unchecked\ny,Unchecked,Checked\n")
    with pytest.warns(TextcatWarning, match="0/1 columns"):
        assert read_corpus(boxes).labels == [["a"], ["b"]]
    tree = save("a.jsonl", jsonl([{"text": "x", "labels": {"taxonomy": [["a", "b"], ["a", "c"]]}}]))
    assert read_corpus(tree).labels == [["a", "b", "c"]]
