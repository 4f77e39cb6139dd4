"""Columns that the user declares known before kick-off, kept as match context."""

from functools import partial

import polars as pl

from scoreline.errors import DataError
from scoreline.history.schema import MATCHES
from scoreline.sources.batch import RAW_MATCHES
from scoreline.sources.columns.columns import Columns
from scoreline.sources.columns.detection import CONTEXT
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.table import Table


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
