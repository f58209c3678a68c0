import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_score, recall_score

from textcat._experiments.reproduction import measure, reproduce
from textcat.errors import CorpusError
from textcat.evaluation.reuters import Story

TABLE_5_MICRO_F1 = [0.892, 0.893, 0.876, 0.856, 0.832, 0.748]


@pytest.fixture(scope="module")
def report(real_stories):
    return reproduce(real_stories).report()


def test_the_experiments_use_the_stories_with_one_of_the_ten_topics(report):
    assert report["stories"] == {
        "all": 21578, "train": 9603, "test": 3299, "top_ten_train": 6490, "top_ten_test": 2545,
    }  # fmt: skip


def test_table_2_comes_out_exactly_when_a_topic_listed_twice_counts_twice(report):
    for category, splits in report["table_2"].items():
        for split, counts in splits.items():
            twice = (category, split) in {("corn", "train"), ("trade", "test")}
            assert counts["listings"] == counts["paper"] == counts["stories"] + twice


def test_table_3_is_within_3_percent_with_every_term_and_within_8_terms_elsewhere(report):
    for row in report["table_3"].values():
        assert row["measured"][0] == pytest.approx(row["paper"][0], rel=0.03)
        assert row["measured"][1:] == pytest.approx(row["paper"][1:], abs=8)


def test_a_constant_divisor_is_within_003_of_table_5_at_every_threshold(report):
    assert report["table_5"]["paper"]["micro_f1"] == TABLE_5_MICRO_F1
    assert report["table_5"]["single_label"]["sum"]["micro_f1"] == pytest.approx(TABLE_5_MICRO_F1, abs=0.03)


def test_cosine_reaches_089_at_a_threshold_of_01(report):
    assert report["min_presence"][1] == 0.1
    assert report["table_5"]["single_label"]["cosine"]["micro_f1"][1] >= 0.89


def test_the_mean_of_activated_weights_cannot_have_given_table_5(report):
    assert report["table_5"]["single_label"]["activated"]["micro_f1"][1] < TABLE_5_MICRO_F1[1] / 2


def test_the_protocols_on_a_worked_example():
    # Right with a second topic; wrong with two topics; right; no category.
    truth = np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 1, 0]], dtype=bool)
    chosen = np.array([[1, 0, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]], dtype=bool)
    precision = (1 + 0 + 1 / 2) / 3
    assert measure(chosen, truth, "single_label") == pytest.approx(
        {"micro_f1": 2 * 2 / (3 + 4), "macro_recall": (1 / 1.5 + 0 + 1) / 3, "macro_precision": precision}
    )
    assert measure(chosen, truth, "every_topic") == pytest.approx(
        {"micro_f1": 2 * 2 / (3 + 6), "macro_recall": (1 / 2 + 0 + 1) / 3, "macro_precision": precision}
    )


@given(st.lists(st.tuples(st.sets(st.integers(0, 3), min_size=1), st.integers(-1, 3)), min_size=1))
def test_the_protocols_agree_with_scikit_learn_and_with_counting_stories(stories):
    truth = np.array([[c in topics for c in range(4)] for topics, _ in stories])
    chosen = np.array([[c == best for c in range(4)] for _, best in stories])
    assert measure(chosen, truth, "every_topic") == pytest.approx(
        {
            "micro_f1": f1_score(truth, chosen, average="micro"),
            "macro_recall": recall_score(truth, chosen, average="macro", zero_division=0),
            "macro_precision": precision_score(truth, chosen, average="macro", zero_division=0),
        }
    )
    right = sum(best in topics for topics, best in stories)
    answered = sum(best >= 0 for _, best in stories)
    expected = 2 * right / (answered + len(stories))
    assert measure(chosen, truth, "single_label")["micro_f1"] == pytest.approx(expected)


def test_a_part_of_the_collection_that_lacks_a_topic_is_refused():
    with pytest.raises(CorpusError, match="train set has no story on acq, money-fx"):
        reproduce([Story("1", "profit", ("earn",), "train")])
