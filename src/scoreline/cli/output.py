"""Where results go: a table for people, or unrounded CSV and JSON for programs."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import polars as pl
from cyclopts import Parameter

from scoreline.display.exports import to_csv, to_json
from scoreline.errors import SettingError
from scoreline.files import replacing
from scoreline.report.text.tables import render

Kind = Literal["table", "csv", "json"]
PAGES = (".html", ".htm")


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    format: Kind | None = None
    """A table, unless the name of the output file says otherwise."""
    output: Annotated[Path | None, Parameter(alias="-o")] = None
    """Write to this file."""

    @property
    def kind(self) -> Kind:
        named: dict[str, Kind] = {".csv": "csv", ".json": "json"}
        suffix = self.output.suffix.lower() if self.output else ""
        if not self.format and suffix in (".xlsx", ".xls", ".parquet"):
            raise SettingError(f"Cannot write {suffix} files. Name the output .csv or .json.")
        if suffix in PAGES:
            raise SettingError(
                "Only report, tournament, backtest, tune, checklist and demo write pages."
            )
        return self.format or named.get(suffix, "table")

    def as_data(self) -> "Output":
        """The same, with CSV in place of a table that was not asked for."""
        return self if self.format or self.kind != "table" else replace(self, format="csv")

    def emit(
        self, frame: pl.DataFrame, table: Callable[[pl.DataFrame], str] | str = render
    ) -> None:
        """Write a frame. `table` is its text for people, or a function that gives it."""
        if self.kind == "table":
            write(f"{table if isinstance(table, str) else table(frame)}\n", self.output)
        else:
            write(to_csv(frame) if self.kind == "csv" else to_json(frame), self.output)


def write(text: str, path: Path | None = None) -> None:
    if path is not None:
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
        return
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode("utf-8", "replace"))
    sys.stdout.buffer.flush()
