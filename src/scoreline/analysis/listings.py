"""What the data holds: its matches, prices, teams and their spellings."""

import polars as pl

from scoreline import teams
from scoreline.history import History
from scoreline.sources.joining.clubs import INFERRED

_FIRST = (
    *("date", "competition", "season", "home", "away"),
    *("home_goals", "away_goals", "home_xg", "away_xg", "status"),
)


def match_list(
    history: History, matches: pl.DataFrame, team: str | None, prices: bool
) -> pl.DataFrame:
    """Some matches of a history, or those of one team; with `prices`, a row for each book."""
    if team:
        name = teams.resolve(team, history.teams)
        matches = matches.filter((pl.col("home") == name) | (pl.col("away") == name))
    if not prices:
        others = (column for column in matches if column.name not in (*_FIRST, "match_id"))
        return matches.select(*_FIRST, *others)
    fixtures = matches.select("match_id", "date", "competition", "home", "away")
    return fixtures.join(history.prices, "match_id", maintain_order="left_right").drop("match_id")


def spellings_of(team: str, spellings: pl.DataFrame) -> pl.DataFrame:
    """One team's rows of `Store.teams`, by any of its spellings."""
    spelled = spellings.filter(pl.col("spelling") == team)["team"].to_list()
    meant = spelled or [teams.resolve(team, spellings["team"].unique().to_list())]
    return spellings.filter(pl.col("team").is_in(meant))


def team_list(matches: pl.DataFrame, spellings: pl.DataFrame) -> pl.DataFrame:
    """A row for each team: its matches, its other spellings, and any merges that were inferred."""
    sides = pl.concat(matches.select("date", "competition", team=s) for s in ("home", "away"))
    played = (
        sides.sort("date", "competition")
        .group_by("team")
        .agg(pl.last("competition"), matches=pl.len(), first=pl.min("date"), last=pl.max("date"))
    )
    others = pl.col("spelling").filter(pl.col("spelling") != pl.col("team"))
    merges = pl.format("{} ({})", "spelling", "merged_by")
    names = spellings.group_by("team").agg(
        pl.first("country"),
        spellings=others.unique().sort().str.join("; "),
        inferred=merges.filter(pl.col("merged_by").is_in(INFERRED)).unique().sort().str.join("; "),
    )
    listed = names.join(played, on="team").sort("team")
    last = ["spellings", *["inferred"] * (listed["inferred"] != "").any()]
    return listed.select(pl.exclude("spellings", "inferred"), *last)
