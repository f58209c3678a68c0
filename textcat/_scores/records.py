"""Rows of scores from JSON or Parquet records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from textcat._scores.layout import label_columns
from textcat._scores.numerals import NumberReader
from textcat._scores.rows import Request, Row, ScoreFile
from textcat._scores.tables import SAMPLE_ROWS, as_id, numbered, read_columns
from textcat._util.messages import quoted
from textcat.corpus import Document, _names
from textcat.corpus._columns import Columns
from textcat.corpus._labels import BadCell, LabelReader, _label
from textcat.corpus._options import Reading
from textcat.corpus._records import Record
from textcat.corpus._source import Source
from textcat.errors import CorpusError

_SCORES = ("scores", "probabilities", "probs", "logits", "predictions", "hits", "results")
_NAMES = ("label", "name", "category", "id", "_id")
_VALUES = ("score", "probability", "_score")
_EXAMPLE = '{"id": 1, "scores": {"corn": 0.9, "oil": 0.1}}'


def as_records(source: Source, values: Iterator[tuple[int, Any]]) -> Iterator[Record]:
    """Yield JSON values as records: a bare list is a document's scores, and an export's wrapper is shed."""
    head = list(islice(values, 2))
    if len(head) == 1 and type(whole := head[0][1]) is dict:
        lists = [each for each in whole.values() if type(each) is list and each and type(each[0]) is dict]
        if len(lists) == 1 and _pair(lists[0][0]) is None:
            head = [(head[0][0], value) for value in lists[0]]
    for line, value in chain(head, values):
        if type(value) not in (dict, list):
            raise source.error(line, f"found {quoted(value)}, not a record like {_EXAMPLE}.")
        yield line, value if type(value) is dict else {"scores": value}


def read_records(source: Source, open_records: Callable[[], Iterator[Record]], request: Request) -> ScoreFile:
    """Read records that hold their scores in one field, or else in a field for each category."""
    records = open_records()
    head = list(islice(records, SAMPLE_ROWS))
    if not head:
        return ScoreFile(source, iter(()))
    field = None if request.wanted == "labels" else _scores_field(head, request.score_columns)
    # Any record may have a field that the others lack, and only a pass over them all can tell.
    seen = open_records() if field is None or request.keep_cells else head
    names = list(dict.fromkeys(name for _, record in seen for name in record))
    if field is not None:
        return ScoreFile(source, _rows(source, head, records, names, field, request), names)

    def cells(record: Record) -> tuple[int, list[Any]]:
        return record[0], list(map(record[1].get, names))

    return read_columns(source, head[0][0], names, list(map(cells, head)), map(cells, records), request)


def _scores_field(head: Sequence[Record], named: Sequence[str]) -> str | None:
    nested = {
        _names.key(name): name
        for _, record in reversed(head)
        for name, value in record.items()
        if type(value) in (dict, list)
    }
    return next((nested[key] for key in map(_names.key, named or _SCORES) if key in nested), None)


def _rows(
    source: Source,
    head: list[Record],
    rest: Iterator[Record],
    fields: list[str],
    field: str,
    request: Request,
) -> Iterator[Row]:
    options, where = request.options, source.at(head[0][0])
    columns = Columns(fields, [], Reading(options, "required", request.note), where)
    ids = [fields[i] for i in columns.named(options.id_column)]
    ids += [name for name in fields if _names.id_rank(name) is not None]
    ids += [name for name in fields if _names.key(name) in ("queryid", "qid", "query")]
    listed = _names_field(head, field)
    truth = None
    if request.wanted == "both":
        truth = _truth_field(columns, [name for name in fields if name not in (field, listed)])
    numbers, reader = NumberReader(), LabelReader(options)
    given: list[Any] = []
    names: tuple[str, ...] = ()
    for number, (line, record) in enumerate(chain(head, rest), 1):
        try:
            keys, values = _split(record, field, listed)
            if keys is None:
                given, names = [], numbered(source, len(values), options.label_names)
            elif keys != given or not keys:
                given, names = keys, _distinct(keys)
            if bool in map(type, values):
                raise BadCell(f"{quoted(field)} holds true or false, not a score. Give numbers.")
            scores = numbers.row(names, values)
            labels = None if truth is None else reader.cell(record.get(truth))
        except BadCell as problem:
            raise source.error(line, str(problem)) from None
        key = as_id(record.get(ids[0] if ids else "id"))
        kept = record if request.keep_cells else None
        yield Row(
            line, Document(number if key is None else key, "", labels, key is not None, kept), names, scores
        )


def _names_field(head: Sequence[Record], field: str) -> str | None:
    """Return the field that names a bare list of scores, as zero-shot classifiers write it."""
    for name in ("labels", "classes", "categories"):
        pairs = [(record.get(field), record.get(name)) for _, record in head]
        if all(
            type(scores) is type(names) is list
            and len(scores) == len(names)
            and all(type(score) is not dict and type(score) is not list for score in scores)
            and all(type(each) is str for each in names)
            for scores, names in pairs
        ):
            return name
    return None


def _truth_field(columns: Columns, free: Sequence[str]) -> str:
    found = columns.named(columns.reading.options.label_column)
    found = found or label_columns(columns, [columns.names.index(name) for name in free], strict=True)
    if not found:
        raise CorpusError(
            f"{columns.where}: no field of true labels. Name one with --label-column, or give their file "
            "with --labels."
        )
    return columns.names[found[0]]


def _split(record: dict[str, Any], field: str, listed: str | None) -> tuple[list[Any] | None, list[Any]]:
    """Return the names, or None if the record gives none, and the scores."""
    scores = record.get(field)
    if type(scores) is dict:
        return list(scores), list(scores.values())
    if type(scores) is not list:
        found = f"{quoted(field)} is {quoted(scores)}" if field in record else f"there is no {quoted(field)}"
        raise BadCell(f"{found}. Write each record like {_EXAMPLE}.")
    if listed is not None:
        if type(names := record.get(listed)) is not list or len(names) != len(scores):
            raise BadCell(f"{quoted(listed)} must name each of the {len(scores)} scores.")
        return names, scores
    pairs = [pair for pair in map(_pair, scores) if pair is not None]
    if len(pairs) < len(scores):
        return None, scores
    return [name for name, _ in pairs], [score for _, score in pairs]


def _pair(item: Any) -> Sequence[Any] | None:
    """Return the name and the score in ``["corn", 0.9]`` or ``{"label": "corn", "score": 0.9}``."""
    if type(item) is not dict:
        return item if type(item) in (list, tuple) and len(item) == 2 else None
    found = [next((key for key in keys if key in item), None) for keys in (_NAMES, _VALUES)]
    return None if None in found else [item[key] for key in found]


def _distinct(keys: list[Any]) -> tuple[str, ...]:
    names = tuple(map(_label, keys))
    if len(set(names)) < len(names):
        raise BadCell(f"{quoted(Counter(names).most_common(1)[0][0])} has several scores. Give it one.")
    return names
