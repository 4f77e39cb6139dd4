"""Which matches make up a table, and which are its play-offs."""

from math import comb

import numpy as np
import polars as pl

from scoreline.arrays import Bools
from scoreline.errors import DataError, SettingError
from scoreline.history import History
from scoreline.history.lookup import competition_named
from scoreline.rules.edition import edition_of
from scoreline.rules.league import Rules
from scoreline.rules.matches import (
    matches_before,
    meeting_of,
    season_label,
    sides_of,
    teams_in,
)
from scoreline.rules.tournament_files import format_of


def league_named(history: History, typed: str | None) -> str:
    """The one named; else the only league; else the top tier of the only country.

    A fixtures file may list many leagues, so those with results come first. A cup's league phase
    is taken only where the data has no league.
    """
    if typed is not None:
        return competition_named(history, typed)
    matches = history.matches
    leagues = matches.filter(pl.col("stage") == "league")
    leagues = leagues if leagues.height else matches.filter(pl.col("stage") == "group")
    if leagues.is_empty():
        cups = [name for name in matches["competition"].unique() if format_of(name)]
        leagues = matches.filter(pl.col("competition").is_in(cups))
    if leagues["home_goals"].count():
        leagues = leagues.filter(pl.col("home_goals").is_not_null())
    leagues = leagues.select("competition", "country", "tier").unique("competition", keep="last")
    leagues = leagues.sort("tier", "competition", nulls_last=True)
    names: list[str] = leagues["competition"].to_list()
    if not names:
        raise DataError("The data has no league matches. For a cup, use `tournament`.")
    tiers = leagues["tier"]
    if len(names) > 1 and (leagues["country"].n_unique() > 1 or tiers[0] in (None, tiers[1])):
        raise SettingError(f"Choose a competition from: {', '.join(sorted(names))}.")
    return names[0]


def season_rows(
    history: History, competition: str, season: str | None, ahead: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A season's matches that count in the table, and its play-offs."""
    rows = history.matches.filter(pl.col("competition") == competition)
    counted = pl.col("stage") == ("league" if (rows["stage"] == "league").any() else "group")
    if cup := format_of(competition):
        edition = edition_of(history, cup, season, competition)
        if len(edition.rules.sizes) == 1:
            return edition.in_groups, rows.clear()
        raise DataError(
            f"{edition.name} has no single table. Use `tournament`; --show tables gives its groups."
        )
    if rows.filter(counted).is_empty():
        raise DataError(f"{competition} has no league matches. For a cup, use `tournament`.")
    rows = rows.filter(pl.col("season") == season_label(rows.filter(counted), season, ahead))
    return rows.filter(counted), rows.filter(~counted, pl.col("stage") != "friendly")


def moved_to_playoffs(
    matches: pl.DataFrame, playoffs: pl.DataFrame, extra: Bools
) -> tuple[pl.DataFrame, pl.DataFrame]:
    if not extra.any():
        return matches, playoffs
    more = pl.concat([playoffs, matches.filter(extra)]).sort("date", maintain_order=True)
    return matches.filter(~extra), more


def unmarked_playoffs(rules: Rules, matches: pl.DataFrame) -> Bools:
    """The play-offs that a file lists as league matches, except those that follow a split."""
    teams = teams_in(matches)
    sides, count = sides_of(matches, teams), rules.teams or len(teams)
    extra, meetings = np.zeros(matches.height, dtype=bool), rules.meetings or 0
    if rules.matches:
        counted = (matches["status"] != "cancelled").to_numpy()
        extra[counted] = matches_before(sides[:, counted]).min(axis=0) >= rules.matches
        return extra
    members = np.unique(sides[:, : comb(count, 2) * meetings])
    if len(members) == count < len(teams):  # sides from another division come after the rest
        extra |= ~np.isin(sides, members).all(axis=0)
        extra &= np.bincount(sides.ravel())[sides].min(axis=0) * 2 < count * meetings
    if meetings and not rules.split:
        again = extra | (meeting_of(sides) >= meetings)
        whole = comb(len(np.unique(sides[:, ~again])), 2) * meetings
        if again[again.argmax() :].all() and (~again).sum() >= whole:
            return np.asarray(again)
    return extra
