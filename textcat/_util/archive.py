"""Nested JSON values and numeric arrays in one zip file, which is never unpickled."""

from __future__ import annotations

import json
import math
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat._util.atomic import atomic_write
from textcat._util.limits import MAX_MODEL_BYTES, MAX_NESTING
from textcat._util.types import State
from textcat.errors import ModelFileError, TextcatError

FORMAT = 1
_INDEX = "index.json"
_ARRAY = "$array"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ArithmeticError),
    *(ValueError, LookupError, TypeError, AttributeError),
)


def write_archive(path: str | os.PathLike[str], kind: str, state: State) -> None:
    """Write the state atomically; the same state always gives the same bytes."""
    members: dict[str, bytes] = {}

    def store(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
            raise TypeError(f"cannot store {type(value).__name__} in a {kind} file")
        array = value.astype(value.dtype.newbyteorder("<"), copy=False)
        members[name := f"arrays/{len(members)}"] = array.tobytes()
        return {_ARRAY: name, "dtype": array.dtype.str, "shape": array.shape}

    index = {"textcat": kind, "format": FORMAT, "state": state}
    members[_INDEX] = json.dumps(index, default=store, allow_nan=False).encode()
    if (size := sum(map(len, members.values()))) > MAX_MODEL_BYTES:
        raise TextcatError(f"{path}: the {kind} takes {size:,} bytes, over the limit of {MAX_MODEL_BYTES:,}.")
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, content in reversed(members.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


@contextmanager
def reporting_damage(path: str | os.PathLike[str], kind: str) -> Iterator[None]:
    """Turn whatever a damaged file makes its reader raise into one clear error."""
    try:
        yield
    except ModelFileError:
        raise
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ModelFileError(
            f"{path}: the {kind} file is damaged ({cause}). Restore it, or make it anew."
        ) from None


def read_archive(path: str | os.PathLike[str], kind: str) -> State:
    """Read a state back, having checked the kind, the version, the size and that its numbers are finite."""
    with open(path, "rb") as stream, reporting_damage(path, kind):
        foreign = ModelFileError(f"{path}: not a textcat {kind} file.")
        if stream.read(2) != b"PK":
            raise foreign
        if not zipfile.is_zipfile(stream):
            raise ValueError("it is truncated")
        try:
            with zipfile.ZipFile(stream) as archive:
                if _INDEX not in archive.namelist():
                    raise foreign
                return _read(archive, path, kind)
        except OSError as error:
            # A damaged offset makes zipfile seek outside the file.
            raise ValueError(error) from None


def _read(archive: zipfile.ZipFile, path: str | os.PathLike[str], kind: str) -> State:
    members = {member.filename: member for member in archive.infolist()}
    if (size := sum(member.file_size for member in members.values())) > MAX_MODEL_BYTES:
        raise ModelFileError(f"{path}: it unpacks to {size:,} bytes, over the limit of {MAX_MODEL_BYTES:,}.")

    def take(name: str) -> bytes:
        # Each member is read once, and no further than it declares, so that the limit holds.
        member = members.pop(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} has an unknown compression")
        with archive.open(member) as content:
            return content.read(member.file_size)

    def restore(value: Any, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise ValueError(f"it nests deeper than the limit of {MAX_NESTING}")
        if isinstance(value, list):
            return [item if type(item) is str else restore(item, depth + 1) for item in value]
        if isinstance(value, dict):
            if _ARRAY in value:
                return _array(take(value[_ARRAY]), value["dtype"], value["shape"])
            return {key: restore(item, depth + 1) for key, item in value.items()}
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError("it holds a number that is not finite")
        return value

    index = json.loads(take(_INDEX))
    if index["textcat"] != kind:
        raise ModelFileError(f"{path}: this is a {index['textcat']} file, not a {kind} file.")
    if index["format"] > FORMAT:
        raise ModelFileError(
            f"{path}: its format version is {index['format']}, newer than this textcat's {FORMAT}. "
            "Upgrade textcat."
        )
    if index["format"] != FORMAT:
        raise ValueError(f"there is no format version {index['format']}")
    return dict(restore(index["state"], 0))


def _array(content: bytes, dtype: str, shape: list[int]) -> NDArray[Any]:
    if not isinstance(dtype, str) or not dtype[2:].isdigit() or np.dtype(dtype).kind not in "biuf":
        raise ValueError(f"an array has the type {dtype!r}")
    array = np.frombuffer(content, dtype=dtype).reshape(shape)
    if not np.isfinite(array).all():
        raise ValueError("an array holds a number that is not finite")
    return array.astype(array.dtype.newbyteorder("="))


def shaped(state: State, name: str, shape: tuple[int, ...], dtype: type[Any]) -> NDArray[Any]:
    """Return a stored array, having checked its shape and its kind of number."""
    array = state[name]
    if not isinstance(array, np.ndarray) or array.shape != shape:
        raise ValueError(f"{name} has the shape {np.shape(array)}, not {shape}")
    return array.astype(dtype, casting="same_kind", copy=False)
