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


def text_codes(texts: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct texts as first met, of which null may be one, and each text's position."""
    alike = not len(texts) or (texts.item(0) == texts.item(-1) and texts.min() == texts.max())
    if alike and texts.null_count() in (0, len(texts)):
        return texts.head(1), np.zeros(len(texts), dtype=np.uint32)
    distinct = texts.unique(maintain_order=True)
    names = distinct.drop_nulls() if distinct.has_nulls() else distinct
    codes = texts.cast(pl.Enum(names)).to_physical().to_numpy()
    if distinct.has_nulls():
        blank = distinct.to_list().index(None)
        codes = np.where(np.isnan(codes), blank, codes + (codes >= blank))
    return distinct, codes.astype(np.uint32)


def _codes(column: pl.Series) -> tuple[Ints, int]:
    """Numbers from 0 that are equal where the values are, and a bound on them."""
    if column.dtype == pl.String:
        names, codes = text_codes(column)
        return codes, len(names)
    if column.dtype.is_float():
        return _dense(column.to_numpy())
    numbers = (column if column.dtype.is_integer() else column.to_physical()).cast(pl.Int64)
    least, most = cast(int, numbers.min()) - numbers.has_nulls(), cast(int, numbers.max())
    if numbers.has_nulls():
        numbers = numbers.zip_with(numbers.is_not_null(), pl.Series([least]))
    codes = numbers.to_numpy() - least
    return (codes, most - least + 1) if most - least < 2**31 else _dense(codes)


def _dense(values: Ints | Floats) -> tuple[Ints, int]:
    found, codes = np.unique(values, return_inverse=True)
    return codes, len(found)
