"""A corpus: files that are read anew, row by row, each time they are needed."""

from __future__ import annotations

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, Literal, TypeVar, cast

from textcat._io.document import Document
from textcat._io.folders import expand
from textcat._io.formats import FORMATS, format_of
from textcat._io.label_names import find_label_names, read_label_names
from textcat._io.options import Column, Columns, Conditions, Options, Reading
from textcat._io.source import PathLike, Source
from textcat._util.messages import count, listing
from textcat.corpus._documents import ROLES, describe, read_documents
from textcat.corpus._layout import NoLabelColumn
from textcat.corpus._symptoms import symptoms
from textcat.corpus._tally import Tally, settle, unlabel, without
from textcat.errors import CorpusError, TextcatWarning

if TYPE_CHECKING:
    from textcat._util.types import IntArray

T = TypeVar("T")


class Corpus:
    """The documents of one or more files. Make one with `read_corpus`.

    >>> import io
    >>> corpus = read_corpus(io.StringIO('{"text": "Charged twice", "labels": ["billing"]}'))
    >>> list(corpus)
    [Document(id=1, text='Charged twice', labels=('billing',))]

    Iterating gives every row in order, labelled or not. A corpus holds no documents: it reads its files
    again each time, and can be pickled. Only `texts`, `labels` and `ids` are lists in memory.
    """

    def __init__(self, sources: Sequence[Source], options: Options) -> None:
        self._sources = tuple(sources)
        self._options = options
        self._noted: dict[str, None] = {}
        self._tallies: Sequence[Tally] = ()
        #: For each file, the labelled rows that later ones replace; known after one whole pass.
        self._skips: list[IntArray] | None = None

    def __repr__(self) -> str:
        return f"<Corpus of {listing(source.name for source in self._sources)}>"

    def __iter__(self) -> Iterator[Document]:
        return self._rows("optional")

    def labelled(self) -> Iterator[Document]:
        """Yield the documents to train or evaluate on.

        Rows not yet labelled are skipped, and of labelled rows with the same id the last one wins. Each
        gets a `TextcatWarning` with a count. The first call reads the files twice.
        """
        if self._skips is None:
            self._consume(lambda documents: None)
        for part, skip in zip(self._parts(), self._skips or (), strict=True):
            yield from part._without(skip)

    @cached_property
    def texts(self) -> list[str]:
        """The text of every row."""
        return [document.text for document in self._rows("ignored")]

    @cached_property
    def ids(self) -> list[str | int]:
        """The id of every row."""
        return [document.id for document in self._rows("ignored")]

    @cached_property
    def labels(self) -> list[list[str] | None]:
        """The labels of every row: ``None`` if it is not yet labelled, or if a later row replaces it."""
        if self._skips is None:
            self._consume(lambda documents: None)
        return [
            None if document.labels is None else list(document.labels)
            for part, skip in zip(self._parts(), self._skips or (), strict=True)
            for document in unlabel(part._rows("required"), skip)
        ]

    def _consume(self, work: Callable[[Iterator[Document]], T]) -> T:
        """Return ``work(self.labelled())``, reading the files only once unless ids repeat.

        If they do, the first result is thrown away and ``work`` is called again, so it must start afresh.
        """
        if self._skips is None:
            parts = self._parts()
            tallies = [Tally() for _ in parts]
            documents = chain.from_iterable(map(Corpus._tallied, parts, tallies))
            result = work(documents)
            deque(documents, maxlen=0)
            if not any(map(len, self._settle(tallies))):
                return result
            del result
        return work(self.labelled())

    def _parts(self) -> list[Corpus]:
        """Return a corpus for each file.

        To spread `_consume` over machines, run ``part._tallied(tally)`` for each part, pass the tallies to
        `_settle`, and run ``part._without(skip)`` for the parts that have rows to skip.
        """
        parts = [Corpus([source], self._options) for source in self._sources]
        for part in parts:
            part._noted = self._noted
        return parts

    def _tallied(self, tally: Tally) -> Iterator[Document]:
        """Yield all the labelled rows, and fill in the tally."""

        def note(message: str) -> None:
            # Kept as well as given, since nobody sees a warning on a remote worker.
            tally.notes.append(message)
            self._note(message)

        tally.name = listing(source.name for source in self._sources)
        return tally.watch(self._rows("required", note=note), ignore_ids=self._options.ignore_ids)

    def _settle(self, tallies: Sequence[Tally], *, wants_unlabelled: bool = False) -> list[IntArray]:
        """Give the notes, and return the rows that each part must skip."""
        self._tallies, skips = tallies, settle(tallies, self._note, wants_unlabelled=wants_unlabelled)
        if not wants_unlabelled:
            self._skips = skips
        return skips

    def _without(self, skip: Iterable[int]) -> Iterator[Document]:
        """Yield a part's labelled rows, less those that `_settle` found to be replaced."""
        return without(self._rows("required"), skip)

    def _rows(
        self,
        labels: Literal["required", "optional", "ignored"],
        *,
        keep_cells: bool = False,
        note: Callable[[str], None] | None = None,
    ) -> Iterator[Document]:
        reading = Reading(self._options, labels, note or self._note, keep_cells)
        return chain.from_iterable(read_documents(source, reading) for source in self._sources)

    def _columns(self) -> list[str]:
        """Return the names of the cells that ``_rows(keep_cells=True)`` keeps, over all the files."""
        reading = Reading(self._options, "ignored", self._note, keep_cells=True)
        names: dict[str, Any] = {}
        for source in self._sources:
            # Only in JSON can a later row have fields that the first lacks.
            rows = None if format_of(source, reading) in ("json", "jsonl") else 1
            for document in islice(read_documents(source, reading), rows):
                names.update(document._cells or {})
        return list(names)

    def _go_live(self) -> Callable[[], bool] | None:
        """Have a lone pipe's rows read as they come, and return a test of whether it has run dry."""
        if len(self._sources) > 1 or (spool := self._sources[0].spool) is None:
            return None
        spool.is_live = True
        return partial(spool.is_waiting, 0)

    def _every_row(self, tally: Tally, *, wants_unlabelled: bool) -> list[Document]:
        """Return a part's rows, labelled or not, and fill in the tally, which holds the notes."""
        tally.name, self._tallies = self._sources[0].name, [tally]
        if wants_unlabelled and (missing := self._describe().get("no_labels")) and len(self._columns()) > 2:
            tally.notes.append(f"{missing} Its rows are read as not yet labelled.")
        rows = list(self._rows("optional" if wants_unlabelled else "required", note=tally.notes.append))
        deque(tally.watch(rows, ignore_ids=self._options.ignore_ids), maxlen=0)
        return rows

    def _describe(self) -> dict[str, Any]:
        """Return the name, the format and the columns of the first file, as training reads it."""
        reading = Reading(self._options, "required", lambda message: None)
        try:
            return describe(self._sources[0], reading)
        except NoLabelColumn as error:
            return {**describe(self._sources[0], replace(reading, labels="ignored")), "no_labels": str(error)}

    def _settled(self) -> dict[str, Any]:
        """Return, as JSON values, how the corpus is read: what a model keeps to read other files alike."""
        about, options = self._describe(), self._options
        columns = {role: about[role] for role in ROLES if about.get("has_header") and about[role]}
        for role in ("label_column", "indicator_columns"):
            # A later file may have one more such column, which a new guess will find.
            if len(columns.get(role, ())) > 1 and not getattr(options, role):
                del columns[role]
        return {"columns": columns, "options": options.keywords(), "has_header": about.get("has_header")}

    def _warn_of_symptoms(self) -> None:
        """Warn of the signs of a misreading, after a pass over the labelled rows."""
        if any(symptoms(self._tallies)):
            about = self._describe()
            for message in symptoms(
                self._tallies, about.get("text_column", ()), about.get("label_column", ())
            ):
                self._note(message)

    def _remembering(self, settled: Mapping[str, Any] | None) -> Corpus:
        """Return the corpus, to be read by the columns in `_settled` wherever it has them."""
        self._options = replace(self._options, remembered=(settled or {}).get("columns", {}))
        return self

    def _note(self, message: str) -> None:
        if message not in self._noted:
            self._noted[message] = None
            warnings.warn(message, TextcatWarning, stacklevel=2)


