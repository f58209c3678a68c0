"""Checks on the parameters that users give."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

from textcat.errors import TextcatError


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise TextcatError(f"{name} is {value!r}, but it must be one of: {', '.join(choices)}.")
    return value


def number(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise TextcatError(f"{name} is {value!r}, but it must be a number from {low:g} to {high:g}.")
    return float(value)


def positive(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise TextcatError(f"{name} is {value!r}, but it must be a number above 0.")
    return float(value)


def whole(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise TextcatError(f"{name} is {value!r}, but it must be a whole number from {low} to {high}.")
    return int(value)


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import of an optional package into the command that installs it."""
    try:
        yield
    except ImportError as error:
        raise TextcatError(
            f"{feature} needs the {extra} extra, which is not installed ({error}). In the project's folder, "
            f'run: pip install ".[{extra}]"'
        ) from None
