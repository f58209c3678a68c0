"""Label the texts of requests that come together in one call, which costs little more than one text."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from typing import NamedTuple

from textcat._model.model import Model
from textcat._model.prediction import Prediction

# A request above either size has a thread to itself, so that the small ones do not wait for it.
_FEW_TEXTS, _FEW_CHARACTERS = 32, 20_000
_MANY_REQUESTS = 64


class Job(NamedTuple):
    """A model and the options of ``predict``; requests with equal jobs can share a call."""

    model: Model
    min_probability: float | None
    top: int | None
    other: str | None

    def run(self, texts: list[str]) -> list[Prediction]:
        model = self.model
        return [
            record
            for batch in model.batches(texts)
            for record in model.predict(batch, self.top).records(
                model.classes, self.min_probability, self.other
            )
        ]


class _Waiting(NamedTuple):
    texts: list[str]
    answer: asyncio.Future[list[Prediction]]


class Batcher:
    """Gathers requests. It sets no timer: a batch is all that has come by the time the server is free."""

    def __init__(self) -> None:
        self._waiting: defaultdict[Job, list[_Waiting]] = defaultdict(list)
        self._worker: asyncio.Task[None] | None = None

    async def predict(self, job: Job, texts: list[str]) -> list[Prediction]:
        # Under PCut a text's labels depend on its batch, so strangers' texts must stay apart.
        alone = job.model.decision.decider.strategy.needs_batch
        if alone or len(texts) > _FEW_TEXTS or sum(map(len, texts)) > _FEW_CHARACTERS:
            return await asyncio.to_thread(job.run, texts)
        waiting = _Waiting(texts, asyncio.get_running_loop().create_future())
        self._waiting[job].append(waiting)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await waiting.answer

    async def _work(self) -> None:
        while self._waiting:
            await self._let_in()
            job = next(iter(self._waiting))
            group = self._waiting.pop(job)
            texts = [text for each in group for text in each.texts]
            try:
                # Words take less time than a change of threads. An encoder would hold up the server.
                found = (
                    await asyncio.to_thread(job.run, texts) if job.model.report.encoder else job.run(texts)
                )
            except Exception as error:
                for each in group:
                    if not each.answer.cancelled():
                        each.answer.set_exception(error)
                continue
            start = 0
            for each in group:
                if not each.answer.cancelled():
                    each.answer.set_result(found[start : start + len(each.texts)])
                start += len(each.texts)

    async def _let_in(self) -> None:
        """Give the event loop turns for as long as they bring in more requests."""
        before = 0
        while before < (before := sum(map(len, self._waiting.values()))) < _MANY_REQUESTS:
            # One turn reads a socket, and the next runs its route.
            await asyncio.sleep(0)
            await asyncio.sleep(0)
