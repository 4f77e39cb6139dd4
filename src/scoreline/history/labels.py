"""The distinct rows of a few columns, so that work on text is done once for each."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints

_SPARSE = 8  # codes for each row, above which a table indexed by code costs more than a sort


def distinct_rows(frame: pl.DataFrame) -> tuple[pl.DataFrame, Ints]:
    """The distinct rows in the order first met, and each row's position among them."""
    firsts, numbers = number_rows(frame.get_columns())
    return frame[firsts], numbers


def number_rows(columns: Sequence[pl.Series]) -> tuple[Ints, Ints]:
    """The first row with each combination of values, and each row's position among those."""
    # NumPy throughout: on a small table, each Polars query costs more than all of this.
    height = len(columns[0])
    key: Ints = np.zeros(height, dtype=np.int64)
    size = 1
    for column in columns:
        if column.count() and (coded := _codes(column))[1] > 1:
            if size * coded[1] >= 2**62:
                key, size = _dense(key)
            key, size = key * coded[1] + coded[0], size * coded[1]
    if size > _SPARSE * height:
        key, size = _dense(key)
    table = np.full(size, height)
    np.minimum.at(table, key, np.arange(height))
    firsts = np.sort(table[table < height])
    table[key[firsts]] = np.arange(len(firsts))
    return firsts, table[key]


def _codes(column: pl.Series) -> tuple[Ints, int]:
    """Numbers from 0 that are equal where the values are, and a bound on them."""
    if column.dtype == pl.String:
        names = column.unique()
        column = column.cast(pl.Enum(names.drop_nulls() if names.has_nulls() else names))
    if column.dtype.is_float():
        return _dense(column.to_numpy())
    physical = column.to_physical().cast(pl.Int64)
    least = cast(int, physical.min()) - physical.has_nulls()
    codes = (physical.fill_null(least) if physical.has_nulls() else physical).to_numpy() - least
    size = int(codes.max()) + 1
    return (codes, size) if size < 2**31 else _dense(codes)


def _dense(values: Ints | Floats) -> tuple[Ints, int]:
    found, codes = np.unique(values, return_inverse=True)
    return codes, len(found)
