"""Learned numbers as CSV: a row for each parameter, a column for each use. A blank is unused."""

from collections.abc import Mapping, Sequence
from pathlib import Path

Columns = Mapping[str, Mapping[str, float]]


def read_columns(path: Path) -> Columns:
    header, *lines = (line.split(",") for line in path.read_text("utf-8").splitlines())
    return {
        column: {line[0]: float(line[at]) for line in lines if line[at]}
        for at, column in enumerate(header[1:], 1)
    }


def as_csv(columns: Columns, rows: Sequence[str]) -> str:
    lines = [["parameter", *columns]]
    lines += [
        [row, *(f"{c[row]:.4g}" if row in c else "" for c in columns.values())] for row in rows
    ]
    return "".join(",".join(line) + "\n" for line in lines)
