"""``textcat inspect``."""

from __future__ import annotations

from dataclasses import asdict

import click

from textcat.cli._reports import print_report
from textcat.cli._terminal import print_json, print_table, say


@click.command("inspect")
@click.argument("model_path", metavar="MODEL")
@click.option(
    "--terms", type=click.IntRange(min=0), default=8, metavar="N", help="Terms to show for each category."
)
@click.option("--json", "as_json", is_flag=True, help="Print it all as JSON.")
def command(model_path: str, terms: int, as_json: bool) -> None:
    """Show how a model was trained, its categories and their most telling terms."""
    import textcat

    model = textcat.load(model_path)
    report, telling = model.report_, model.telling_terms(terms)
    if as_json:
        print_json({**asdict(report), "telling_terms": telling})
        return
    print_report(model)
    say()
    ranked = sorted(report.support, key=lambda name: -report.support[name])
    rows = [[name, report.support[name], ", ".join(telling[name])] for name in ranked]
    # A model that reads meaning alone has no terms.
    width = 3 if any(telling.values()) else 2
    print_table(["category", "documents", "most telling terms"][:width], [row[:width] for row in rows])
