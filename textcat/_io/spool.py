"""A temporary copy of a stream, so that it can be read more than once."""

from __future__ import annotations

import io
import os
import select
import tempfile
import weakref
from contextlib import suppress
from typing import IO, Any

_BLOCK = 1 << 16


class Spool:
    """A copy that grows only as far as it is read, so that work on a pipe starts before the pipe ends."""

    def __init__(self, stream: IO[Any]) -> None:
        handle, self.path = tempfile.mkstemp(prefix="textcat-")
        os.close(handle)
        weakref.finalize(self, _remove, self.path, os.getpid())
        self._stream: IO[Any] | None = stream
        #: Whether readers should make do with the lines that have come, and not wait for a full sample.
        self.is_live = False
        #: How far the latest reader has got, the lines copied, and the last of them that is not blank.
        self.lines_read = self._lines = self._last_filled = 0

    def is_waiting(self, patience: float) -> bool:
        """Say whether every line has been read, and no more come within some seconds."""
        if (
            self.is_live
            and self._stream is not None
            and self.lines_read == min(self._last_filled, self._lines)
        ):
            with suppress(OSError, ValueError):  # Windows cannot ask this of a pipe.
                return not select.select([self._stream], [], [], patience)[0]
        return False

    def grow(self) -> bool:
        """Copy one more block, and say whether there was one."""
        if self._stream is None:
            return False
        block = getattr(self._stream, "read1", self._stream.read)(_BLOCK)
        if not block:
            self._stream = None
            return False
        block = block.encode("utf-8", "surrogatepass") if isinstance(block, str) else block
        if filled := block.rstrip():
            self._last_filled = self._lines + filled.count(b"\n") + 1
        self._lines += block.count(b"\n")
        with open(self.path, "ab") as copy:
            copy.write(block)
        return True

    def finish(self) -> None:
        """Copy all the rest."""
        while self.grow():
            pass

    def open(self) -> io.BufferedReader[Any]:
        """Return a reader from the start."""
        return io.BufferedReader(_Follower(self))

    def __getstate__(self) -> dict[str, Any]:
        # Another process can read the copy, for as long as this object lasts, but not the stream.
        self.finish()
        return vars(self)


class _Follower(io.FileIO):
    """Reads a spool, and makes it grow on reaching its end."""

    def __init__(self, spool: Spool) -> None:
        super().__init__(spool.path)
        self._spool = spool

    def readinto(self, buffer: Any) -> int | None:
        size = super().readinto(buffer)
        return super().readinto(buffer) if not size and self._spool.grow() else size

    def readall(self) -> bytes:
        self._spool.finish()
        return super().readall()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._spool.finish()
        return super().seek(offset, whence)


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:
        with suppress(OSError):
            os.unlink(path)
