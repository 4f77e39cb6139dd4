"""Standings."""

from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.history import History
from scoreline.rules.league import Rules
from scoreline.rules.loading import RulesFiles
from scoreline.rules.ranking import FEWER_PLAYED, POINTS
from scoreline.rules.season import Season, season_of


def league_table(
    history: History,
    competition: str | None = None,
    season: str | None = None,
    *,
    rules: Rules | RulesFiles = (),
) -> pl.DataFrame:
    """A league's table by its own rules, as of the history's moment.

    Parameters
    ----------
    history : History
        The results. For the table on an earlier date, pass `history.as_of(date)`.
    competition : str, optional
        By default the only league, or the top tier of the only country. A cup with a league phase
        gives that table.
    season : str, optional
        Such as "2023/24". By default, the latest with a result.
    rules : Rules, path or sequence of paths, optional
        TOML files that override the shipped rules, or rules that replace them.

    Returns
    -------
    polars.DataFrame
        A row for each team, from the top: `position`, `team`, `played`, `won`, `drawn`, `lost`,
        `goals_for`, `goals_against`, `goal_difference`, `deducted`, `points`, `zone`, `competition`
        and `season`. In a league of conferences, `conference` comes first, and positions count
        within it.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.league_table(sl.sample(), season="2015/16").select("team", "points").row(0)
    ('Leicester City', 81)
    """
    return standings(season_of(history, competition, season, rules))


def standings(season: Season) -> pl.DataFrame:
    tally, order, rules = season.tally(), season.order(), season.rules
    columns = tally.columns()
    points = columns.pop("points")
    columns |= {"deducted": season.deducted.sum(axis=0, dtype=np.int64), "points": points}
    head: dict[str, Any] = {}
    parts = [order]
    if rules.conferences and season.sections is not None:
        head["conference"] = [list(rules.conferences)[k] for k in season.sections[order]]
        parts = np.split(order, np.flatnonzero(np.diff(season.sections[order])) + 1)
    zones = [zone for part in parts for zone in _zones(rules, tally.record[:, part])]
    return pl.DataFrame(
        {
            **head,
            "position": np.concatenate([np.arange(len(part)) + 1 for part in parts]),
            "team": [season.teams[i] for i in order],
            **{name: values[order] for name, values in columns.items()},
            "zone": pl.Series(zones, dtype=pl.String),
            "competition": rules.competition,
            "season": rules.season,
        }
    )


def _zones(rules: Rules, record: Ints) -> list[str | None]:
    """The zone of each place, given the records in order."""
    count = record.shape[1]
    zones: list[str | None] = [None] * count
    # The size of the league, where the first matches name only some of its teams.
    size = count if rules.conferences else max(count, rules.teams or 0)
    widest_first = sorted(rules.places(size).items(), key=lambda zone: zone[1][0] - zone[1][1])
    for name, (first, last) in widest_first:
        zones[first - 1 : last] = [name] * (last - first + 1)
    finished = -record[FEWER_PLAYED].max() >= (rules.matches or (size - 1) * (rules.meetings or 2))
    for playoff in rules.playoffs if finished else ():
        first, last = rules.span(playoff.zone, playoff.places, count)
        gap = np.ptp(record[POINTS, first - 1 : last])
        if last == first + 1 and (playoff.within is None or gap <= playoff.within):
            zones[first - 1 : last] = [f"{playoff.zone}_playoff"] * 2
    return zones[:count]
