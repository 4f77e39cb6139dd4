"""A frame of matches as arrays, and the season that a user means."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.errors import SettingError
from scoreline.rules.league import MAX_TEAMS
from scoreline.rules.parts import Decision, known_by
from scoreline.teams import fold, resolve


def teams_in(matches: pl.DataFrame) -> list[str]:
    return by_name({*matches["home"].to_list(), *matches["away"].to_list()})


def by_name(teams: Iterable[str]) -> list[str]:
    return sorted(teams, key=lambda team: (fold(team), team))


def among(matches: pl.DataFrame, teams: list[str]) -> pl.DataFrame:
    return matches.filter(pl.col("home").is_in(teams), pl.col("away").is_in(teams))


def sides_of(matches: pl.DataFrame, teams: list[str]) -> Ints:
    """[side, match]: the positions in `teams` of the home and away teams."""
    index = {team: i for i, team in enumerate(teams)}
    sides = [[index[team] for team in matches[side].to_list()] for side in ("home", "away")]
    return np.array(sides, dtype=np.int64).reshape(2, -1)


def goals_of(matches: pl.DataFrame) -> Ints:
    """The scores that a table counts. A draw at an unknown score adds no goals."""
    drawn = pl.when(pl.col("status") == "drawn").then(0)
    counted = (
        pl.when(pl.col("status") != "cancelled")
        .then(pl.coalesce(f"{side}_awarded", f"{side}_goals", drawn))
        .fill_null(-1)
        .alias(side)
        for side in ("home", "away")
    )
    return np.array(matches.select(counted).to_numpy().T, dtype=np.int64)


def home_matches(sides: Ints, teams: int) -> Ints:
    """How often each team is at home to each other."""
    return np.bincount(sides[0] * teams + sides[1], minlength=teams**2).reshape(teams, teams)


def occurrence(labels: Ints) -> Ints:
    """For each label, how often it has come before."""
    order = np.argsort(labels, kind="stable")
    count = np.empty(len(labels), dtype=np.int64)
    count[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return count


def meeting_of(sides: Ints) -> Ints:
    """For each match, how often its two teams have met before."""
    return occurrence(sides.min(axis=0) * max(MAX_TEAMS, sides.max(initial=0)) + sides.max(axis=0))


def matches_before(sides: Ints) -> Ints:
    """[side, match]: how many matches each team has had before this one."""
    return occurrence(sides.T.ravel()).reshape(-1, 2).T


def number_of(name: str, teams: list[str]) -> int:
    """The position in `teams` of a name as a user or a rules file spells it."""
    return teams.index(resolve(name, teams))


def decided(
    decisions: Iterable[Decision], teams: list[str], at: datetime | None
) -> list[list[int]]:
    """The orders that are known by a moment, as team numbers."""
    known = (decision.order for decision in decisions if known_by(decision.date, at))
    return [[number_of(team, teams) for team in order] for order in known]


def season_label(matches: pl.DataFrame, typed: str | None, ahead: bool) -> str:
    """With `ahead`, a finished season is skipped if the next one's fixtures are listed."""
    labels: list[str] = matches["season"].unique(maintain_order=True).to_list()
    if typed is not None:
        typed = str(typed).strip()
        if typed in labels:
            return typed
        for label in labels:
            short = label[2:].replace("/", "")
            if typed == short or (typed[:4] == label[:4] and typed[4:5] in "/-"):
                return label
        raise SettingError(f"The data has no season {typed!r}. It has: {', '.join(labels)}.")
    waiting = (matches["status"] == "scheduled").to_numpy()
    if waiting.all():
        return labels[0]
    latest = int(np.flatnonzero(~waiting)[-1])
    following = ahead and latest + 1 < matches.height
    return str(matches["season"][latest + following])
