"""Counting and predicting on a Dask cluster, with the code that one machine uses.

Every task can be run again from its arguments, so the scheduler makes up for a worker that stops.
"""

from __future__ import annotations

import logging
import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice, tee
from multiprocessing import resource_tracker
from typing import Any, TypeVar

from joblib import effective_n_jobs

from textcat._model.model import Model
from textcat._model.prediction import Batch
from textcat._model.recipe import Recipe
from textcat._training.summary import Summary, merge, summarize
from textcat._util.pool import in_order
from textcat._util.types import IntArray
from textcat.corpus import Corpus, Document, Tally, each_text, examples_of
from textcat.errors import TextcatError, TextcatWarning

T = TypeVar("T")
_FAN_IN = 4
_CONNECT_SECONDS = 5
# Dask's own setting makes glibc ask the system afresh for every large array, which slows workers by a third.
_REUSE_MEMORY = {
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**28,
}


@contextmanager
def connect(address: str, n_jobs: int | None) -> Iterator[Any]:
    """Yield a client of the scheduler at an address, or of a new cluster on loopback for "local"."""
    try:
        import dask.config
        from distributed import Client, LocalCluster
    except ImportError:
        raise TextcatError("--scheduler needs Dask. Install it with: pip install dask distributed") from None
    logging.getLogger("distributed").setLevel(logging.ERROR)
    if address == "local":
        with dask.config.set(_REUSE_MEMORY), ExitStack() as stack:
            with _ctrl_c_deferred():
                cluster = LocalCluster(
                    n_workers=effective_n_jobs(n_jobs or -1),
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                    silence_logs=logging.CRITICAL,
                )
                client = stack.enter_context(Client(stack.enter_context(cluster)))
            yield client
        return
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise TextcatError(
            f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}. "
            "Start one with 'dask scheduler', or use --scheduler local."
        ) from None
    with client:
        yield client


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Answer Ctrl-C only after the block. Workers started in it inherit the mask, and never see it."""
    if sys.platform == "win32":
        yield
        return
    # Starting the tracker later would lift the mask.
    resource_tracker.ensure_running()
    pressed = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        signal.signal(signal.SIGINT, handler)
    if pressed:
        raise KeyboardInterrupt


def summarize_on(client: Any, corpus: Corpus, recipe: Recipe, show: Callable[[str], None]) -> Summary:
    """Have workers count a file each, and merge their summaries in a tree."""
    parts = _files(corpus)
    with _reporting_failure(client):
        counted = [client.submit(_count, part, recipe, pure=False) for part in parts]
        tallies = []
        for future in [client.submit(_item, each, 1) for each in counted]:
            tallies.append(future.result())
            show(f"Counted {len(tallies):,} of {len(parts):,} files")
        level = [
            client.submit(_recount, part, skip, recipe, pure=False)
            if len(skip)
            else client.submit(_item, first, 0)
            for part, skip, first in zip(parts, corpus._settle(tallies), counted, strict=True)
        ]
        del counted
        while len(level) > 1:
            level = [client.submit(merge, *level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
        summary: Summary = level[0].result()
    return summary


def predict_on(client: Any, model: Model, texts: Any, top: int | None = None) -> Iterator[Batch]:
    """Yield predictions in order. Workers read a corpus's files themselves; other texts are sent to them."""
    if isinstance(texts, Corpus):
        return (batch for _, batch in predict_files_on(client, model, texts, keep_cells=False, top=top))
    return _map(client, model, partial(_predict, top=top), model.chunks(each_text(texts)))


def predict_files_on(
    client: Any, model: Model, corpus: Corpus, *, keep_cells: bool, top: int | None = None
) -> Iterator[tuple[list[Document], Batch]]:
    """Yield each chunk's documents, less their texts, with their predictions."""
    for batches, notes in _map(
        client, model, partial(_predict_file, keep_cells=keep_cells, top=top), _files(corpus)
    ):
        for message in notes:
            corpus._note(message)
        for ids, cells, batch in batches:
            yield [Document(name, "", _cells=row) for name, row in zip(ids, cells, strict=True)], batch


def _map(client: Any, model: Model, work: Callable[[Model, _Whole], T], parts: Iterable[Any]) -> Iterator[T]:
    if (strategy := model.decision.decider.strategy).needs_batch:
        raise TextcatError(
            f"{type(strategy).__name__} weighs all the documents at once, so it cannot be "
            "spread over a cluster. Predict on one machine, or train with another strategy."
        )
    with _reporting_failure(client):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # A task, unlike scattered data, outlives the worker that holds its result.
            sent = client.submit(_item, _Whole(model.for_workers()), 0, pure=False)
        futures = (client.submit(work, sent, _Whole(part), pure=False) for part in parts)
        yield from in_order(futures, 2 * sum(client.nthreads().values()) + 2)


def _files(corpus: Corpus) -> list[Corpus]:
    if streams := [source.name for source in corpus._sources if source.spool]:
        raise TextcatError(
            f"{streams[0]}: workers cannot read a stream. Save it as a file that they can see."
        )
    return corpus._parts()


class _Whole:
    """Keeps Dask from searching a list or a dataclass for tasks."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __getitem__(self, index: int) -> Any:
        return self._value


@contextmanager
def _reporting_failure(client: Any) -> Iterator[None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    if not client.nthreads():
        warnings.warn("The cluster has no workers yet; waiting for one.", TextcatWarning, stacklevel=2)
    try:
        yield
    except FileNotFoundError as error:
        raise TextcatError(
            f"{error.filename}: a worker cannot find it. Every worker must see the files at the same paths."
        ) from None
    except KilledWorker:
        raise TextcatError("Workers keep stopping on one file, probably for lack of memory.") from None
    except CancelledError:
        raise TextcatError("The connection to the Dask scheduler was lost.") from None


def _item(values: Sequence[Any], index: int) -> Any:
    return values[index]


def _summarize(documents: Iterable[Any], recipe: Recipe) -> Summary:
    # Merging alone drops the table, which only the last step can use.
    return merge(summarize(examples_of(documents), recipe.text, recipe.seed, 1, lambda message: None))


def _count(part: Corpus, recipe: Recipe) -> tuple[Summary, Tally]:
    tally = Tally()
    with warnings.catch_warnings(action="ignore", category=TextcatWarning):
        return _summarize(part._tallied(tally), recipe), tally


def _recount(part: Corpus, skip: IntArray, recipe: Recipe) -> Summary:
    with warnings.catch_warnings(action="ignore", category=TextcatWarning):
        return _summarize(part._without(skip), recipe)


def _predict(model: Model, texts: _Whole, *, top: int | None) -> Batch:
    return model.predict(texts[0], top)


def _predict_file(
    model: Model, part: _Whole, *, keep_cells: bool, top: int | None
) -> tuple[list[tuple[list[Any], list[Any], Batch]], list[str]]:
    """Return each chunk's ids, cells and predictions; plain lists travel far faster than documents."""
    notes: list[str] = []
    rows, again = tee(part[0]._rows("ignored", keep_cells=keep_cells, note=notes.append))
    batches = []
    for texts in model.chunks(row.text for row in rows):
        chunk = list(islice(again, len(texts)))
        batches.append(([row.id for row in chunk], [row._cells for row in chunk], model.predict(texts, top)))
    return batches, notes
