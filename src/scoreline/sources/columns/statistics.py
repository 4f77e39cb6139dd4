"""Expected goals, shots, corners, cards and awarded scores, and the user's own context."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

import numpy as np
import polars as pl

from scoreline.arrays import Bools
from scoreline.errors import DataError
from scoreline.history.schema import MATCHES, SIDES
from scoreline.sources.batch import RAW_MATCHES
from scoreline.sources.columns.columns import Columns
from scoreline.sources.columns.detection import CONTEXT
from scoreline.sources.columns.facts import STATISTICS
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.table import Table


def read_statistics(
    table: Table, found: Mapping[str, str], matches: pl.DataFrame, set_aside: Counter[str]
) -> pl.DataFrame:
    """An unreadable count is set aside, and its match stays."""

    def headers(*quantities: str) -> dict[str, str]:
        names = (f"{side}_{quantity}" for quantity in quantities for side in SIDES)
        return {name: found[name] for name in names if name in found}

    xg = [table.convert(h, _expected_goals, pl.Float64).alias(n) for n, h in headers("xg").items()]
    counts = table.counts(headers(*STATISTICS[1:]), _count, set_aside)
    # Zeros stand in for what is not known: both sides' xG, or every count of an unplayed match.
    if len(xg) == 2:
        xg = _without_zeros(xg, np.True_)
    if counts and "home_goals" in matches:
        counts = _without_zeros(counts, matches["home_goals"].is_null().to_numpy())
    return pl.DataFrame([*xg, *counts, *table.counts(headers("awarded"), _count)])


def _without_zeros(columns: list[pl.Series], where: Bools | np.bool_) -> list[pl.Series]:
    values = np.array([column.to_numpy() for column in columns])
    zeros = np.flatnonzero(where & (values == 0).any(axis=0) & ~(values > 0).any(axis=0))
    return [column.clone().scatter(zeros, None) for column in columns] if len(zeros) else columns


def _count(text: str) -> int | None:
    """Some sites write -1 for a count that they lack."""
    return None if text in ("-1", "-1.0") else cells.count(text)


def _expected_goals(text: str) -> float | None:
    return None if text in ("-1", "-1.0") else cells.expected_goals(text)


def read_context(columns: Columns, table: Table) -> list[pl.Series]:
    declared = [header for header in columns.headers if columns.readings[header] == CONTEXT]
    for header in declared:
        if header in MATCHES or header in RAW_MATCHES or header.startswith(("_", "column ")):
            columns.readings[header] = "not used: a history keeps this name for itself"
    return [_typed(table, header) for header in declared if columns.readings[header] == CONTEXT]


def _typed(table: Table, header: str) -> pl.Series:
    """Numbers or flags where every cell is one, and otherwise text."""
    column = table[header]
    # Beside a decimal comma, the point in 1.500 groups thousands.
    grouped = column.str.contains(r"\d\.\d{3}").any()
    measure = partial(cells.measure, decimal_comma=grouped and _has_decimal_comma(table, header))
    for rule, dtype in ((measure, pl.Float64), (cells.flag, pl.Boolean)):
        try:
            return table.convert(header, rule, dtype)
        except DataError:
            continue
    return column


def _has_decimal_comma(table: Table, header: str) -> bool:
    """As a column's own cells show, or else those of the whole table."""

    def has(mark: str, columns: list[pl.Series]) -> bool:
        pattern = rf"^-?\d+(\.\d{{3}})*{mark}(\d\d?|\d{{4,}})$"
        return any(column.str.contains(pattern).any() for column in columns)

    every = table.frame.get_columns()
    return has(",", [table[header]]) or (has(",", every) and not has(r"\.", every))
