"""Time rivals in turn, and print their medians, ratios and peak memory."""

from __future__ import annotations

import statistics
import time
import tracemalloc
from collections.abc import Callable, Mapping


def peak_megabytes(work: Callable[[], object]) -> float:
    """Return the most memory that Python and numpy held for the work; C libraries' own is not seen."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def compare(
    title: str, rivals: Mapping[str, Callable[[], object]], *, repeats: int = 5, memory: bool = True
) -> dict[str, float]:
    """Print a table whose ratios are against the first rival, and return the median seconds."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    # Taking turns spreads any drift of the machine over all the rivals.
    for _ in range(repeats):
        for name, work in rivals.items():
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    baseline = next(iter(medians.values()))
    print(f"\n{title}")
    for name, seconds in medians.items():
        peak = f"{peak_megabytes(rivals[name]):9.1f} MB" if memory else ""
        print(f"  {name:<40}{seconds * 1e3:12.3f} ms{baseline / seconds:9.2f} x as fast{peak}", flush=True)
    return medians


def print_rows(title: str, headers: list[str], rows: list[list[str]]) -> None:
    """Print a table in Markdown, ready for the manual."""
    print(f"\n{title}\n")
    for row in (headers, ["---"] * len(headers), *rows):
        print(f"| {' | '.join(row)} |", flush=True)
