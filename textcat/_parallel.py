"""Streams of work in order, on one process or several, with only a little in flight."""

from __future__ import annotations

import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from joblib import effective_n_jobs
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from textcat.errors import TextcatError

T = TypeVar("T")
R = TypeVar("R")

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_shared: tuple[Any, ...] = ()


def chunks(items: Iterable[T], size: Callable[[T], int], *, most: int, total: int) -> Iterator[list[T]]:
    """Yield lists of at most ``most`` items, each closed once its sizes reach ``total``."""
    chunk: list[T] = []
    filled = 0
    for item in items:
        chunk.append(item)
        filled += size(item)
        if len(chunk) >= most or filled >= total:
            yield chunk
            chunk, filled = [], 0
    if chunk:
        yield chunk


def in_order(futures: Iterable[Any], window: int) -> Iterator[Any]:
    """Yield the results of lazily submitted futures, never more than ``window`` ahead of the reader."""
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) >= window:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


class Pool:
    """Worker processes that start on first use; ``shared`` is sent to each once, and leads every call.

    joblib's own loop reads ahead without bound when the reader is slow, and threads would share
    liblinear's random numbers.
    """

    def __init__(self, n_jobs: int | None, *shared: Any) -> None:
        self.size: int = effective_n_jobs(n_jobs)
        self._shared, self._executor = shared, None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)

    def map(self, work: Callable[..., R], items: Iterable[T], *, here: float = 0) -> Iterator[R]:
        """Yield the results in order. The first ``here`` are worked out in this process."""
        remaining = iter(items)
        for done, item in enumerate(remaining):
            if self.size > 1 and done >= here:
                futures = (self._submit(work, each) for group in ([item], remaining) for each in group)
                try:
                    yield from in_order(futures, 2 * self.size + 1)
                except BrokenProcessPool:
                    raise TextcatError(
                        "A worker process stopped, probably for lack of memory. Try fewer --jobs."
                    ) from None
                return
            yield work(*self._shared, item)

    def _submit(self, work: Callable[..., R], item: Any) -> Any:
        if self._executor is not None:
            return self._executor.submit(_call, work, item)
        self._executor = executor = ProcessPoolExecutor(
            self.size, initializer=_share, initargs=self._shared, env=_ONE_THREAD
        )
        with _workers_deaf_to_ctrl_c():
            return executor.submit(_call, work, item)


@contextmanager
def _workers_deaf_to_ctrl_c() -> Iterator[None]:
    """Processes started here inherit the ignored signal, so that only the parent answers it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _share(*shared: Any) -> None:
    global _shared
    _shared = shared


def _call(work: Callable[..., R], item: Any) -> R:
    return work(*_shared, item)
