"""The files of an error analysis, for the commands that measure a model."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from textcat._io.writers import output_format
from textcat._util.messages import count
from textcat.cli._outputs import Output, file_option, plot_option, save_plot
from textcat.cli._terminal import note

if TYPE_CHECKING:
    from textcat._training.train import Trained
    from textcat.corpus import Document


class Judged(NamedTuple):
    """A document with its true and its predicted labels."""

    id: Any
    text: str
    labels: Collection[str]
    predicted_labels: Collection[str]
    probability: float


def error_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add ``--errors``, ``--plot`` and ``--confusion-plot`` to a command."""
    command = plot_option("Save a plot of the pairs most often confused.", "--confusion-plot")(command)
    command = plot_option("Save a plot of F1 by category, worst first.")(command)
    text = "Write the wrongly labelled documents, in the format that the name gives."
    return file_option("--errors", check=output_format, help=text)(command)


def save_plots(found: Any, plot: str | None, confusion_plot: str | None) -> None:
    """Save the plots that were asked for, of `Metrics` or of a training report."""
    import textcat

    if plot is not None:
        save_plot(plot, lambda: textcat.plot.f1_by_category(found))
    if confusion_plot is not None:
        save_plot(confusion_plot, lambda: textcat.plot.confusions(found))


def held_out_mistakes(trained: Trained, corpus: Iterable[Document]) -> list[Judged]:
    """Return the documents that cross-validation got wrong; copies of one stand once."""
    if trained.held is None:
        note("Note: no document could be held out, so the model's errors are unknown.")
        return []
    rows = trained.held.rows
    found = [
        (trained.examples[rows[at]], given, chance) for at, given, chance in trained.model.decision.mistakes
    ]
    texts = {text for (text, _), _, _ in found}
    ids = {each.text: each.id for each in corpus if each.text in texts and each.labels is not None}
    return [Judged(ids.get(text), text, true, given, chance) for (text, true), given, chance in found]


def write_errors(path: str, documents: Iterable[Judged]) -> None:
    """Write those that are wrong. The model's surest come first, since there the label is often at fault."""
    wrong = [each for each in documents if set(each.labels) != set(each.predicted_labels)]
    rows = (
        [
            each.id,
            each.text,
            tuple(each.labels),
            tuple(each.predicted_labels),
            tuple(name for name in each.labels if name not in each.predicted_labels),
            tuple(name for name in each.predicted_labels if name not in each.labels),
            round(each.probability, 6),
        ]
        for each in sorted(wrong, key=lambda each: -each.probability)
    )
    Output.of(path).write_table([*Judged._fields[:4], "missed", "wrongly_given", "probability"], rows)
    note(f"Wrote {count(len(wrong), 'error')} to {path}.")
