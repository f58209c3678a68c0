"""Nested JSON values and numeric arrays in one zip file, which is never unpickled."""

from __future__ import annotations

import json
import math
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from textcat._util.atomic import atomic_write
from textcat._util.limits import MAX_MODEL_BYTES, MAX_NESTING
from textcat._util.types import Sparse, State
from textcat.errors import ModelFileError, TextcatError

T = TypeVar("T")
# Far above any weight that training gives, and far below what could overflow in a sum.
LARGEST = 1e30
_INDEX = "index.json"
_ARRAY = "$array"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ArithmeticError),
    *(ValueError, LookupError, TypeError, AttributeError),
)


class Kind(NamedTuple):
    """A kind of file, with a format version of its own."""

    name: str
    #: A step for each earlier version, which turns its state into the next one's.
    migrations: tuple[Callable[[State], State], ...] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def __str__(self) -> str:
        return self.name


def write_archive(path: str | os.PathLike[str], kind: Kind, state: State) -> None:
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

    index = {"textcat": kind.name, "format": kind.version, "state": state}
    members[_INDEX] = json.dumps(index, default=store, allow_nan=False).encode()
    if (size := sum(map(len, members.values()))) > MAX_MODEL_BYTES:
        raise TextcatError(f"{path}: the {kind} takes {size:,} bytes, over the limit of {MAX_MODEL_BYTES:,}.")
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, content in reversed(members.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


@contextmanager
def reporting_damage(path: str | os.PathLike[str], kind: Kind) -> Iterator[None]:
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


def read_archive(path: str | os.PathLike[str], kind: Kind) -> State:
    """Read a state as the newest version has it, having checked its kind, size and numbers."""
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


def _read(archive: zipfile.ZipFile, path: str | os.PathLike[str], kind: Kind) -> State:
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
    if index["textcat"] != kind.name:
        raise ModelFileError(f"{path}: this is a {index['textcat']} file, not a {kind} file.")
    if index["format"] > kind.version:
        raise ModelFileError(
            f"{path}: its format version is {index['format']}, newer than this textcat's {kind.version}. "
            "Upgrade textcat."
        )
    if index["format"] not in range(1, kind.version + 1):
        raise ValueError(f"there is no format version {index['format']}")
    state = dict(restore(index["state"], 0))
    for migrate in kind.migrations[index["format"] - 1 :]:
        state = migrate(state)
    return state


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


def check_range(*arrays: Any) -> None:
    if any(array.dtype.kind != "f" or np.abs(array).max(initial=0) > LARGEST for array in arrays):
        raise ValueError("a weight is out of range")


def sorted_names(names: Any, what: str) -> list[str]:
    if not isinstance(names, list) or not all(type(name) is str and name for name in names):
        raise ValueError(f"the {what} are not a list of names")
    if any(first >= second for first, second in pairwise(names)):
        raise ValueError(f"the {what} are not in order")
    return names


def matrix_state(matrix: Sparse) -> State:
    return {
        "data": matrix.data,
        "indices": matrix.indices.astype(np.int32),
        "starts": matrix.indptr.astype(np.int64),
    }


def stored_matrix(stored: State, shape: tuple[int, int], dtype: type[Any]) -> Sparse:
    size = (len(stored["data"]),)
    starts, indices = (
        shaped(stored, "starts", (shape[0] + 1,), np.int64),
        shaped(stored, "indices", size, np.int32),
    )
    # scipy trusts these, and would read outside its arrays.
    if starts[0] != 0 or starts[-1] != size[0] or starts.min() < 0 or (np.diff(starts) < 0).any():
        raise ValueError("a matrix's rows are out of order")
    if ((indices < 0) | (indices >= shape[1])).any():
        raise ValueError("a matrix has an entry outside its shape")
    return csr_array((shaped(stored, "data", size, dtype), indices, starts.astype(np.int32)), shape=shape)


def record(kind: type[T], values: State) -> T:
    """Build a dataclass, having checked the fields that hold plain values. One added later has a default."""
    plain: dict[Any, Any] = {
        "str": str,
        "int": int,
        "bool": bool,
        "float": int | float,
        "str | None": str | None,
        "float | None": int | float | None,
    }
    for field in fields(kind):  # type: ignore[arg-type]
        if field.name in values and not isinstance(values[field.name], plain.get(field.type, object)):
            raise ValueError(f"{field.name} is not of the type {field.type}")
    return kind(**values)
