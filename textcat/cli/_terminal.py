"""Results to standard output, notes and progress to standard error. Nothing here reads markup."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from textcat._util.plain import printable

_FIGURE = re.compile(r"[-+−]?\d[\d,.]*(e[-+]?\d+)?( ?(%|s|ms|×))?|[-–—]?")
_UNBOUNDED_WIDTH = 10**8


def say(text: str = "") -> None:
    """Print a result."""
    print(_printable_lines(text))


def note(text: str) -> None:
    """Print a remark on standard error."""
    print(_printable_lines(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """Print JSON, in ASCII so that it is valid in any locale; numpy values become plain ones."""
    print(json.dumps(value, indent=2, default=lambda array: array.tolist()))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Print a table. Floats get three decimals; long cells wrap on a terminal and stay whole in a pipe."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[_cell(value) for value in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, header in enumerate(headers):
        figures = all(_FIGURE.fullmatch(row[index]) for row in cells if index < len(row))
        table.add_column(Text(printable(header)), justify="right" if figures else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else _UNBOUNDED_WIDTH)
    with console.capture() as capture:
        if title:
            console.print(Text(printable(title), style="bold"))
        console.print(table)
    print("\n".join(line.rstrip(" ") for line in capture.get().splitlines()))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows what is going on, in one line that only a terminal gets."""
    if not sys.stderr.isatty():
        yield lambda message: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("dots")
    # Notes are printed above the line; results are rerouted only if they were bound for the terminal too.
    with Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()):
        yield lambda message: spinner.update(text=Text(printable(message)))


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else "" if value is None else printable(value)


def _printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
