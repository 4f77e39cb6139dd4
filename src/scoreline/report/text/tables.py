"""Frames as text for people. A cell is never wrapped or cut."""

from collections.abc import Mapping

import polars as pl
from rich.cells import cell_len

from scoreline.display.columns import cells
from scoreline.display.figures import Format, printable


def render(
    frame: pl.DataFrame,
    formats: Mapping[str, Format] | None = None,
    *,
    title: str | None = None,
    headers: Mapping[str, str] | None = None,
    group: int | None = None,
    key: str = "",
) -> str:
    """Lay out a frame, with a blank line after every `group` rows and a `key` below.

    Labels and formats come from `display.columns`. `formats` and `headers` are for columns that
    only this table has.
    """
    columns = []
    for name, label, _, texts, right in cells(frame, formats):
        header = (headers or {}).get(name, label)
        safe = {text: printable(text).replace("\n", " ") for text in {header, *texts}}
        width = max(map(cell_len, safe.values()))
        padded = {text: _padded(cell, width, right) for text, cell in safe.items()}
        columns.append([padded[header], "─" * width, *map(padded.__getitem__, texts)])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if group:
        for at in range(1 + group, len(lines) - 1, group):
            lines[at] += "\n"
    lines += ["", key] if key else []
    return "\n".join([printable(title), "", *lines] if title else lines)


def _padded(text: str, width: int, right: bool) -> str:
    gap = " " * (width - cell_len(text))
    return gap + text if right else text + gap
