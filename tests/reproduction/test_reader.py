import gzip
import json
import zipfile
from collections import Counter

import pytest

from tests.reproduction.samples import HEAD, story, write_tar
from textcat.errors import CorpusError
from textcat.evaluation import reuters
from textcat.evaluation.reuters import Story, read_reuters

FILES = {
    "reut2-001.sgm": HEAD + story(10, ["ship"], split="TEST"),
    "reut2-000.sgm": HEAD + story(9),
    "._reut2-000.sgm": "\0\5\26\7",
    "README.txt": "About the collection",
}
STORIES = [
    Story("9", "NEWS\nRain fell.", ("grain",), "train"),
    Story("10", "NEWS\nRain fell.", ("ship",), "test"),
]


def read(tmp_path, sgml):
    path = tmp_path / "reut2-000.sgm"
    path.write_bytes((HEAD + sgml).encode("latin-1"))
    return read_reuters(path)


def test_the_collection_has_21578_stories_split_9603_to_3299(real_stories):
    assert [s.id for s in real_stories] == [str(number) for number in range(1, 21579)]
    assert Counter(s.split for s in real_stories) == {"train": 9603, "test": 3299, None: 8676}


def test_topics_are_listed_as_often_as_table_2_says(real_stories):
    names = ["earn", "acq", "money-fx", "grain", "crude", "trade", "interest", "ship", "wheat", "corn"]
    listed = Counter((s.split, topic) for s in real_stories for topic in s.topics)
    assert [listed["train", name] for name in names] == [2877, 1650, 538, 433, 389, 369, 347, 197, 212, 182]
    assert [listed["test", name] for name in names] == [1087, 719, 179, 149, 189, 118, 131, 89, 71, 56]
    distinct = Counter((s.split, label) for s in real_stories for label in s.labels)
    assert listed - distinct == {("train", "corn"): 1, ("test", "trade"): 1}


@pytest.mark.parametrize("split", ["train", "test"])
def test_the_words_agree_with_an_independent_extraction(real_stories, shared, split):
    with gzip.open(shared / "data" / "reuters-10" / f"{split}.jsonl.gz") as lines:
        for record in map(json.loads, lines):
            ours = real_stories[int(record["id"]) - 1]
            assert (ours.split, ours.text.split()) == (split, record["text"].split())
            assert set(record["labels"]) <= set(ours.labels)


@pytest.mark.parametrize("inner", ["", "reuters21578"])
def test_a_folder_is_read_in_order_of_id(tmp_path, inner):
    (tmp_path / inner).mkdir(exist_ok=True)
    for name, text in FILES.items():
        (tmp_path / inner / name).write_text(text)
    assert read_reuters(str(tmp_path)) == STORIES


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_tar_archive_is_read_whatever_its_name_and_is_not_unpacked(tmp_path, mode):
    path = write_tar(tmp_path / "download", {f"./data/{name}": text for name, text in FILES.items()}, mode)
    assert read_reuters(path) == STORIES
    assert list(tmp_path.iterdir()) == [path]


def test_a_zip_of_the_files_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"data/{name}", text)
    assert read_reuters(tmp_path / "data.zip") == STORIES


def test_the_archive_is_found_inside_a_folder_or_a_zip(tmp_path):
    tar = write_tar(tmp_path / "reuters21578.tar.gz", FILES)
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.write(tar, tar.name)
    assert read_reuters(tmp_path) == read_reuters(tmp_path / "data.zip") == STORIES


@pytest.mark.parametrize(
    ("indexed", "lewis", "split"),
    [
        ("YES", "TRAIN", "train"),
        ("YES", "TEST", "test"),
        ("YES", "NOT-USED", None),
        ("NO", "TRAIN", None),
        ("BYPASS", "TEST", None),
    ],
)
def test_modapte_keeps_indexed_stories_even_with_no_topic(tmp_path, indexed, lewis, split):
    (found,) = read(tmp_path, story(1, [], split=lewis, indexed=indexed))
    assert (found.split, found.labels) == (split, ())


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<TEXT TYPE="BRIEF">&#2;\n******<TITLE>OIL UP\n</TITLE>Blah blah blah.\n&#3;\n</TEXT>', "OIL UP"),
        ('<TEXT TYPE="UNPROC">&#2;\nOIL UP\n  A lot.\n&#3;</TEXT>', "OIL UP\n  A lot."),
        (
            "<TEXT><TITLE>A&amp;B &lt;AB></TITLE><BODY>Zürich &lt;BODY></BODY></TEXT>",
            "A&B <AB>\nZürich <BODY>",
        ),
    ],
)
def test_the_text_is_the_title_and_body_without_markup(tmp_path, markup, text):
    assert read(tmp_path, story(1, text=markup))[0].text == text


def test_windows_line_ends_change_nothing(tmp_path):
    sgml = story(1, body="One.\nTwo.")
    assert read(tmp_path, sgml.replace("\n", "\r\n")) == read(tmp_path, sgml)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (story(2)[:-30], "line 11: the story has no </REUTERS>"),
        (story(2)[:20], "line 2: the story after this one has a broken <REUTERS> tag"),
        (story(2).replace("</BODY>", ""), "line 11: the story has no </BODY>"),
        (story(2).replace("NEWID", "ID"), "line 11: the story has no NEWID"),
        (story("two"), "line 11: the story's NEWID is not a number"),
        (story(2, text="words"), "line 11: the story has no <TEXT>"),
        (story(1), "story 1 appears twice"),
    ],
    ids=["cut", "cut in a tag", "open element", "no id", "bad id", "no text", "copy"],
)
def test_a_damaged_story_is_reported_with_its_place(tmp_path, second, message):
    with pytest.raises(CorpusError, match=rf"reut2-000\.sgm.*{message}"):
        read(tmp_path, story(1) + second)


def test_what_is_not_the_collection_is_refused_by_name(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "empty.sgm").touch()
    whole = write_tar(tmp_path / "whole.tgz", FILES).read_bytes()
    (tmp_path / "cut.tgz").write_bytes(whole[: len(whole) // 2])
    for name, message in [
        ("absent", "absent: no such file"),
        ("", "holds none of the files"),
        ("notes.txt", "notes.txt: not a tar or zip archive"),
        ("empty.sgm", "empty.sgm: no <REUTERS> story"),
        ("cut.tgz", "cut.tgz: .* damaged"),
    ]:
        with pytest.raises(CorpusError, match=message):
            read_reuters(tmp_path / name)


def test_an_oversized_member_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reuters, "_MAX_FILE_BYTES", 2**20)
    with pytest.raises(CorpusError, match="over 1 MB"):
        read_reuters(write_tar(tmp_path / "big.tgz", {"reut2-000.sgm": " " * (2**20 + 1)}))
