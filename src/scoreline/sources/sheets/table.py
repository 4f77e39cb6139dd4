"""A table of text cells, and the parsing of its columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Any, NoReturn, TypeVar

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.errors import DataError
from scoreline.history.labels import text_codes
from scoreline.teams import fold

T = TypeVar("T")

BLANKS = frozenset(
    ["", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "nat", "<na>"]
)


@dataclass(frozen=True)
class Table:
    """Cells as text under their headers, and the row of the file that each came from."""

    name: str
    frame: pl.DataFrame
    rows: pl.Series
    overflow: int | None = None  # the first row with more cells than the header
    _distinct: dict[str, tuple[list[str | None], Ints]] = field(default_factory=dict, init=False)

    @cached_property
    def headers(self) -> dict[str, str]:
        """Each header under its `header_key`. Of two alike, the first counts."""
        return {header_key(header): header for header in reversed(self.frame.columns)}

    def __getitem__(self, header: str) -> pl.Series:
        return self.frame.get_column(header)

    def without(self, headers: Sequence[str]) -> "Table":
        kept = [column for column in self.frame if column.name not in headers]
        return Table(self.name, pl.DataFrame(kept), self.rows, self.overflow) if headers else self

    def find(self, *spellings: str) -> str | None:
        """The header with the first of these spellings, whatever its case and punctuation."""
        return next(filter(None, (self.headers.get(header_key(s)) for s in spellings)), None)

    def find_each(self, fields: Mapping[str, str]) -> dict[str, str]:
        """The header of each field that has one. A field's spellings are separated by `|`."""
        found = {name: self.find(*spellings.split("|")) for name, spellings in fields.items()}
        return {name: header for name, header in found.items() if header}

    def has(self, *fields: str) -> bool:
        """Whether each field has a header. A field's spellings are separated by `|`."""
        return all(self.find(*spellings.split("|")) for spellings in fields)

    def check_width(self) -> None:
        if self.overflow:
            raise DataError(
                f"{self.name}, row {self.overflow}: there are more cells than headers. Put "
                "quotation marks round any cell that holds the separator, such as 3,5."
            )

    def filter(self, keep: pl.Series) -> "Table":
        if keep.all(ignore_nulls=False):
            return self
        return Table(self.name, self.frame.filter(keep), self.rows.filter(keep), self.overflow)

    def with_teams(self, home: str, away: str) -> tuple["Table", Counter[str]]:
        """Keep the rows that name a match, and count the others that are not empty."""
        keep = np.zeros(self.frame.height, dtype=bool)
        for side in (home, away):
            cells, codes = self.distinct(side)
            others = {"", "-", "#ref!", side.lower()}
            teams = [cell is not None and cell.strip().lower() not in others for cell in cells]
            keep |= all(teams) or np.array(teams, dtype=bool).take(codes)
        if keep.all():
            return self, Counter()
        kept = pl.Series(keep)
        rest = pl.DataFrame(self.frame.get_columns()[:8]).filter(~kept).rows()
        filled = sum(home not in row and any(map(_is_filled, row)) for row in rest if any(row))
        return self.filter(kept), +Counter({"rows with no teams": filled})

    def distinct(self, header: str) -> tuple[list[str | None], Ints]:
        """A column's distinct cells as first met, and each row's position among them."""
        if header not in self._distinct:
            unique, codes = text_codes(self[header].cast(pl.String))
            self._distinct[header] = unique.to_list(), codes
        return self._distinct[header]

    def each(self, header: str, parse: Callable[[str], T]) -> list[T | None]:
        """A column's cells, parsed, as a list."""
        values = self.values(header, parse)
        return [values[code] for code in self.distinct(header)[1].tolist()]

    def values(
        self, header: str, parse: Callable[[str], T], set_aside: Counter[str] | None = None
    ) -> list[T | None]:
        """Parse each distinct cell. A bad one is refused by row, or counted in `set_aside`."""
        cells, codes = self.distinct(header)
        values: list[T | None] = [None] * len(cells)
        for code, cell in enumerate(cells):
            if cell is not None and (text := cell.strip()).lower() not in BLANKS:
                try:
                    values[code] = parse(text)
                except ValueError as error:
                    rows = np.flatnonzero(codes == code)
                    if set_aside is None:
                        self.refuse(int(rows[0]), f"{header} is {text[:60]!r}, {error}")
                    set_aside[f"unreadable {header} values"] += len(rows)
        return values

    def convert(
        self,
        header: str,
        parse: Callable[[str], Any],
        dtype: Any,
        set_aside: Counter[str] | None = None,
    ) -> pl.Series:
        """A column, parsed by a function that raises `ValueError("which is not ...")`."""
        values = pl.Series(header, self.values(header, parse, set_aside), dtype)
        return values[self.distinct(header)[1]]

    def counts(
        self,
        headers: Mapping[str, str],
        parse: Callable[[str], int | None],
        set_aside: Counter[str] | None = None,
    ) -> list[pl.Series]:
        """Columns of counts under our names. Those of plain numbers are cast all at once."""
        if not headers:
            return []
        text = pl.concat([self[header] for header in headers.values()])
        plain = text.cast(pl.Int8, strict=False).cast(pl.UInt8, strict=False)
        height, counts = self.frame.height, plain.cast(pl.Int16)
        worded = set((unread(text, plain) // max(height, 1)).tolist())
        return [
            (
                self.convert(header, parse, pl.Int16, set_aside)
                if n in worded
                else counts.slice(n * height, height)
            ).alias(name)
            for n, (name, header) in enumerate(headers.items())
        ]

    def refuse(self, position: int, cause: str) -> NoReturn:
        raise DataError(f"{self.name}, row {self.rows[position]}: {cause}.") from None


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    return fold(header).replace(":", "").replace("\ufeff", "")


def named(patterns: Iterable[str], headers: Iterable[str]) -> list[str]:
    """The headers that a user's words name, in which `*` stands for any text."""
    headers, chosen = list(headers), set()
    for pattern in patterns:
        key = header_key(pattern).replace("[", "[[]").replace("?", "[?]")
        alike = [header for header in headers if fnmatchcase(header_key(header), key)]
        chosen.update([pattern] if pattern in headers and pattern != "*" else alike)
    return [header for header in headers if header in chosen]


def unread(cells: pl.Series, cast: pl.Series) -> Ints:
    """The positions of the cells that are not empty, but that a cast could not read."""
    if cast.null_count() == cells.null_count():
        return np.empty(0, dtype=np.intp)
    failed = cast.is_null()
    filled = cells.filter(failed).str.len_bytes().to_numpy() > 0
    return np.flatnonzero(failed.to_numpy())[filled] if filled.any() else np.empty(0, np.intp)


def tidy(table: Table) -> Table:
    """Trim the cells, and drop empty rows, unnamed empty columns and repeats of the header."""
    height, headers = table.frame.height, table.frame.columns
    if not headers:
        return table
    # All the cells as one column, because each Polars call has a fixed cost.
    text = pl.concat(table.frame.get_columns()).cast(pl.String).str.strip_chars()
    filled = text.is_not_null() & (text != "")
    text = text.zip_with(filled, text.clear(1))
    columns = [text.slice(n * height, height).alias(name) for n, name in enumerate(headers)]
    used = [one for one in columns if one.count() or not one.name.startswith("column ")]
    repeats = np.zeros(height, dtype=np.int16)
    for column in used:
        name = column.name
        for spelling in {name, name.lower(), name.upper(), name.title()}:
            if (same := column == spelling).any():
                repeats[same.arg_true()] += 1
    keep = filled.to_numpy().reshape(len(headers), height).any(axis=0) & (repeats < 2)
    return replace(table, frame=pl.DataFrame(used or columns[-1:])).filter(pl.Series(keep))


def numbered(first: int, size: int) -> pl.Series:
    return pl.Series("row", np.arange(first, first + size, dtype=np.uint32))


def _is_filled(cell: object) -> bool:
    return cell is not None and str(cell).strip() not in ("", "#REF!")


def distinct_headers(headers: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats = Counter[str]()
    for position, header in enumerate(headers, 1):
        name = base = header.strip().lstrip("\ufeff") or f"column {position}"
        if name.startswith("^") and name.endswith("$"):  # Polars would take it for a pattern
            name = base = name[1:]
        while name in names:
            repeats[base] += 1
            name = f"{base}.{repeats[base]}"
        names[name] = None
    return list(names)
