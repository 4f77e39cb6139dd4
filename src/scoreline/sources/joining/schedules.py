"""A second name for a club within one file, shown by the matches that the first name lacks."""

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.history.labels import distinct_rows
from scoreline.sources.joining.clubs import Clubs
from scoreline.sources.joining.expressions import CLUBS, IN_LEAGUE, arrays
from scoreline.teams import likeness

_LEAST_COMPLETE = 4  # other clubs with the full count of matches


def fill_schedules(rows: pl.DataFrame, clubs: Clubs) -> None:
    """Merge a short or long form of a name, if its matches complete that club's season."""
    league = rows.select("_batch", "competition", "season", "date", "_home", "_away", "stage")
    league = league.filter(IN_LEAGUE)
    if league.is_empty():
        return
    sheet = distinct_rows(league.select("_batch", "competition", "season"))[1]
    day, home, away = arrays(league, "date", *CLUBS)
    names = [side.bare for side in clubs.sides.all]
    for number, pairs in _complements(sheet, home, away).items():
        alike = [pair for pair in pairs if _alike(*(names[club] for club in pair))]
        if alike:
            own = sheet == number
            alike = [pair for pair in alike if _fits(day[own], home[own], away[own], pair)]
            named = [club for pair in alike for club in pair]
            sure = [pair for pair in alike if all(named.count(club) == 1 for club in pair)]
            clubs.merge_all(sure, "fills its schedule")


def _complements(sheet: Ints, home: Ints, away: Ints) -> dict[int, list[tuple[int, int]]]:
    """For each file's season, the pairs of clubs that together have the full count of matches."""
    keys = pl.Series("key", np.concatenate([sheet << 32 | home, sheet << 32 | away]))
    counts = keys.value_counts(name="n").select(
        "n", sheet=pl.col("key") // 2**32, club=pl.col("key") % 2**32
    )
    counts = counts.with_columns(lacks=pl.col("n").max().over("sheet") - pl.col("n"))
    complete = (pl.col("lacks") == 0).sum().over("sheet")
    short = counts.filter(
        pl.col("lacks") > 0, complete >= _LEAST_COMPLETE, complete * 8 >= pl.len().over("sheet")
    )
    twins = short.join(short, left_on=["sheet", "lacks"], right_on=["sheet", "n"], suffix="2")
    found: dict[int, list[tuple[int, int]]] = {}
    for number, one, other in sorted(twins["sheet", "club", "club2"].rows()):
        if one < other:
            found.setdefault(number, []).append((one, other))
    return found


def _alike(one: str, other: str) -> bool:
    parts = likeness.is_part_of(one, other) or likeness.is_part_of(other, one)
    return parts or likeness.abbreviates(one, other)


def _fits(day: Ints, home: Ints, away: Ints, pair: tuple[int, int]) -> bool:
    """Whether the two never play on one day, nor repeat a pairing more often than others do."""
    most = np.unique(home.astype(np.int64) << 32 | away, return_counts=True)[1].max()
    hosts, visits = np.isin(home, pair), np.isin(away, pair)
    days = day[hosts | visits]
    repeats = (np.bincount(met, minlength=1).max() for met in (away[hosts], home[visits]))
    return len(set(days.tolist())) == len(days) and bool(max(repeats) <= most)
