"""One season of a league as a history knows it, with the rulings made by then."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from math import comb

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.errors import DataError, TeamError
from scoreline.groups import Groups
from scoreline.history import History
from scoreline.history.lookup import check_history
from scoreline.rules.league import MAX_TEAMS, Rules
from scoreline.rules.loading import RulesFiles, rules_for
from scoreline.rules.matches import (
    by_name,
    decided,
    matches_before,
    meeting_of,
    number_of,
    sides_of,
    teams_in,
)
from scoreline.rules.parts import known_by
from scoreline.rules.ranking import POINTS
from scoreline.rules.rulings import with_rulings
from scoreline.rules.splits import carry_over, further_matches, shown_sections
from scoreline.rules.table_rows import (
    league_named,
    moved_to_playoffs,
    season_rows,
    unmarked_playoffs,
)
from scoreline.rules.tally import Tally
from scoreline.teams import resolve


@dataclass(frozen=True, eq=False)
class Season:
    rules: Rules
    teams: list[str]
    matches: pl.DataFrame  # those of the table, played or not
    sides: Ints  # (2, matches): positions in `teams`
    goals: Ints  # (2, matches): as the table counts them; −1 where there is no result
    late: Bools  # which matches follow the split
    playoffs: pl.DataFrame
    deducted: Ints  # (2, teams): before the split, and after it
    decisions: list[list[int]]
    moment: datetime | None
    notes: list[str]
    sections: Ints | None = None  # each team's conference, or its section once the table has split

    @property
    def name(self) -> str:
        return f"{self.rules.competition} {self.rules.season}"

    @property
    def played(self) -> Bools:
        return np.asarray(self.goals[0] >= 0)

    @property
    def ended(self) -> bool:
        return self.rules.ended is not None and known_by(self.rules.ended, self.moment)

    def known_to(self, history: History) -> "Season":
        """The same season under the same rules, as an earlier history knows it."""
        return season_of(history, self.rules.competition, self.rules.season, self.rules)

    def tally(
        self, pairs: Ints | None = None, *, before_split: bool = False, carried: bool = True
    ) -> Tally:
        """With `carried`, points are halved where the rules say, once a section has a fixture."""
        kept = self.played & ~(self.late & before_split)
        count, split = len(self.teams), self.rules.split
        tally = Tally.of(self.rules.scoring, count, self.sides[:, kept], self.goals[:, kept], pairs)
        tally.record[POINTS] -= self.deducted[0] if before_split else self.deducted.sum(axis=0)
        tally.decide(self.decisions)
        if split and carried and not before_split and self.sections is not None and self.late.any():
            carry_over(split, *self.at_split(), self.sections, tally.record)
        return tally

    def order(self) -> Ints:
        """The teams of the real table, from the top."""
        return self.tally().order(self.sections, self._home_and_away, per_match=self.ended)

    def at_split(self) -> tuple[Ints, Ints]:
        """Each team's points and position before the split."""
        tally = self.tally(before_split=True)
        return tally.record[POINTS], np.argsort(tally.order(meetings=self._home_and_away))

    @property
    def _home_and_away(self) -> int:
        """How often level teams must have met for head to head to count in the real table."""
        return min(self.rules.meetings or 2, 2)


def season_of(
    history: History,
    competition: str | None = None,
    season: str | None = None,
    rules: Rules | RulesFiles = (),
    *,
    ahead: bool = False,
) -> Season:
    """With `ahead`, a finished season is skipped if the next one's fixtures are listed."""
    check_history(history)
    competition = league_named(history, competition)
    matches, playoffs = season_rows(history, competition, season, ahead)
    label, named = matches["season"][0], teams_in(matches)
    rules = rules if isinstance(rules, Rules) else rules_for(competition, label, rules, named)
    if matches["stage"][0] != "league" and rules.meetings is None:
        rules = replace(rules, unknown="it is the group stage of a cup")
    matches, playoffs = moved_to_playoffs(matches, playoffs, unmarked_playoffs(rules, matches))
    named = teams_in(matches)
    teams = by_name({*named, *(_member(name, named, history) for name in rules.members)})
    if len(teams) > MAX_TEAMS:
        raise DataError(f"{competition} has {len(teams)} teams. The limit is {MAX_TEAMS}.")
    found = _season(rules, teams, matches, playoffs, history.moment)
    if rules.assumed and rules.meetings is None:
        _refuse_divisions(found.name, teams, found.sides)
    if rules.conferences:
        return replace(found, sections=_conferences(found))
    return _with_split(found)


