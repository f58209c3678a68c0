"""Find an encoder's files, on the Hugging Face Hub or in a folder, and read how it is meant to be run."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from textcat._util.checks import needs_extra
from textcat.errors import TextcatError

_MINILM = "Xenova/all-MiniLM-L6-v2"
_MINILM_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# Its authors' window, which this export does not record. By checksum, so that a copy in a folder has it too.
_WINDOWS = {"b50d52d62ab886a14bbc2e82419ae0c75f334fde990b0c4278e76b49564a7a5b": 256}
_USUAL_WINDOW = 512
# Never a quantized file: it scales by its batch, so a text's vector would depend on its neighbours.
_NETWORKS = ("onnx/model.onnx", "model.onnx")
_FILES = (
    *_NETWORKS, *(f"{name}_data" for name in _NETWORKS), "tokenizer.json", "tokenizer_config.json",
    "config.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json",
)  # fmt: skip
_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max", "lasttoken": "lasttoken"}


class AbsentError(TextcatError):
    """The encoder is not on this machine."""


class Files(NamedTuple):
    """An encoder on this machine."""

    #: A repository of the Hub with its commit, or a folder's full path with no revision.
    name: str
    revision: str | None
    network: Path
    tokenizer: Path
    pooling: str
    #: How many tokens of a text it reads.
    window: int
    #: Whether its authors put a learnt layer after the pooling.
    has_head: bool
    checksum: str


def locate(name: str | os.PathLike[str], revision: str | None = None, *, download: bool) -> Files:
    """Return the files of "minilm", a folder, or a repository of the Hub, at a revision or "@revision"."""
    if name != "minilm" and (Path(name).is_dir() or not _is_repository(name)):
        if not Path(name).is_dir():
            raise AbsentError(
                f'The encoder {os.fspath(name)!r} is not "minilm", a folder, or a model on the Hugging Face '
                "Hub such as sentence-transformers/all-MiniLM-L12-v2."
            )
        return _read(str(Path(name).resolve()), None, Path(name))
    repository, _, named = (_MINILM if name == "minilm" else os.fspath(name)).partition("@")
    revision = named or revision or (_MINILM_REVISION if repository == _MINILM else None)
    folder = _fetch(repository, revision, download=download)
    return _read(repository, folder.name, folder)


def _is_repository(name: str | os.PathLike[str]) -> bool:
    return isinstance(name, str) and name.partition("@")[0].count("/") == 1 and name[0] not in "./~"


def _fetch(repository: str, revision: str | None, *, download: bool) -> Path:
    with needs_extra("encoder", "An encoder"):
        from huggingface_hub import snapshot_download

    def snapshot(*, offline: bool) -> Path:
        patterns = list(_FILES)
        return Path(
            snapshot_download(
                repository, revision=revision, allow_patterns=patterns, local_files_only=offline
            )
        )

    try:
        # A download that was interrupted leaves a folder that lacks the network.
        if _network(folder := snapshot(offline=True)) and (folder / "tokenizer.json").is_file():
            return folder
    except (OSError, ValueError):
        pass
    if not download:
        raise AbsentError(f"The encoder {repository} is not on this machine.")
    try:
        return snapshot(offline=False)
    # The Hub's client raises its HTTP library's own errors too, and has changed that library before.
    except Exception as error:
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
        raise TextcatError(
            f"Cannot fetch the encoder {repository} from the Hugging Face Hub ({cause}). Check its name and "
            "the network. Or download it on another machine, copy the folder here, and name that folder."
        ) from None


def _network(folder: Path) -> Path | None:
    return next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)


def _read(name: str, revision: str | None, folder: Path) -> Files:
    network, tokenizer = _network(folder), folder / "tokenizer.json"
    if network is None or not tokenizer.is_file():
        raise TextcatError(
            f"The encoder {name} has no {'tokenizer.json' if network else 'onnx/model.onnx'}. Choose one "
            "that is exported to ONNX or, in Python, pass an object with encode(texts)."
        )

    def settings(file: str) -> Any:
        try:
            return json.loads((folder / file).read_bytes()) if (folder / file).is_file() else {}
        except ValueError as error:
            raise TextcatError(f"The encoder {name} has a damaged {file} ({error}).") from None

    digest = hashlib.sha256()
    for path in (network, network.with_name(f"{network.name}_data"), tokenizer):
        if path.is_file():
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    pooling = settings("1_Pooling/config.json")
    modes = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if on and "_mode_" in key]
    modes = [_POOLINGS.get(mode, mode) for mode in modes] or [pooling.get("pooling_mode", "mean")]
    if len(modes) > 1 or modes[0] not in _POOLINGS.values():
        raise TextcatError(f"The encoder {name} pools by {modes}, not by mean, max, first or last token.")
    window = settings("sentence_bert_config.json").get("max_seq_length") or _WINDOWS.get(digest.hexdigest())
    window = window or min(
        settings("tokenizer_config.json").get("model_max_length", _USUAL_WINDOW),
        settings("config.json").get("max_position_embeddings", _USUAL_WINDOW),
    )
    has_head = any(module["type"].endswith("Dense") for module in settings("modules.json"))
    return Files(name, revision, network, tokenizer, modes[0], int(window), has_head, digest.hexdigest())
