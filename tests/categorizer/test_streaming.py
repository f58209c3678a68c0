from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textcat
from tests.categorizer.corpora import saved, topics, write_jsonl
from textcat import TextCategorizer
from textcat._model import model as _model
from textcat._text.options import TextOptions
from textcat._training import summary

examples = st.lists(
    st.tuples(
        st.lists(st.sampled_from(["corn", "Corn", "oil", "bid", "ship"]), max_size=3).map(" ".join),
        st.sampled_from([(), ("a",), ("b",), ("a", "c")]),
    ),
    max_size=25,
)


def plain(found):
    counts = found.counts
    arrays = counts.with_term, counts.in_category, counts.with_both.toarray()
    return (
        found.terms,
        found.classes,
        found.sample,
        found.label_range,
        counts.documents,
        [a.tolist() for a in arrays],
    )


@given(examples, st.integers(1, 5), st.integers(1, 6), st.booleans())
def test_any_split_into_chunks_gives_the_same_summary(examples, chunk, sample, pairs):
    def summarize(rows):
        return summary.summarize(rows, TextOptions(word_pairs=pairs), 0, 1, lambda message: None)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summary, "SAMPLE_SIZE", sample)
        whole = summarize(examples)
        patch.setattr(summary, "CHUNK_DOCUMENTS", chunk)
        assert plain(summarize(reversed(examples))) == plain(whole)


@pytest.mark.parametrize(("jobs", "sample"), [(1, 100), (2, 20_000)])
def test_streaming_gives_the_model_that_memory_does(jobs, sample, tmp_path, monkeypatch):
    texts, labels = topics(400)
    monkeypatch.setattr(summary, "SAMPLE_SIZE", sample)
    expected = TextCategorizer("correlation").fit(texts, labels)
    assert expected.report_.held_out == min(sample, 400)
    monkeypatch.setattr(summary, "CHUNK_DOCUMENTS", 30)
    corpus = textcat.read_corpus(write_jsonl(tmp_path / "train.jsonl", texts, labels))
    assert saved(TextCategorizer("correlation", n_jobs=jobs).fit(corpus)) == saved(expected)


def test_processes_predict_the_same_and_read_only_a_little_ahead(monkeypatch):
    model, texts, read = TextCategorizer("correlation").fit(*topics(100)), topics(300, seed=1)[0], count()
    expected = model.predict_details(texts)
    monkeypatch.setattr(_model, "_CHUNK_TEXTS", 5)
    monkeypatch.setattr(_model, "_CHUNKS_BEFORE_PROCESSES", 0)
    stream = model.set_params(n_jobs=2).predict_stream(texts[row % 300] for row in read)
    assert list(islice(stream, 300)) == expected
    stream.close()
    assert next(read) < 350
