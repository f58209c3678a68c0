"""``textcat reproduce``: the Gaussian Weighting paper's tables and figures."""

from __future__ import annotations

from pathlib import Path
from statistics import fmean
from typing import Any

import click

from textcat.cli._terminal import note, print_json, print_table, progress, say

_PROTOCOLS = """\
A story gets its best category, or none if no term counts. The paper does not
say how it scored a story with several topics, so both ways are given:
  single-label  it counts once, and is right if its category is among them
  every-topic   each of its topics that was not chosen counts as missed"""
_CREDIT = """\
Paper: Di Nunzio and Micarelli, "Does a New Simple Gaussian Weighting Approach
Perform Well in Text Categorization?"
Data: Reuters-21578, Distribution 1.0, labelled by staff of Reuters Ltd. and
Carnegie Group, and prepared by David D. Lewis. For research use only."""


@click.command(short_help="Rerun the Gaussian Weighting paper's experiments.")
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    help="The Reuters-21578 folder or archive. Without it, the archive is downloaded into your cache.",
)
@click.option(
    "--figures",
    type=click.Path(file_okay=False, path_type=Path),
    default="reproduction",
    show_default=True,
    help="The folder for figure-1.png to figure-4.png.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the tables as JSON.")
def command(data: Path | None, figures: Path, as_json: bool) -> None:
    """Rerun the Gaussian Weighting paper's experiments on Reuters-21578.

    Prints Tables 2 to 6 beside the paper's values, under both evaluation protocols and all three
    normalisations, and draws Figures 1 to 4.
    """
    from textcat._experiments.figures import paper_figures
    from textcat._experiments.reproduction import reproduce
    from textcat._util.atomic import atomic_write
    from textcat.evaluation.reuters import download_reuters, read_reuters

    data = data or download_reuters()
    with progress() as show:
        show(f"Reading {data}")
        stories = read_reuters(data)
        show("Running the experiments")
        report = reproduce(stories).report()
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    figures.mkdir(parents=True, exist_ok=True)
    for number, figure in enumerate(paper_figures(report), 1):
        with atomic_write(figures / f"figure-{number}.png") as stream:
            figure.savefig(stream, format="png", dpi=120)
    note(f"Saved Figures 1 to 4 in {figures}")


def _print_report(report: dict[str, Any]) -> None:
    sizes = report["stories"]
    say(f"{sizes['all']:,} stories. ModApte split: {sizes['train']:,} training and {sizes['test']:,} test.")
    say(f"With one of the ten topics: {sizes['top_ten_train']:,} and {sizes['top_ten_test']:,}.\n")
    _print_stories(report["table_2"])
    thresholds = [f"{value:.1f}" for value in report["min_presence"]]
    _print_terms(report["table_3"], thresholds)
    say(f"{_PROTOCOLS}\n")
    for number in (4, 5, 6):
        _print_accuracy(number, report[f"table_{number}"], thresholds)
    say(_CREDIT)


def _print_stories(table: dict[str, Any]) -> None:
    print_table(
        ["category", "training", "paper", "test", "paper"],
        [
            [category, *(counts[key] for counts in splits.values() for key in ("listings", "paper"))]
            for category, splits in table.items()
        ],
        title="Table 2. Stories in each category",
    )
    for category, splits in table.items():
        for split, counts in splits.items():
            if counts["stories"] != counts["listings"]:
                say(f"A topic listed twice counts twice: {category} has {counts['stories']} {split} stories.")
    say()


def _print_terms(table: dict[str, Any], thresholds: list[str]) -> None:
    means = {
        key: [f"{fmean(column):.1f}" for column in zip(*(row[key] for row in table.values()), strict=True)]
        for key in ("measured", "paper")
    }
    rows = []
    for category, row in {**table, "mean": means}.items():
        rows += [[category, "measured", *row["measured"]], ["", "the paper", *row["paper"]]]
    print_table(["category", "source", *thresholds], rows, title="Table 3. Terms in each category, by ThresP")
    say("Means are computed here. The paper prints its first two as 592.3 and 87.8.\n")


def _print_accuracy(number: int, table: dict[str, Any], thresholds: list[str]) -> None:
    rows: list[list[object]] = []
    for measure, published in table["paper"].items():
        heading = measure.replace("_", "-").replace("f1", "F1")
        rows.append([heading, "the paper", *("-" if value is None else value for value in published)])
        for protocol in ("single_label", "every_topic"):
            for normalize, run in table[protocol].items():
                rows.append([f"  {protocol.replace('_', '-')}", normalize, *run[measure]])
    title = f'Table {number}. The "{table["weighting"]}" weighting, by ThresP'
    print_table(["protocol", "normalize", *thresholds], rows, title=title)
    say()
