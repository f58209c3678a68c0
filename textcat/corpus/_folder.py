"""A folder for each category, and a file for each document."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from textcat.corpus._document import Document
from textcat.corpus._labels import BadCell, LabelReader
from textcat.corpus._lines import whole_text
from textcat.corpus._options import Reading
from textcat.corpus._source import Source

_LITTER = frozenset(("thumbs.db", "desktop.ini", "__macosx", "_success"))


def files_in(folder: Source) -> list[str]:
    """Return the relative paths of a folder's files, in order, less the hidden ones."""

    def fail(error: OSError) -> NoReturn:
        raise error

    def is_shown(name: str) -> bool:
        return not name.startswith((".", "~$")) and name.lower() not in _LITTER

    paths = []
    for parent, folders, names in os.walk(folder.path, onerror=fail, followlinks=True):
        here = Path(parent).resolve()
        # A link back to a folder above would never end.
        above = {here, *(each.resolve() for each in Path(parent).parents)}
        folders[:] = [name for name in folders if is_shown(name) and (here / name).resolve() not in above]
        prefix = Path(parent).relative_to(folder.path).as_posix()
        paths += [name if prefix == "." else f"{prefix}/{name}" for name in names if is_shown(name)]
    return sorted(paths)


def file_in(folder: Source, path: str) -> Source:
    """Return the source for one of `files_in`."""
    file = replace(folder, path=folder.path / path, name=os.path.join(folder.name, path))
    if not file.path.is_file():
        raise file.error(None, "not a file that can be read. Is it a broken link?")
    return file


def read_folder(source: Source, reading: Reading) -> Iterator[Document]:
    """Yield a document for each file. Files with the same name and text are one, with each folder's label."""
    if not source.path.is_dir():
        raise source.error(None, "not a folder. Check --format.")
    namesakes = defaultdict(list)
    for path in files_in(source):
        namesakes[path.rpartition("/")[2]].append(path)
    reader = LabelReader(reading.options)
    for paths in namesakes.values():
        copies = defaultdict(list)
        for path in paths:
            file = file_in(source, path)
            file.refuse_unreadable()
            copies[whole_text(file)].append(path)
        for text, places in copies.items():
            try:
                labels = reader.cell([place.rpartition("/")[0] for place in places]) or reader.blank
            except BadCell as problem:
                raise file_in(source, places[0]).error(None, str(problem)) from None
            cells = {"file": places[0], "text": text, "labels": labels} if reading.keep_cells else None
            yield Document(places[0], text, labels, False, cells)
