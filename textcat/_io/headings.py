"""The usual names of columns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

PREDICTION_COLUMNS = ("predicted_labels", "confidence", "probability", "needs_review")

#: A name's rank for a role; the lowest wins. A hint is a longer name that ends in a usual one.
FIRST, USUAL, TITLE, HINT = range(4)

_BODIES = (
    "body content contents message description comment review sentence document abstract article "
    "question tweet post utterance narrative feedback"
)
_TITLES = "title subject headline summary"
_CLASSES = "tag tags category categories topic topics class classes target intent"
_IDS = "id uid uuid guid docid documentid textid rowid recordid ticketid messageid commentid reviewid"
_TEXT = {
    **dict.fromkeys(_TITLES.split(), TITLE),
    **dict.fromkeys([*_BODIES.split(), "comments", "messages", "reviews", "sentences"], USUAL),
    **dict.fromkeys(("text", "texts"), FIRST),
}
_LABELS = {**dict.fromkeys(_CLASSES.split(), USUAL), **dict.fromkeys(("label", "labels"), FIRST)}
# No hints for ids: rows that share a "customer id" must not replace each other.
_ID = {**dict.fromkeys(_IDS.split(), USUAL), "id": FIRST}
_GUESSED = frozenset(("predicted", "pred", "prediction", "suggested", "num", "n", "has"))
_PAIR_NAMES = ("label", "name", "category", "id", "_id")
_PAIR_SCORES = ("score", "probability", "_score")
_LONGEST_NAME = 200


def words(name: str) -> tuple[str, ...]:
    """Return a name's words in lower case, so that ``Doc ID``, ``docId`` and ``doc_id`` are alike."""
    return _words(name) if len(name) <= _LONGEST_NAME else ()


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\(s\)", " ", unicodedata.normalize("NFKC", name))
    return tuple(re.findall(r"[^\W_]+", name.casefold()))


def key(name: str) -> str:
    """Return what is left of a name without case, spaces and punctuation."""
    return "".join(words(name))


def text_rank(name: str) -> int | None:
    """Return how surely the name is that of a text column, or None."""
    return _rank(name, _TEXT)


def label_rank(name: str) -> int | None:
    """Return how surely the name is that of a column of true labels, or None."""
    return None if _GUESSED.intersection(words(name)[:1]) else _rank(name, _LABELS)


def id_rank(name: str) -> int | None:
    """Return how surely the name is that of a column of document ids, or None."""
    return _ID.get(key(name))


def is_numbered_label(name: str) -> bool:
    """Say whether the name is like ``label1`` or ``Tag 2``."""
    stem = key(name).rstrip("0123456789")
    return stem != key(name) and stem in _LABELS


def is_prediction(name: str) -> bool:
    """Say whether the name is that of a column which ``textcat predict`` adds."""
    return key(name) in map(key, PREDICTION_COLUMNS)


def has_predictions(names: Iterable[str]) -> bool:
    """Say whether a table with these columns came from ``textcat predict``."""
    keys = set(map(key, names))
    # Whoever corrects the labels may well rename their column.
    return "predictedlabels" in keys or keys.issuperset(map(key, PREDICTION_COLUMNS[1:]))


def score_pair(item: Any) -> Sequence[Any] | None:
    """Return the name and the score in ``["corn", 0.9]`` or ``{"label": "corn", "score": 0.9}``."""
    if type(item) is not dict:
        return item if type(item) in (list, tuple) and len(item) == 2 else None
    found = [next((key for key in keys if key in item), None) for keys in (_PAIR_NAMES, _PAIR_SCORES)]
    return None if None in found else [item[key] for key in found]


def _rank(name: str, ranks: dict[str, int]) -> int | None:
    parts = words(name)
    return ranks.get(key(name), HINT if 2 <= len(parts) <= 3 and parts[-1] in ranks else None)
