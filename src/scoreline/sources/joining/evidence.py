"""Evidence that two names are one club: sources that agree on dates, opponents and scores.

Each function takes matches with `_home` and `_away` as club numbers, and gives pairs of them.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from scoreline.groups import distinct
from scoreline.history.labels import number_rows
from scoreline.sources.joining.club_matches import ClubMatches, Games
from scoreline.sources.joining.expressions import CLUBS, SCORED, SPAN, arrays
from scoreline.teams import likeness

_COLUMNS = ("date", "_home", "_away", "home_goals", "away_goals", "_batch")
_LEAST_MATCHES = 3
_LEAST_SHARE = 0.75
_MOST_COMPARISONS = 20_000_000


def same_results(rows: pl.DataFrame) -> list[tuple[int, int]]:
    """Clubs in different files with the same results on the same days, against the same clubs."""
    played = _overlapping(rows.select(*_COLUMNS, "country", "competition"))
    if played.is_empty():
        return []
    # Text as numbers, because the join below copies each row many times.
    labels = pl.col("country", "competition").cast(pl.Categorical)
    played = played.select(*_COLUMNS, labels).filter(SCORED)
    played = played.unique(("date", *CLUBS), keep="first", maintain_order=True)
    on = ["date", "home_goals", "away_goals"]
    if _comparisons(played, on) > _MOST_COMPARISONS:
        on.append("competition")
        if _comparisons(played, on) > _MOST_COMPARISONS:
            return []
    twins = played.join(played, on=on, suffix="2").filter(
        pl.col("_batch") < pl.col("_batch2"),
        (pl.col("country") == pl.col("country2")).fill_null(True),
    )
    twins = twins.select(
        pl.min_horizontal(side, side + "2")
        .cast(pl.Int64)
        .mul(1 << 32)
        .add(pl.max_horizontal(side, side + "2"))
        .alias(side)
        for side in CLUBS
    )
    if twins.is_empty():
        return []
    matches, clubs = ClubMatches(played), distinct(np.concatenate(arrays(played, *CLUBS))).tolist()
    days = cache(lambda club: set(matches[club].day.tolist()))
    pairs: list[tuple[int, int]] = []
    for least in (2, _LEAST_MATCHES):
        # The second pass counts only the matches in which the opponents pair up too.
        counts = pl.concat([twins["_home"], twins["_away"]]).value_counts(name="n")
        counts = counts.filter(pl.col("n") >= least).sort("n", "_home", descending=True)
        agreed = [(*divmod(code, 1 << 32), n) for code, n in counts.rows()]
        pairs = [
            (a, b) for a, b, n in agreed if a != b and n >= _LEAST_SHARE * len(days(a) & days(b))
        ]
        codes = [a << 32 | b for a, b in pairs] + [club << 32 | club for club in clubs]
        twins = twins.filter(pl.col("_home").is_in(codes), pl.col("_away").is_in(codes))
    return pairs


def same_opponents(rows: pl.DataFrame, names: Sequence[str]) -> list[tuple[int, int]]:
    """Clubs that rows list against the same opponent on the same day, with the same score or none.

    That must hold for two opponents and on most days when both play, or else their names must be
    a short and a long form.
    """
    if not (shared := shared_opponents(rows)):
        return []
    games = ClubMatches(rows)
    found = []
    for (one, other), opponents in sorted(shared.items()):
        both = len(np.intersect1d(games[one].day, games[other].day))
        often = len(set(opponents.values())) >= 2 and len(opponents) * 2 > both
        alike = len(opponents) * 2 >= both and likeness.abbreviates(names[one], names[other])
        if (often or alike) and not _told_apart(games[one], games[other]):
            found.append((one, other))
    return found


def shared_opponents(rows: pl.DataFrame) -> dict[tuple[int, int], dict[int, int]]:
    """For pairs of clubs, each day on which both are listed against one opponent, and who."""
    pairs: dict[tuple[int, int], dict[int, int]] = {}
    for known, other in (("_home", "_away"), ("_away", "_home")):
        day = pl.col("date").to_physical().cast(pl.Int64) * (1 << 32) + pl.col(known)
        keys = rows.select(day).to_series().to_numpy()
        ordered = np.sort(keys)
        if not len(repeated := distinct(ordered[1:][ordered[1:] == ordered[:-1]])):
            continue
        twice = rows.select(_COLUMNS).filter(pl.Series(keys).is_in(pl.Series(repeated).implode()))
        twice = twice.filter(pl.col(other).min().over(day) != pl.col(other).max().over(day))
        twice = twice.unique(("date", "_home", "_away", "home_goals"), keep="first")
        # Hundreds of opponents on one day are not spellings of one.
        twice = twice.filter(pl.len().over(day) <= 12)
        one_file = pl.col("_batch") == pl.col("_batch2")
        twins = twice.join(twice, on=["date", known], suffix="2").filter(
            pl.col(other) < pl.col(other + "2"),
            *((pl.col(g) == pl.col(g + "2")).fill_null(True) for g in ("home_goals", "away_goals")),
            ~one_file | (pl.col("home_goals").is_null() != pl.col("home_goals2").is_null()),
        )
        for one, two, when, opponent in twins.select(
            other, other + "2", pl.col("date").to_physical(), known
        ).rows():
            pairs.setdefault((one, two), {})[when] = opponent
    return pairs


def _told_apart(one: Games, other: Games) -> bool:
    """Whether one file has both clubs, other than as two listings of the same matches."""
    shared = set(one.file.tolist()).intersection(other.file.tolist())
    first, second = one.opponents(shared), other.opponents(shared)
    both = first.keys() & second.keys()
    return bool(shared) and (not both or any(first[day] != second[day] for day in both))


def _overlapping(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows of files that may list the same matches as another file."""
    spans = rows.group_by("_batch", "competition", "country").agg(**SPAN)
    batches: set[int] = set()
    running: list[tuple[Any, ...]] = []
    for span in sorted(spans.rows(), key=lambda span: span[3]):
        batch, competition, country, first, _ = span
        running = [other for other in running if other[4] >= first]
        for other, its_competition, its_country, *_ in running:
            if other != batch and (
                competition == its_competition or None in (country, its_country)
            ):
                batches |= {batch, other}
        running.append(span)
    return rows.filter(pl.col("_batch").is_in(batches)) if batches else rows.clear()


def _comparisons(rows: pl.DataFrame, on: list[str]) -> int:
    return int((np.bincount(number_rows(rows[on].get_columns())[1]) ** 2).sum())
