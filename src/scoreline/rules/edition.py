"""One edition of a tournament as a history knows it: its teams, groups and matches."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from scoreline import competitions
from scoreline.arrays import Bools, Ints
from scoreline.errors import DataError, SettingError, TeamError
from scoreline.history import History
from scoreline.rules.dated import year_of
from scoreline.rules.entrants import drawn_groups, first_draw, guests, may_be_group
from scoreline.rules.matches import (
    among,
    decided,
    matches_before,
    meeting_of,
    season_label,
    sides_of,
)
from scoreline.rules.parts import Decision
from scoreline.rules.tournament import Tournament
from scoreline.rules.tournament_files import for_season, load_tournament, shipped_editions
from scoreline.teams import resolve


@dataclass(frozen=True, eq=False)
class Edition:
    rules: Tournament
    name: str
    competition: str  # the history's name for it
    start: date
    end: date
    teams: list[str]  # the groups' teams in order, then those that enter at the knockout stage
    labels: list[str]  # the groups' names; numbers where the data gives no letters
    in_groups: pl.DataFrame
    in_knockout: pl.DataFrame
    decisions: list[list[int]]
    draws: list[list[int]]

    @property
    def countries(self) -> dict[str, str]:
        """Where each club comes from, if its matches say."""
        rows = pl.concat([self.in_groups, self.in_knockout])
        sides = (rows.select(side, f"{side}_country").drop_nulls() for side in ("home", "away"))
        return {team: country for side in sides for team, country in side.rows()}

    @property
    def group(self) -> Ints:
        """Each team's group. A team in no group gets a higher number of its own."""
        return _numbered(list(self.rules.sizes.values()), len(self.teams))


def edition_of(
    history: History,
    tournament: Tournament | str | Path,
    season: str | None = None,
    competition: str | None = None,
) -> Edition:
    rules = tournament if isinstance(tournament, Tournament) else load_tournament(tournament)
    season = season or rules.season
    rules = _shipped_edition(rules, history, season) or rules
    if rules.start and season and not _is_of(rules, season):
        raise SettingError(f"{rules.name} starts on {rules.start}, so it has no season {season}.")
    rows = history.matches.filter(pl.col("status") != "cancelled")
    if rules.start and rules.end:
        rows = rows.filter(pl.col("date").is_between(rules.start, rules.end))
        if rules.file.values.get("seasons"):
            rules = for_season(rules.file, str(rules.start.year))
        if rules.named:
            rows = among(rows, _named(rules, history))
    own, name = _competition(rules, rows, competition), rules.name
    rows = rows.filter(pl.col("competition") == own)
    if rules.start is None:
        label = season_label(rows, season, ahead=True)
        rows, name = rows.filter(pl.col("season") == label), f"{name} {label}"
        rules = for_season(rules.file, label)
    if rules.unknown:
        raise DataError(
            f"The format of {name} is not known: {rules.unknown}. Describe it in a TOML file."
        )
    labels = list(rules.sizes)
    if rules.named:
        teams = _named(rules, history)
    else:
        if rules.sizes:
            teams, labels = drawn_groups(rules, name, rows)
            teams += guests(rules, name, rows, teams)
        else:
            teams, rows = first_draw(rules, name, rows)
        teams += [resolve(team, history.teams) for team in rules.entrants]
    if twice := [team for team in teams if teams.count(team) > 1]:
        raise DataError(f"{name} lists {twice[0]} twice.")
    rows = among(rows, teams)
    inside = _in_groups(rules, rows, teams)
    if inside.any():  # anything earlier is a qualifier
        rows, inside = rows[int(inside.argmax()) :], inside[inside.argmax() :]
    start = rules.start or rows["date"][0]
    return Edition(
        rules,
        name,
        own,
        start,
        rules.end or start + timedelta(days=rules.days),
        teams,
        labels,
        rows.filter(inside),
        rows.filter(~inside),
        _recorded(rules, rules.decisions, teams, history),
        _recorded(rules, rules.draws, teams, history),
    )


def _shipped_edition(rules: Tournament, history: History, season: str | None) -> Tournament | None:
    """For a shipped format, its edition of that season; else the one under way, next or last."""
    if rules.start or not rules.shipped:
        return None
    editions = [one for one in shipped_editions() if one.competition == rules.competition]
    if not editions or not history.matches.height:
        return None
    if season:
        return next((one for one in editions if _is_of(one, season)), None)
    own = history.matches.filter(pl.col("competition") == rules.competition)["date"]
    edition = next_edition(editions, today_in(history))
    later = edition.end and edition.end < today_in(history) and (own > edition.end).any()
    return None if later else edition


def next_edition(editions: list[Tournament], today: date) -> Tournament:
    """The edition that is under way or next, or else the last."""
    return next((one for one in editions if one.end and today <= one.end), editions[-1])


def _is_of(edition: Tournament, season: str) -> bool:
    """Euro 2020 was played in 2021, so either year selects it."""
    return year_of(season) in (year_of(edition.name[-4:]), year_of(str(edition.start)))


def today_in(history: History) -> date:
    """The day of the latest result, or else of the first fixture."""
    results = history.results.frame["date"]
    day: date = results[-1] if len(results) else history.matches["date"][0]
    return day


def _named(rules: Tournament, history: History) -> list[str]:
    names, known = [*(t for group in rules.groups.values() for t in group)], history.teams
    return [resolve(name, known) for name in names + rules.entrants]


def _numbered(sizes: list[int], teams: int) -> Ints:
    group = np.arange(teams) + len(sizes)
    group[: sum(sizes)] = np.repeat(np.arange(len(sizes)), sizes)
    return group


def _recorded(
    rules: Tournament, records: tuple[Decision, ...], teams: list[str], history: History
) -> list[list[int]]:
    """A shipped record is left out if the data spells one of its teams in an unknown way."""
    found = []
    for record in records:
        try:
            found += decided([record], teams, history.moment)
        except TeamError:
            if not rules.shipped:
                raise
    return found


def _competition(rules: Tournament, rows: pl.DataFrame, typed: str | None) -> str:
    present: list[str] = rows["competition"].unique().sort().to_list()
    # A known league's matches and friendlies belong to it only where the file says so.
    cups = rows.filter(pl.col("tier").is_null(), pl.col("stage") != "friendly")
    likely: list[str] = cups["competition"].unique().sort().to_list()
    if not (typed or rules.competition) and len(likely) > 1:
        raise DataError(f"Give {rules.name} its `competition`: {' or '.join(likely)}.")
    name = typed or rules.competition or (*likely, rules.name)[0]
    try:
        return competitions.resolve(name, present)
    except SettingError:
        # A user's own sheet of one cup may have any name.
        described = rules.named and rules.start
        if not (typed or described) and len(likely) == 1 and not competitions.lookup(likely[0]):
            return likely[0]
        if likely or not described:
            raise
    return name


def _in_groups(rules: Tournament, rows: pl.DataFrame, teams: list[str]) -> Bools:
    sides = sides_of(rows, teams)
    group = _numbered(list(rules.sizes.values()), len(teams))[sides]
    inside = group[0] == group[1]
    if not rules.start or (rows["stage"] == "group").any():
        inside &= may_be_group(rows)
    own = sides[:, inside]
    if rules.matches:
        inside[inside] = matches_before(own).max(axis=0) < rules.matches
    else:
        inside[inside] = meeting_of(own) < rules.meetings
    return np.asarray(inside)
