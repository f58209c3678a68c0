"""``textcat evaluate``."""

from __future__ import annotations

from typing import Any

import click

from textcat._util.messages import count, listing
from textcat.cli._figures import print_acceptance, print_figures
from textcat.cli._inputs import corpus_options
from textcat.cli._outputs import plot_option, save_plot
from textcat.cli._settings import jobs_option
from textcat.cli._terminal import note, print_json, print_table, progress, say


@click.command("evaluate")
@click.argument("model_path", metavar="MODEL")
@click.argument("paths", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@plot_option("Save a plot of F1 by category.")
@jobs_option
@corpus_options
def command(
    model_path: str,
    paths: tuple[str, ...],
    as_json: bool,
    plot: str | None,
    jobs: int,
    reading: dict[str, Any],
) -> None:
    """Measure a model on labelled texts that it has not seen."""
    import textcat

    model = textcat.load(model_path).set_params(n_jobs=jobs)
    with progress() as show:
        figures = model.evaluate(textcat.read_corpus(paths, **reading), progress=show)
    if unseen := figures.unseen_labels:
        note(f"Note: {count(len(unseen), 'label')} unseen in training, counted as missed: {listing(unseen)}.")
    if plot is not None:
        save_plot(plot, lambda: textcat.plot.f1_by_category(figures))
    if as_json:
        print_json(figures.to_dict())
        return
    ranked = sorted(figures.categories.items(), key=lambda item: -item[1].support)
    rows = [[name, each.precision, each.recall, each.f1, each.support] for name, each in ranked]
    print_table(["category", "precision", "recall", "F1", "documents"], rows)
    say()
    print_figures(figures.to_dict(), f"On {count(figures.documents, 'document')}")
    print_acceptance(figures.acceptance)
