"""``textcat predict``."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import tee
from typing import TYPE_CHECKING, Any

import click

from textcat._io.headings import has_predictions
from textcat.cli._inputs import corpus_options
from textcat.cli._outputs import Output, rows_options
from textcat.cli._settings import dask_client, jobs_option, scheduler_option
from textcat.cli._terminal import note
from textcat.corpus import Document, read_corpus

if TYPE_CHECKING:
    from textcat import Corpus, TextCategorizer
    from textcat._io.writers import Results


@click.command("predict")
@click.argument("model_path", metavar="MODEL")
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@click.option("--text", "texts", multiple=True, help="A text to label, in place of INPUT. May be repeated.")
@rows_options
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
    output: Output,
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
    model = textcat.load(model_path).set_params(n_jobs=jobs)
    corpus, as_table = read_corpus(inputs, **reading) if inputs else None, output.is_table
    columns = ["text"] if corpus is None else corpus._columns() if as_table else []
    if has_predictions(columns):
        note("Note: the input's earlier predictions are replaced in the output.")
    with dask_client(scheduler, jobs) as client:
        if corpus is None:
            documents = [Document(row, text, _cells={"text": text}) for row, text in enumerate(texts, 1)]
            results = _here(model, documents, min_probability)
        elif client is None:
            results = _here(model, corpus._rows("ignored", keep_cells=as_table), min_probability)
        else:
            results = _on_cluster(model, corpus, min_probability, client, keep_cells=as_table)
        output.write(results, columns)


def _here(model: TextCategorizer, documents: Iterable[Document], min_probability: float | None) -> Results:
    rows, again = tee(documents)
    predictions = model.predict_stream((row.text for row in rows), min_probability=min_probability)
    return ((next(again), prediction) for prediction in predictions)


def _on_cluster(
    model: TextCategorizer, corpus: Corpus, min_probability: float | None, client: Any, *, keep_cells: bool
) -> Results:
    from textcat._training.cluster import predict_files_on

    for documents, batch in predict_files_on(client, model._model, corpus, keep_cells=keep_cells):
        yield from zip(documents, batch.records(model._model.classes, min_probability), strict=True)
