"""Streams of work in order, on one process or several, with only a little in flight."""

from __future__ import annotations

import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import cloudpickle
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
        while pending and (len(pending) >= window or pending[0].done()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


class Pool:
    """This process and workers that start on first use; ``shared`` is sent once, and leads every call.

    joblib's own loop reads ahead without bound when the reader is slow, and threads would share
    liblinear's random numbers.
    """

    def __init__(self, n_jobs: int | None, *shared: Any) -> None:
        self.size: int = effective_n_jobs(n_jobs)
        self._shared = shared
        self._executor: Any = None
        self._started: Future[None] = Future()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)

    def map(
        self, work: Callable[..., R], items: Iterable[T], *, here: float = 0, depth: int = 3
    ) -> Iterator[R]:
        """Yield the results in order; this process takes an item whenever each worker has ``depth`` of them.

        With ``here``, it takes that many before the workers start, and all the rest until they are ready.
        """

        def futures() -> Iterator[Future[R]]:
            sent: list[Future[R]] = []
            for done, item in enumerate(items):
                wanted = self.size > 1 and done >= here
                if wanted and self._executor is None:
                    self._start()
                sent = [future for future in sent if not future.done()]
                if wanted and (not here or self._started.done()) and len(sent) < depth * (self.size - 1):
                    sent.append(future := self._executor.submit(_call, work, item))
                else:
                    future = Future[R]()
                    future.set_result(work(*self._shared, item))
                yield future

        try:
            yield from in_order(futures(), (depth + 1) * self.size)
        except BrokenProcessPool:
            raise TextcatError(
                "A worker process stopped, probably for lack of memory. Try fewer --jobs."
            ) from None

    def _start(self) -> None:
        # As plain bytes it is read at once, so that this process need not wait for the workers' imports.
        self._executor = ProcessPoolExecutor(
            self.size - 1, initializer=_share, initargs=(cloudpickle.dumps(self._shared),), env=_ONE_THREAD
        )
        with _workers_deaf_to_ctrl_c():
            self._started = self._executor.submit(int)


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


def _share(shared: bytes) -> None:
    global _shared
    _shared = pickle.loads(shared)


def _call(work: Callable[..., R], item: Any) -> R:
    return work(*_shared, item)