def read_corpus(
    source: PathLike | IO[Any] | Iterable[PathLike | IO[Any]],
    *,
    text_column: Columns = None,
    label_column: Columns = None,
    indicator_columns: Columns = None,
    id_column: Column | None = None,
    ignore_ids: bool = False,
    label_separator: str | None = None,
    label_names: PathLike | Sequence[str] | None = None,
    blank_means_no_label: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    no_quotes: bool = False,
    no_header: bool = False,
    header_line: int | None = None,
    sheet: str | int | None = None,
    where: Conditions | None = None,
    skip_rows: int = 0,
    merge_ids: bool = False,
    quote_char: str = '"',
    records: str | None = None,
) -> Corpus:
    r"""Open a corpus of texts, labelled or not.

    >>> import io
    >>> sheet = io.StringIO("Text;Labels\nCharged twice;billing, refund\nCannot log in;account\n")
    >>> corpus = read_corpus(sheet)
    >>> corpus.texts, corpus.labels
    (['Charged twice', 'Cannot log in'], [['billing', 'refund'], ['account']])

    Parameters
    ----------
    source : path, open file, or a list of them
        Files or folders; ``"-"`` is standard input. Any file may be gzipped.
    text_column : str, int, or a list of them, optional
        The column of the text, by name or by number from 1. Several are joined. Wherever a column is
        given, a dotted path such as ``labels.name`` reaches into objects, lists and JSON in a cell.
    label_column : str, int, or a list of them, optional
        The column of the labels. The labels of several are put together.
    indicator_columns : str, int, or a list of them, optional
        Columns of 0 and 1, each named for a label. ``"first..last"`` is a range.
    id_column : str or int, optional
        The column of the ids.
    ignore_ids : bool, default False
        Keep every labelled row, even where ids repeat.
    label_separator : str, optional
        The characters that separate labels in a cell, or ``"space"`` or ``"none"``. By default, whichever
        of comma, semicolon and bar the file uses.
    label_names : path or list of str, optional
        Names for label numbers, counted from 0, or for the places of a row of 0 and 1. A file has
        one name on each line.
    blank_means_no_label : bool, default False
        Take a blank label cell for a text with no label, not for one yet to be labelled.
    format : str, optional
        ``"csv"``, ``"tsv"``, ``"jsonl"``, ``"json"``, ``"xlsx"``, ``"parquet"``, ``"fasttext"``,
        ``"lines"``, ``"text"`` or ``"folder"``. By default it follows from the name and the content.
    encoding : str, default "utf-8"
        The encoding of text files.
    delimiter : str, optional
        The character between columns. By default a comma, semicolon, tab or bar.
    no_quotes : bool, default False
        Read quotation marks in CSV or TSV as ordinary text.
    no_header : bool, default False
        The table has no row of column names.
    header_line : int, optional
        The line of the column names, from 1.
    sheet : str or int, optional
        The sheet of a workbook, by name or by number from 1.
    where : str, list of str, or dict, optional
        Keep only the rows that meet conditions such as ``"split=train"``, ``"label!=-1"`` or
        ``{"split": ["train", "dev"]}``. Case does not matter.
    skip_rows : int, default 0
        Leave out this many rows under the header.
    merge_ids : bool, default False
        Make one document of a file's rows with one id, with the labels of them all.
    quote_char : str, default '"'
        The quotation mark of a CSV or TSV file.
    records : str, optional
        The dotted path to the array of records in a JSON object.

    Returns
    -------
    Corpus
        Rows are read as they are needed, so a fault in one raises `CorpusError` only then.
    """
    options = Options.of(**{name: value for name, value in locals().items() if name != "source"})
    if format not in (None, *FORMATS):
        raise CorpusError(f"Unknown format {format!r}. Choose from: {', '.join(FORMATS)}.")
    several = isinstance(source, Iterable) and not isinstance(source, str) and not hasattr(source, "read")
    given: list[Any] = list(cast(Iterable[Any], source)) if several else [source]
    if not given:
        raise CorpusError("No file to read: the list of sources is empty.")
    return _open([Source.of(each, encoding) for each in given], options)


