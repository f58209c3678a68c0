"""Run ``textcat threshold`` in this process, and write the files that it reads."""

import csv
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textcat.cli import main

NAMES = ["corn", "grain", "oil", "ship"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def labels(self):
        return [record["labels"] for record in self.records]


def run(capsys, *args):
    try:
        main(["threshold", *map(str, args)])
    except SystemExit as exit:
        return Outcome(exit.code, *capsys.readouterr())


def margins(n, seed):
    """Return scores far outside [0, 1], and the labels that they follow."""
    rng = np.random.default_rng(seed)
    Y = rng.random((n, len(NAMES))) < [0.5, 0.4, 0.3, 0.2]
    return (8 * Y - 20 + 2 * rng.normal(size=Y.shape)).round(3), Y


def names_of(Y):
    return [[name for name, has in zip(NAMES, row, strict=True) if has] for row in Y]


def write_csv(path, header, rows):
    with open(path, "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *rows])
    return path


def write_jsonl(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
