"""Reuters-21578, Distribution 1.0: its SGML files, the ModApte split and a checked download.

The stories were labelled by staff of Reuters Ltd. and Carnegie Group, and prepared by David D. Lewis.
They may be used for research only.
"""

from __future__ import annotations

import html
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, TypeAlias

from textcat.errors import CorpusError, TextcatError

__all__ = ["Story", "download_reuters", "read_reuters"]

_URL = "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz"
#: Where else each address's file has been found.
_MIRRORS = {
    _URL: ["https://archive.ics.uci.edu/ml/machine-learning-databases/reuters21578-mld/reuters21578.tar.gz"]
}
_SHA256 = "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30"
_ARCHIVE = "reuters21578.tar.gz"
#: The whole collection takes 28 MB.
_MAX_FILE_BYTES = 100 * 2**20

_FILE_NAME = re.compile(r"(?:^|/)reut2-\d{3}\.sgm$", re.IGNORECASE)
_STORY_START = re.compile(r"<REUTERS\b([^<>]*)>")
_ATTRIBUTE = re.compile(r'\b(\w+)="([^"]*)"')
_TOPIC = re.compile(r"<D>([^<]*)</D>")
_TAG = re.compile(r"<[^<>]*>")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)

_Split: TypeAlias = Literal["train", "test"] | None
_SPLITS: dict[str, _Split] = {"TRAIN": "train", "TEST": "test"}


@dataclass(frozen=True)
class Story:
    """One story of Reuters-21578.

    >>> Story("1", "CORN EXPORTS RISE", ("grain", "corn", "corn"), "train").labels
    ('grain', 'corn')

    Attributes
    ----------
    id : str
        Its ``NEWID``.
    text : str
        The title, then the body on a new line.
    topics : tuple of str
        The topics as the file lists them. A few stories list one twice.
    split : {"train", "test", None}
        Its side of the ModApte split, or None where that split leaves it out.
    """

    id: str
    text: str
    topics: tuple[str, ...]
    split: _Split

    @property
    def labels(self) -> tuple[str, ...]:
        """The distinct topics."""
        return tuple(dict.fromkeys(self.topics))


def read_reuters(path: str | os.PathLike[str]) -> list[Story]:
    """Read the original distribution of Reuters-21578.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "reut2-000.sgm").write_text(
    ...         '<REUTERS TOPICS="YES" LEWISSPLIT="TEST" NEWID="7"><TOPICS><D>ship</D></TOPICS>'
    ...         "<TEXT><TITLE>PORT REOPENS</TITLE></TEXT></REUTERS>"
    ...     )
    ...     read_reuters(folder)
    [Story(id='7', text='PORT REOPENS', topics=('ship',), split='test')]

    Parameters
    ----------
    path : path-like
        A folder, a tar archive or a zip archive that holds the files ``reut2-000.sgm`` to
        ``reut2-021.sgm`` or ``reuters21578.tar.gz``; or a single ``.sgm`` file. Nothing is unpacked to disk.

    Returns
    -------
    list of Story
        In order of id. The whole collection has 21,578, of which the ModApte split trains on 9,603 and
        tests on 3,299.

    Raises
    ------
    CorpusError
        If the files are missing or damaged, or one of them is over 100 MB.
    """
    path = Path(path)
    if not path.exists():
        raise CorpusError(f"{path}: no such file or folder. Name the Reuters-21578 folder or archive.")
    stories: dict[str, Story] = {}
    for name, content in _files(path):
        for story in _parse(content, name):
            if story.id in stories:
                raise CorpusError(f"{name}: story {story.id} appears twice. Keep one copy of each file.")
            stories[story.id] = story
    if not stories:
        raise CorpusError(
            f"{path}: holds none of the files reut2-000.sgm to reut2-021.sgm. "
            f"Name {_ARCHIVE}, or the folder that it was unpacked into."
        )
    return sorted(stories.values(), key=lambda story: int(story.id))


def download_reuters() -> Path:
    """Return the path of the Reuters-21578 archive in the user's cache, downloading it if need be.

    >>> stories = read_reuters(download_reuters())  # doctest: +SKIP

    The archive comes from the UCI Machine Learning Repository. Its SHA-256 is checked on every call, and
    a damaged copy in the cache is replaced.

    Raises
    ------
    TextcatError
        If the download fails or has the wrong checksum. Nothing is then kept.
    """
    import pooch

    failures = []
    for url in (_URL, *_MIRRORS.get(_URL, ())):
        try:
            return Path(
                pooch.retrieve(url, f"sha256:{_SHA256}", fname=_ARCHIVE, path=pooch.os_cache("textcat"))
            )
        except OSError as error:  # The errors of requests are OSErrors too.
            failures.append(f"Could not download {url}: {error}.")
        except ValueError:
            failures.append(
                f"The file at {url} does not have the SHA-256 checksum {_SHA256}, and was discarded."
            )
    raise TextcatError(
        f"{' '.join(failures)} Try again, or get {_ARCHIVE} another way and name it with --data."
    )


