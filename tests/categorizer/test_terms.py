import pickle
from collections import Counter
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat._text.options import TextOptions
from textcat._text.pieces import piece_tokens, pieces, split_all
from textcat._text.terms import Vocabulary, term_matrix
from textcat._text.tokens import NEWEST, tokenize

WORDS = [
    "wheat",
    "Wheat",
    "the",
    "café",
    "cafe\u0301",
    "ПРИВЕТ",
    "東京",
    "a",
    "42",
    "!",
    "🙂",
    "naïve—bet",
    "x_y",
    "C++",
    "c#",
]
texts = st.lists(st.lists(st.sampled_from(WORDS), max_size=20).map(" ".join), max_size=5)
options = st.builds(
    TextOptions,
    word_pairs=st.booleans(),
    char_ngrams=st.sampled_from([0, 2, 4]),
    stop_words=st.sampled_from(["none", "english", ("Café",)]),
    opening_weight=st.integers(1, 3),
)


def plain_terms(text, options):
    tokens = [token for token in tokenize(text) if token not in options.stopped]
    counts = Counter()
    for place, token in enumerate(tokens):
        terms, padded, n = [token], f"<{token}>", options.char_ngrams
        if n and token not in "!?":
            terms += ["#" + padded[i : i + n] for i in range(len(padded) - n + 1)]
        if options.word_pairs and place:
            terms.append(f"{tokens[place - 1]} {token}")
        counts.update(terms * (options.opening_weight if place < 12 else 1))
    return counts


def as_counters(matrix):
    return [{matrix.terms[j]: n for j, n in enumerate(row) if n} for row in matrix.counts.toarray()]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("आधुनिक मानक हिन्दी", ["आधुनिक", "मानक", "हिन्दी"]),
        ("caf\u00e9 cafe\u0301", ["café", "café"]),
        ("ПРИВЕТ—мир", ["привет", "мир"]),
        ("wheat\n", ["wheat"]),
        ("STRASSE Straße", ["strasse", "strasse"]),
        ("co\u00adoperate ｗｈｅａｔ", ["cooperate", "wheat"]),
    ],
)
def test_tokens_are_whole_words_in_any_script(text, tokens):
    assert tokenize(text) == tokens


@pytest.mark.parametrize("text", ["自然语言", "ひらがな", "ภาษา"])
def test_unspaced_scripts_give_character_pairs(text):
    assert set(map("".join, pairwise(text))) <= set(tokenize(text))


@given(
    st.integers(0, NEWEST),
    st.text(
        st.sampled_from("aB 1+#★.-_'\n\u00e9\u0301\u0130ßя東京—\u00a0\u200d!?🙂")
        | st.characters(min_codepoint=0x370)
    ),
)
def test_the_fast_path_gives_the_plain_tokens(version, text):
    found = [token for piece in pieces(text) for token in piece_tokens(piece, version)]
    assert found == tokenize(text, version)


# Words that differ only at the ends of their first and second eight bytes, or beyond.
near_twins = st.builds(
    "{}{}{}".format,
    st.sampled_from(["a" * length for length in (0, 6, 7, 8, 14, 15, 16, 17)]),
    st.sampled_from(["", "a", "B", "é", "!", "\ud800"]),
    st.sampled_from(["", " ", "\0", "\n-"]),
)


@given(st.lists(st.lists(near_twins, max_size=30).map("".join) | st.text(), max_size=6))
def test_splitting_all_at_once_gives_each_text_its_pieces(texts):
    distinct, order, starts = split_all(texts)
    assert [[distinct[j] for j in order[a:b]] for a, b in pairwise(starts)] == list(map(pieces, texts))


def test_repeated_pieces_are_made_once():
    assert split_all(["Agricultural, agricultural", "AGRICULTURAL"]).pieces == [b"agricultural"]


@pytest.mark.parametrize("bulk", [1, 10**9], ids=["in bulk", "singly"])
@given(texts, options)
def test_the_term_matrix_counts_as_the_definition_does(bulk, texts, options):
    with patch.multiple("textcat._text.terms", _BULK=bulk, _BLOCK=60):
        assert as_counters(term_matrix(texts, options)) == [plain_terms(text, options) for text in texts]


@pytest.mark.parametrize("bulk", [1, 10**9], ids=["in bulk", "singly"])
@given(texts, texts, options)
def test_a_vocabulary_counts_only_its_own_terms(bulk, known, new, options):
    terms = term_matrix(known, options).terms
    vocabulary = pickle.loads(pickle.dumps(Vocabulary(terms, options)))
    expected = [{term: n for term, n in plain_terms(text, options).items() if term in terms} for text in new]
    with patch.multiple("textcat._text.terms", _BULK=bulk, _BLOCK=60):
        assert as_counters(vocabulary.count(new)) == expected


@pytest.mark.parametrize("stranger", ["{}", "№{}"])
def test_a_stream_of_new_words_does_not_fill_the_cache(stranger):
    vocabulary = Vocabulary(["wheat"], TextOptions())
    for start in range(0, 20_000, 500):
        texts = [f"wheat {stranger.format(number)}" for number in range(start, start + 500)]
        assert vocabulary.count(texts).counts.sum() == 500
    assert len(vocabulary._coder) < 5_000
    assert b"wheat" in vocabulary._coder


def test_content_words_are_not_stop_words():
    assert not {"interest", "inc", "ltd", "bill"} & TextOptions(stop_words="english").stopped
