"""``textcat evaluate``."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from textcat._util.messages import count, listing
from textcat.cli._figures import print_acceptance, print_errors, print_figures
from textcat.cli._inputs import corpus_options, open_corpus
from textcat.cli._mistakes import Judged, error_options, save_plots, write_errors
from textcat.cli._settings import encoder_option, jobs_option
from textcat.cli._terminal import note, print_json, progress

if TYPE_CHECKING:
    from textcat import Corpus, TextCategorizer
    from textcat.evaluation import Evaluation


@click.command("evaluate")
@click.argument("model_path", metavar="MODEL")
@click.argument("paths", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@error_options
@encoder_option
@jobs_option
@corpus_options
def command(
    model_path: str,
    paths: tuple[str, ...],
    as_json: bool,
    errors: str | None,
    plot: str | None,
    confusion_plot: str | None,
    encoder: str | None,
    jobs: int,
    reading: dict[str, Any],
) -> None:
    """Measure a model on labelled texts that it has not seen."""
    import textcat

    model = textcat.load(model_path, encoder=encoder).set_params(n_jobs=jobs)
    corpus = open_corpus(paths, reading, model)
    with progress() as show:
        figures = (
            _with_errors(model, corpus, errors, show) if errors else model.evaluate(corpus, progress=show)
        )
    if unseen := figures.unseen_labels:
        note(f"Note: {count(len(unseen), 'label')} unseen in training, counted as missed: {listing(unseen)}.")
    save_plots(figures, plot, confusion_plot)
    if as_json:
        print_json(figures.to_dict())
        return
    print_errors(figures, categories=None, pairs=10)
    print_figures(vars(figures), f"On {count(figures.documents, 'document')}", figures.intervals)
    print_acceptance(figures.acceptance)


def _with_errors(
    model: TextCategorizer, corpus: Corpus, path: str, show: Callable[[str], None]
) -> Evaluation:
    from textcat.corpus import as_source
    from textcat.evaluation.predictions import evaluate

    documents = list(corpus.labelled())
    texts, labels = [each.text for each in documents], [each.labels for each in documents]
    examples, details = as_source(texts, labels, model.classes_)(list), model.predict_details(texts)
    figures = evaluate(
        examples, lambda asked: (each for _, each in zip(asked, details, strict=True)), model.classes_, show
    )
    rows = zip(documents, examples, details, strict=True)
    write_errors(path, (Judged(row.id, *true, given.labels, given.probability) for row, true, given in rows))
    return figures
