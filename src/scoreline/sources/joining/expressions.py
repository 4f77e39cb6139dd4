"""What the steps of the join all ask of its rows. `_home` and `_away` are clubs' numbers."""

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.history.findings import Finding, Kind

CLUBS = ("_home", "_away")
SCORED = pl.col("home_goals").is_not_null()
IN_LEAGUE = pl.col("stage").is_null() | (pl.col("stage") == "league")
IS_TIE = pl.col("stage").is_in(["playoff", "knockout", "cup"])
SPAN = {"first": pl.col("date").min(), "last": pl.col("date").max()}


def score_code(goals: pl.Expr, against: pl.Expr) -> pl.Expr:
    """A score as one number."""
    return goals.cast(pl.Int32) * 1000 + against


def arrays(rows: pl.DataFrame, *names: str) -> list[Ints]:
    """Columns as numbers. A date is days since 1970, and a column with nulls is floats."""
    return [rows.get_column(name).to_physical().to_numpy() for name in names]


def appearances(rows: pl.DataFrame, *columns: str | pl.Expr) -> pl.DataFrame:
    """Two rows for each, with one of its sides as `club`."""
    return pl.concat(rows.select(*columns, club=side) for side in CLUBS)


def finding_about(rows: pl.DataFrame, kind: Kind, text: str) -> Finding:
    """With the rows' competitions and dates."""
    names = tuple(rows["competition"].unique().sort())
    return Finding(kind, text, names, (), *rows.select(**SPAN).row(0))


def listed_twice(rows: pl.DataFrame) -> pl.Series:
    """Whether another row has the same `_match`."""
    number = rows["_match"].to_numpy()
    return pl.Series(np.bincount(number)[number] > 1)


def stable_order(keys: Ints) -> Ints:
    """As a stable `numpy.argsort` of integers, which is several times slower."""
    bits, least = len(keys).bit_length(), int(keys.min(initial=0))
    if (int(keys.max(initial=0)) - least).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    order: Ints = np.sort((keys.astype(np.int64) - least) << bits | np.arange(len(keys)))
    return order & ((1 << bits) - 1)
