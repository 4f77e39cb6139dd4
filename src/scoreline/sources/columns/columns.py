"""A table's columns, each with the words of its header, its cells, and what it was read as."""

import re
from collections.abc import Mapping
from shlex import quote
from typing import NoReturn

from scoreline.errors import DataError
from scoreline.sources.sheets.shapes import Cells
from scoreline.sources.sheets.table import Table
from scoreline.sources.sheets.words import Words, readings


class NotUnderstoodError(DataError):
    """A table that cannot be read until the user maps or ignores a column."""

    readings: Mapping[str, str] = {}


class Columns:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.headers = table.frame.columns
        self.cells = {header: Cells(table, header) for header in self.headers}
        self.titles = {header: _title(header, self.cells) for header in self.headers}
        self.titles |= _lettered(self.titles)
        self.words: dict[str, tuple[Words, ...]] = {h: readings(t) for h, t in self.titles.items()}
        self.found: dict[str, list[str]] = {}  # the headers for each of our names, the best first
        self.mapped: set[str] = set()  # those of our names that the user gave a header
        self.readings: dict[str, str] = {}
        self.away_first = False  # whether the user says that scores give the away side first
        self.follows_a_team = False  # whether each row has a team and its opponent

    def __contains__(self, name: str) -> bool:
        return bool(self.found.get(name))

    def __getitem__(self, name: str) -> str:
        return self.found[name][0]

    def get(self, name: str) -> str | None:
        return next(iter(self.every(name)), None)

    def every(self, *names: str) -> list[str]:
        return [header for name in names for header in self.found.get(name, ())]

    def has(self, header: str, *tags: str) -> bool:
        """Whether the likeliest reading of a header has any of these tags."""
        return self.words[header][0].has(*tags)

    def take(self, name: str, header: str) -> None:
        self.found.setdefault(name, []).append(header)
        self.readings[header] = name

    def release(self, header: str) -> None:
        self.readings.pop(header, None)
        for headers in self.found.values():
            if header in headers:
                headers.remove(header)

    def unread(self) -> list[str]:
        return [header for header in self.headers if header not in self.readings]

    def before(self, first: str, second: str) -> bool:
        return self.headers.index(first) < self.headers.index(second)

    def example(self, header: str) -> str:
        return repr(self.cells[header].counts.most_common(1)[0][0][:40])

    def stop(self, cause: str, *headers: str, row: int | None = None) -> NoReturn:
        where = self.table.name if row is None else f"{self.table.name}, row {row}"
        error = NotUnderstoodError(f"{where}: {cause}")
        error.readings = self.all_readings() | dict.fromkeys(headers, "not understood")
        raise error from None

    def all_readings(self) -> dict[str, str]:
        return {header: self.readings.get(header, "not used") for header in self.headers}


def mapping_hint(names: Mapping[str, str]) -> str:
    options = " ".join(f"--column {quote(f'{name}={header}')}" for name, header in names.items())
    return f"{options} (columns= in Python)"


def ignoring_hint(*headers: str) -> str:
    return f"{' '.join(f'--ignore {quote(header)}' for header in headers)} (ignore= in Python)"


def _title(header: str, headers: Mapping[str, object]) -> str:
    """A header as it was typed: without the number that tells a repeat or an empty one apart."""
    if re.fullmatch(r"column \d+|Unnamed: \d+|\.{3}\d+", header):
        return ""
    first, _, repeat = header.rpartition(".")
    return first if first in headers and repeat in ("1", "2", "3", "4") else header


def _lettered(titles: Mapping[str, str]) -> dict[str, str]:
    """Where two headers differ only by A and B, A is the first side and not the away one."""
    headers = {title: header for header, title in titles.items()}
    sided: dict[str, str] = {}
    for title, header in headers.items():
        for letter in re.finditer("[bB]", title) if readings(title)[0].has("b") else ():
            before, after = title[: letter.start()], title[letter.end() :]
            if twin := headers.get(before + "aA"[letter[0] == "B"] + after):
                sided |= {twin: f"{before} home {after}", header: f"{before} away {after}"}
    return sided
