"""Seasons, for matches whose source does not name one."""

from datetime import date

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.competitions import INTERNATIONAL, lookup
from scoreline.history.moments import to_day
from scoreline.history.results import encode

_SHORTEST_BREAK = 14


def add_seasons(rows: pl.DataFrame) -> pl.DataFrame:
    """Each row's season: as stated, or else from the breaks in its competition's calendar.

    `_competition` and `_season` number them.
    """
    names: list[str] = []
    competition, season = np.empty((2, rows.height), dtype=np.int64)
    columns = rows.select("competition", "country", "date", "season").with_row_index()
    for number, part in enumerate(columns.partition_by("competition")):
        labels, codes = _seasons(part)
        at = part["index"].to_numpy()
        competition[at], season[at] = number, codes + len(names)
        names += labels
    return rows.with_columns(
        season=pl.Series(names).gather(season), _competition=competition, _season=season
    )


def _seasons(part: pl.DataFrame) -> tuple[list[str], Ints]:
    known = lookup(part.item(0, "competition"))
    calendar = known.calendar if known else None
    stated = part["season"]
    # A bare year may be the first or the last of a winter season.
    if calendar is False and any(name and "/" not in name for name in stated.unique()):
        stated = stated.set(~stated.str.contains("/", literal=True).fill_null(True), None)
    if not stated.has_nulls():
        return encode(stated)
    if part.item(0, "country") == INTERNATIONAL:
        names, codes = encode(part["date"].dt.year().cast(pl.String))
    else:
        calendar = _plays_in_summer(part["date"]) if calendar is None else calendar
        names, codes = _infer(part["date"].to_physical().to_numpy(), calendar)
    return (
        encode(_stated_or_usual(stated, pl.Series(names).gather(codes)))
        if stated.count()
        else (names, codes)
    )


def _stated_or_usual(stated: pl.Series, inferred: pl.Series) -> pl.Series:
    """Where some rows of an inferred season state a name for it, the others take that name."""
    both = pl.DataFrame({"stated": stated, "inferred": inferred})
    usual = pl.col("stated").drop_nulls().mode().min().over("inferred")
    return both.select(pl.coalesce("stated", usual, "inferred")).to_series()


def _plays_in_summer(dates: pl.Series) -> bool:
    day = dates.dt.ordinal_day().to_numpy()
    summer, winter = (day >= 156) & (day <= 191), (day >= 339) | (day <= 59)
    return bool(summer.sum() > winter.sum())


def _infer(days: Ints, calendar: bool) -> tuple[list[str], Ints]:
    played = np.sort(days)
    first, last = (1970 + int(day // 365.25) for day in played[[0, -1]])
    years = range(first - 2, last + 2)
    breaks = np.diff(played, prepend=played[0] - 365)
    starts = []
    for year in years:
        opens, closes = (
            to_day(date(year, month, 1)) for month in ((1, 7) if calendar else (7, 11))
        )
        inside = np.arange(*played.searchsorted([opens, closes]))
        if len(inside) and breaks[inside].max() >= _SHORTEST_BREAK:
            starts.append(played[inside[breaks[inside].argmax()]])
        else:
            # With no break, a season that ran late (as in 2020) simply ends.
            ran_late = len(inside) and played[inside[-1]] < opens + 62
            starts.append(closes if ran_late else opens)
    names = [str(year) if calendar else f"{year}/{(year + 1) % 100:02}" for year in years]
    return names, np.searchsorted(starts, days, "right") - 1
