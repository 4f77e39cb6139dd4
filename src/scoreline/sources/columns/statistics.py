"""Expected goals, shots, corners and cards, and awarded scores."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import polars as pl

from scoreline.arrays import Bools
from scoreline.history.schema import SIDES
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