def _files(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each SGML file at ``path``."""
    if path.is_dir():
        # Unpacking often adds a folder of its own, so look one level down too.
        for pattern in ("*", "*/*"):
            if found := sorted(file for file in path.glob(pattern) if _FILE_NAME.search(file.name)):
                for file in found:
                    yield from _files(file)
                return
        if (path / _ARCHIVE).is_file():
            yield from _files(path / _ARCHIVE)
        return
    with path.open("rb") as stream:
        if path.suffix.lower() == ".sgm":
            yield str(path), _read(stream, str(path))
            return
        try:
            unpack = _zip_files if zipfile.is_zipfile(path) else _tar_files
            yield from unpack(stream, str(path))
        except _DAMAGE as error:
            raise CorpusError(
                f"{path}: not a tar or zip archive, or a damaged one. "
                f"Download {_ARCHIVE} again, or name the folder of its .sgm files."
            ) from error


def _tar_files(stream: IO[bytes], name: str) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=stream) as archive:
        for member in archive:
            if member.isfile() and _FILE_NAME.search(member.name) and (file := archive.extractfile(member)):
                where = f"{name}/{member.name}"
                yield where, _read(file, where)


def _zip_files(stream: IO[bytes], name: str) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.namelist() if _FILE_NAME.search(member)]
        for member in members or [member for member in archive.namelist() if Path(member).name == _ARCHIVE]:
            where = f"{name}/{member}"
            with archive.open(member) as file:
                content = _read(file, where)
            yield from [(where, content)] if members else _tar_files(io.BytesIO(content), where)


def _read(stream: IO[bytes], name: str) -> bytes:
    content = stream.read(_MAX_FILE_BYTES + 1)
    if len(content) > _MAX_FILE_BYTES:
        raise CorpusError(f"{name}: over {_MAX_FILE_BYTES // 2**20} MB, so not a file of Reuters-21578.")
    return content


def _parse(content: bytes, name: str) -> Iterator[Story]:
    """Yield the stories of one file. No XML parser takes it: it refers to control characters."""
    sgml = io.TextIOWrapper(io.BytesIO(content), encoding="latin-1").read()
    starts = list(_STORY_START.finditer(sgml))
    if not starts:
        raise CorpusError(f"{name}: no <REUTERS> story in Latin-1 text. Use the file as it was distributed.")
    for start, end in zip(starts, [start.start() for start in starts[1:]] + [len(sgml)], strict=True):
        try:
            yield _story(dict(_ATTRIBUTE.findall(start[1])), sgml[start.end() : end])
        except CorpusError as error:
            line = sgml.count("\n", 0, start.start()) + 1
            raise CorpusError(
                f"{name}, line {line}: {error}. The file is cut short or altered; get a fresh copy."
            ) from None


def _story(attributes: dict[str, str], markup: str) -> Story:
    for key in ("NEWID", "TOPICS", "LEWISSPLIT"):
        if key not in attributes:
            raise CorpusError(f"the story has no {key} attribute")
    if not re.fullmatch(r"[0-9]{1,18}", attributes["NEWID"]):
        raise CorpusError("the story's NEWID is not a number")
    markup, closed, rest = markup.partition("</REUTERS>")
    if not closed:
        raise CorpusError("the story has no </REUTERS>")
    if "<REUTERS" in rest or "</REUTERS>" in rest:
        raise CorpusError("the story after this one has a broken <REUTERS> tag")
    topics, whole = _element("TOPICS", markup), _element("TEXT", markup)
    if topics is None or whole is None:
        raise CorpusError(f"the story has no <{'TOPICS' if topics is None else 'TEXT'}>")
    parts = [part for tag in ("TITLE", "BODY") if (part := _element(tag, whole)) is not None]
    # An "unprocessed" story has its words directly inside <TEXT>.
    text = "\n".join(html.unescape(_TAG.sub(" ", part)).strip() for part in parts or [whole])
    split = _SPLITS.get(attributes["LEWISSPLIT"]) if attributes["TOPICS"] == "YES" else None
    return Story(attributes["NEWID"], text.strip(), tuple(map(str.strip, _TOPIC.findall(topics))), split)


def _element(tag: str, markup: str) -> str | None:
    """Return what the first ``tag`` element holds, or None if there is none."""
    start = re.search(rf"<{tag}\b[^<>]*>", markup)
    if start is None:
        return None
    end = markup.find(f"</{tag}>", start.end())
    if end < 0:
        raise CorpusError(f"the story has no </{tag}>")
    return markup[start.end() : end]
