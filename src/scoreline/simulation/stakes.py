"""Which coming matches have their results counted, so that their stakes can be given."""

from collections.abc import Collection
from math import inf
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.history import History
from scoreline.history.coming import coming


class Watched(NamedTuple):
    rows: Ints  # positions among the simulated fixtures
    matches: pl.DataFrame  # their date, home and away


def watched(
    history: History,
    days: float,
    listed: pl.DataFrame,
    teams: list[str],
    pairs: Ints,
    fixed: Collection[int],
) -> Watched:
    """The coming fixtures of some days, except those with a fixed result.

    `listed` has a row for each of `pairs`, which is null for a fixture that the format implies.
    Such a fixture has no date, so only `days=inf` covers it.
    """
    chosen = np.full(listed.height, days == inf)
    if 0 < days < inf and len(names := listed["competition"].drop_nulls()):
        soon = coming(history, names[0], days)["match_id"]
        chosen = listed["match_id"].is_in(soon.implode()).fill_null(False).to_numpy()
    rows = np.setdiff1d(np.flatnonzero(chosen), list(fixed)).astype(np.int64)
    home, away = (pl.Series(teams).gather(side) for side in pairs[:, rows])
    return Watched(rows, pl.DataFrame({"date": listed["date"][rows], "home": home, "away": away}))


def padded(listed: pl.DataFrame, count: int) -> pl.DataFrame:
    """What `watched` needs of some listed fixtures, then null rows up to a count."""
    extra = count - listed.height
    return listed.select(pl.col("match_id", "competition", "date").extend_constant(None, extra))