def _season(
    rules: Rules,
    teams: list[str],
    matches: pl.DataFrame,
    playoffs: pl.DataFrame,
    moment: datetime | None,
) -> Season:
    sides, waiting = sides_of(matches, teams), (matches["status"] == "scheduled").to_numpy()
    late = np.zeros(matches.height, dtype=bool)
    if rules.split and rules.meetings:
        counted = (matches["status"] != "cancelled").to_numpy()
        late[counted] = meeting_of(sides[:, counted]) >= rules.meetings
    # While a round or more is still to come, later fixtures would leak its results.
    if 2 * (waiting & ~late).sum() >= len(teams) - 1 and (playoffs.height or late.any()):
        playoffs, kept = playoffs.filter(pl.col("status") != "scheduled"), ~(late & waiting)
        matches, sides, late = matches.filter(kept), sides[:, kept], late[kept]
    goals, deducted, rulings = with_rulings(rules, teams, matches, late, moment)
    notes = list(rules.caveats)
    if rules.assumed:
        notes.append(f"No rules are known for {rules.competition}. Assumed: {rules.scoring}.")
    if rules.unknown:
        notes.append(f"This table may not be the official one: {rules.unknown}.")
    notes, decisions = notes + rulings, decided(rules.decisions, teams, moment)
    return Season(
        rules, teams, matches, sides, goals, late, playoffs, deducted, decisions, moment, notes
    )


def _with_split(season: Season) -> Season:
    """The sections, once they are known. Matches after a team's last are play-offs."""
    rules, count, late = season.rules, len(season.teams), season.late
    split, before = rules.split, comb(count, 2) * (rules.meetings or 0)
    if split is None or sum(split.sizes) != count or not before:
        return season
    if (season.played & ~late).sum() < before and not late.any():
        return season
    sections = shown_sections(split, season.at_split()[1], sides := season.sides[:, late])
    early = late.any() and late.argmax() < before - count  # two rounds may have been postponed
    if sections is None or early:
        raise DataError(
            f"The matches of {season.name} after its split do not fit sections of "
            f"{list(split.sizes)}. Remove any repeated match, or give its `split` in a rules file."
        )
    extra = late.copy()
    extra[late] = (matches_before(sides) >= further_matches(split)[sections[sides]]).any(axis=0)
    extra[late] |= sections[sides[0]] != sections[sides[1]]
    if extra.any():
        rows = moved_to_playoffs(season.matches, season.playoffs, extra)
        season = _season(rules, season.teams, *rows, season.moment)
    notes = ["Points were halved at the split."] * split.halves
    if not season.late.any():
        notes = ["The table splits here, and the data has none of the matches that follow."]
    return replace(season, sections=sections, notes=season.notes + notes)


def _conferences(season: Season) -> Ints:
    """Each team's conference. The rules may list teams that have yet to join."""
    sections = np.full(len(season.teams), -1, dtype=np.int32)
    for number, members in enumerate(season.rules.conferences.values()):
        for name in members:
            with suppress(TeamError):
                sections[number_of(name, season.teams)] = number
    if sections.min() < 0:
        raise DataError(
            f"{season.teams[sections.argmin()]} is in no conference of {season.name}. Correct its "
            "name, or list the `conferences` in a rules file."
        )
    return sections


def _refuse_divisions(name: str, teams: list[str], sides: Ints) -> None:
    """Refuse a competition with sets of teams that play only among themselves."""
    leader = np.array(Groups(len(teams), sides.T.tolist()).leader)
    sizes, matches = (np.bincount(of, minlength=len(teams)) for of in (leader, leader[sides[0]]))
    apart = np.flatnonzero((sizes >= 4) & (matches >= np.minimum(sizes - 1, 5) * sizes / 2))
    if len(apart) > 1:
        raise DataError(
            f"{name} holds divisions or groups that never meet: {teams[apart[0]]} is in one, and "
            f"{teams[apart[1]]} in another. Name each match's division in a `competition` column."
        )


def _member(name: str, named: list[str], history: History) -> str:
    """A listed member under the data's name for it. One that the data lacks is new."""
    for names in (named, history.teams):
        with suppress(TeamError):
            return resolve(name, names)
    return name