def read_whole(parts: Sequence[Corpus], *, wants_unlabelled: bool) -> list[list[Document]]:
    """Return the rows of each of `Corpus._parts`, less those that a later row with the same id replaces.

    Where the rows not yet labelled are wanted, a file needs no label column, and there need be no label.
    """
    tallies = [Tally() for _ in parts]
    files = [
        part._every_row(tally, wants_unlabelled=wants_unlabelled)
        for part, tally in zip(parts, tallies, strict=True)
    ]
    skips = settle(tallies, parts[0]._note, wants_unlabelled=wants_unlabelled)
    return [
        [*(row for row in rows if wants_unlabelled and row.labels is None), *without(rows, skip)]
        for rows, skip in zip(files, skips, strict=True)
    ]


def _open(given: Sequence[Source], options: Options) -> Corpus:
    """Return the corpus of the files, and of the corpus files in the folders."""
    sources, notes = [], []
    for source in given:
        files, others = expand(source, options)
        sources += files
        if files == [source]:
            continue
        if others and len(given) == 1 and options.label_names is None:
            rows = Corpus(files, options)._rows("optional", note=lambda message: None)
            if names := find_label_names(others, rows):
                options = replace(options, label_names=read_label_names(names))
                others.remove(names)
                notes.append(f"{names.name}: taken as the names of the label numbers, as by --label-names.")
        read, unread = ([os.path.relpath(f.path, source.path) for f in each] for each in (files, others))
        left_out = f", and not {listing(unread, most=5)}" if unread else ""
        notes.append(f"{source.name}: reading {count(len(read), 'file')}, {listing(read, most=5)}{left_out}.")
    corpus = Corpus(sources, options)
    for message in notes:
        corpus._note(message)
    return corpus
