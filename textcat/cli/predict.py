"""``textcat predict``."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import tee
from typing import TYPE_CHECKING, Any

import click

from textcat._util.messages import count
from textcat.cli._inputs import corpus_options
from textcat.cli._settings import dask_client, jobs_option, scheduler_option
from textcat.cli._terminal import note, progress
from textcat.corpus import Document, _writers, read_corpus
from textcat.corpus._names import has_predictions

if TYPE_CHECKING:
    from textcat import Corpus, TextCategorizer
    from textcat.corpus._writers import Results


@click.command("predict")
@click.argument("model_path", metavar="MODEL")
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@click.option("--text", "texts", multiple=True, help="A text to label, in place of INPUT. May be repeated.")
@click.option("-o", "--output", metavar="FILE", help="Write here, in the format that the name gives.")
@click.option(
    "--output-format",
    type=click.Choice(_writers.OUTPUT_FORMATS, case_sensitive=False),
    metavar="NAME",
    help=f"One of {', '.join(_writers.OUTPUT_FORMATS)}. Default: by the name of FILE, or else jsonl.",
)
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Mark for review the rows whose labels are less likely than this to be all right.",
)
@jobs_option
@scheduler_option
@corpus_options
def command(
    model_path: str,
    inputs: tuple[str, ...],
    texts: tuple[str, ...],
    output: str | None,
    output_format: str | None,
    min_probability: float | None,
    jobs: int,
    scheduler: str | None,
    reading: dict[str, Any],
) -> None:
    """Label new texts with a trained model.

    INPUT is a file, a folder, or - for standard input. There is one row of output for each row of input, in
    order. CSV, TSV and xlsx output keeps the input's columns, and adds predicted_labels, confidence,
    probability and needs_review.
    """
    import textcat

    if bool(inputs) == bool(texts):
        raise click.UsageError("Give either INPUT (- for standard input) or --text.")
    output = None if output == "-" else output
    format = output_format or ("jsonl" if output is None else _writers.output_format(output))
    _check_output(output, format, (model_path, *inputs))
    model = textcat.load(model_path).set_params(n_jobs=jobs)
    corpus, as_table = read_corpus(inputs, **reading) if inputs else None, format in _writers.TABLE_FORMATS
    columns = ["text"] if corpus is None else corpus._columns() if as_table else []
    if has_predictions(columns):
        note("Note: the input's earlier predictions are replaced in the output.")
    rows = to_review = 0

    def counted(results: Results, show: Callable[[str], None]) -> Results:
        nonlocal rows, to_review
        for document, prediction in results:
            if rows % 1000 == 0:
                show(f"Labelled {rows:,} documents")
            rows += 1
            to_review += prediction.needs_review
            yield document, prediction

    # Rows that scroll by on a terminal are their own sign of progress.
    quiet = output is None and sys.stdout.isatty()
    with (
        dask_client(scheduler, jobs) as client,
        nullcontext(sys.stdout.buffer) if output is None else _writers.open_output(output) as stream,
        nullcontext(lambda message: None) if quiet else progress() as show,
    ):
        if corpus is None:
            documents = [Document(row, text, _cells={"text": text}) for row, text in enumerate(texts, 1)]
            results = _here(model, documents, min_probability)
        elif client is None:
            results = _here(model, corpus._rows("ignored", keep_cells=as_table), min_probability)
        else:
            results = _on_cluster(model, corpus, min_probability, client, keep_cells=as_table)
        _writers.write_predictions(counted(results, show), stream, format, columns)
    if output is not None:
        note(f"Wrote {count(rows, 'row')} to {output}; {to_review:,} to review.")
    elif not rows:
        note("Note: the input has no rows.")


def _check_output(output: str | None, format: str, inputs: Iterable[str]) -> None:
    if output is None:
        if format == "xlsx" and sys.stdout.isatty():
            raise click.UsageError("A workbook cannot be shown on a terminal. Name a file with -o.")
    elif os.path.isfile(output):
        for path in inputs:
            if os.path.exists(path) and os.path.samefile(path, output):
                raise click.UsageError(f"The output would overwrite {path}. Name another file with -o.")


def _here(model: TextCategorizer, documents: Iterable[Document], min_probability: float | None) -> Results:
    rows, again = tee(documents)
    predictions = model.predict_stream((row.text for row in rows), min_probability=min_probability)
    return ((next(again), prediction) for prediction in predictions)


def _on_cluster(
    model: TextCategorizer, corpus: Corpus, min_probability: float | None, client: Any, *, keep_cells: bool
) -> Results:
    from textcat._training.cluster import predict_files_on

    for documents, batch in predict_files_on(client, model._model, corpus, keep_cells=keep_cells):
        yield from zip(documents, batch.records(model.classes_, min_probability), strict=True)
