"""What to expect of a team that joins a league from outside the data: what earlier ones did."""

from math import exp, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoreline.arrays import Floats, Ints
from scoreline.compiled import inner, kernel
from scoreline.history import Results
from scoreline.history.results import LEAGUE
from scoreline.models.likelihood.window import Window

# Attack and defence of promoted sides against their new league, before it has shown its own.
PROMOTED = (-0.25, 0.17)
_PRIOR_MATCHES = 100.0
_ABSENCE = 300.0  # days without a match, after which a team has been away for a season

# At a match: the attack and defence expected of each side on the day that it entered, and that
# day; and the league's tally up to an entrant's last match, from which `_expected` follows.
_AT_MATCH = np.dtype([("entry", float, (2, 3)), ("tally", float, 5)])
_GOALS, _SIDES, _ENTRANTS, _FOR, _AGAINST = range(5)
# By team, after its entry: the day and pool of its last match, and the season that it entered.
_LAST_DAY, _POOL, _SEASON = range(3, 6)
# By league, after its tally: what is expected this season, its goals and sides in all its matches,
# and its first and latest seasons. Seasons and pools count from 1.
_EXPECTED, _ALL_GOALS, _ALL_SIDES, _FIRST, _LATEST = 5, 7, 8, 9, 10


def expected_at_entry(window: Window, rows: Ints, xi: float, pooled: bool) -> Floats:
    """[attack / defence, team]: a window's teams, then the next entrant after each of `rows`.

    A team's figures fade by exp(−`xi` × days). Unless leagues are `pooled`, a team from another
    loaded league is an entrant too.
    """
    table = window.results.derived(_entries if pooled else _entries_by_league)
    entry = np.empty((2, len(window.names) + len(rows)))
    _read(table, window.latest, window.side, rows, window.now, xi, entry)
    return entry


def _entries_by_league(results: Results) -> NDArray[Any]:
    return _entries(results, False)


def _entries(results: Results, pooled: bool = True) -> NDArray[Any]:
    table = np.empty(len(results), _AT_MATCH)
    teams = np.zeros((len(results.team_names), _SEASON + 1))
    leagues = np.zeros((len(results.competition_names), _LATEST + 1))
    columns = results.day, results.competition, results.season, results.stage
    _follow_entrants(results.teams, results.goals, *columns, pooled, teams, leagues, table)
    return table


@kernel
def _follow_entrants(
    sides: Ints,
    goals: Floats,
    day: Floats,
    competition: Ints,
    seasons: Ints,
    stage: Ints,
    pooled: bool,
    teams: Floats,
    leagues: Floats,
    table: NDArray[Any],
) -> None:
    for i in range(len(day)):
        league, season = leagues[np.uint32(competition[i])], seasons[i] + 1.0
        pool, counted = 1.0 if pooled else competition[i] + 1.0, stage[i] == LEAGUE
        if counted and season > league[_LATEST]:
            league[_FIRST], league[_LATEST] = league[_FIRST] or season, season
            for which in range(2):
                league[_EXPECTED + which] = _expected(league, which)
        entrants = False
        for side in range(2):
            team = teams[np.uint32(sides[side, i])]
            if counted:
                absent = day[i] - team[_LAST_DAY] > _ABSENCE or team[_POOL] != pool
                if absent and season > league[_FIRST]:
                    team[0], team[1] = league[_EXPECTED], league[_EXPECTED + 1]
                    team[2], team[_SEASON] = day[i], season
                team[_LAST_DAY], team[_POOL], new = day[i], pool, team[_SEASON] == season
                league[_ENTRANTS] += new
                league[_FOR] += new * goals[side, i]
                league[_AGAINST] += new * goals[1 - side, i]
            for k in range(3):
                table[i].entry[side, k] = team[k]
            entrants |= team[_SEASON] == season
        league[_ALL_GOALS] += counted * (goals[0, i] + goals[1, i])
        league[_ALL_SIDES] += counted * 2
        if entrants:
            league[_GOALS], league[_SIDES] = league[_ALL_GOALS], league[_ALL_SIDES]
        for k in range(5):
            table[i].tally[k] = league[k]


@kernel
def _read(
    table: NDArray[Any], latest: Ints, side: Ints, rows: Ints, now: float, xi: float, out: Floats
) -> None:
    for which in range(2):
        for t in range(len(latest)):
            own = table[latest[t]].entry[side[t]]
            out[which, t] = own[which] and own[which] * exp(xi * min(own[2] - now, 0.0))
        for k in range(len(rows)):
            out[which, len(latest) + k] = _expected(table[rows[k]].tally, which)


@inner
def _expected(tally: Floats, which: int) -> float:
    """The log of entrants' goals for (0) or against (1) over the league's mean, shrunk."""
    mean, matches = (tally[_GOALS] + 1) / (tally[_SIDES] + 1), tally[_ENTRANTS]
    seen = log((tally[_FOR + which] + 1) / (matches * mean + 1))
    return float((matches * seen + _PRIOR_MATCHES * PROMOTED[which]) / (matches + _PRIOR_MATCHES))
