"""The results behind one fit: linked teams, recent enough to count, each with its weight."""

from itertools import compress
from math import exp, inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel
from scoreline.history import History, Results
from scoreline.history.moments import DAY, to_micros
from scoreline.history.results import FRIENDLY, LEAGUE
from scoreline.models.base import results_of
from scoreline.models.components import country_components
from scoreline.models.decay import xi_of

# The latest result weighs at least this, so that relative weights never underflow.
_LEAST_LOG_WEIGHT = -200.0
_SEEN, _LATEST, _SIDE, _POSITION, _MATCHES = range(5)  # rows of the tallies


class Window(NamedTuple):
    results: Results
    rows: slice | Ints
    now: float  # in days since 1970
    weights: Floats
    teams: Ints  # (2, n): positions in `names`
    names: list[str]
    matches: Ints  # for each team, how many it has here
    latest: Ints  # for each team, the row of `results` of its last match
    side: Ints  # for each team, 0 if it was at home in that match
    exposure: Floats  # [team, competition]: the weight of its league matches
    league_latest: Ints  # for each competition, the row of its last match
    leagues: list[int]  # the competitions with league matches

    def of(self, per_result: NDArray[Any]) -> NDArray[Any]:
        """This window's part of an array with an entry for each result."""
        return np.ascontiguousarray(per_result[..., self.rows])


def windows(
    history: History,
    half_life: float,
    memory: float,
    span: float | None = None,
    pooled: bool = True,
    friendly_weight: float = 0.5,
) -> list[Window]:
    """One window for each group of teams that is fitted apart.

    It reaches `memory` days back from its last result, and at most `span` from the moment.
    """
    results, moment, found = results_of(history), history.moment, []
    for group in _groups(results, pooled):
        day, known_at = results.day[group], results.known_at[group]
        now = float(day[day.argmax()]) if moment is None else to_micros(moment) / DAY
        oldest = max(int(known_at[-1]) - memory * DAY, -inf if span is None else (now - span) * DAY)
        first = int(known_at.searchsorted(int(oldest), "right")) if oldest >= known_at[0] else 0
        if first < len(day):
            rows = slice(first, len(day)) if isinstance(group, slice) else group[first:]
            found.append(_window(results, rows, now, xi_of(half_life), float(friendly_weight)))
    return found


def _groups(results: Results, pooled: bool) -> list[slice] | list[Ints]:
    if pooled:
        if results.countries[0] and len(set(results.countries)) == 1:
            return [slice(None)]
        labels = country_components(results)
        first = labels[results.teams[0, 0]]
        if ((labels == first) | (labels < 0)).all():
            return [slice(None)]
        label = labels[results.teams[0]]
    else:
        label = results.competition
    order = np.argsort(label, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(label[order])) + 1)


def _window(
    results: Results, rows: slice | Ints, now: float, xi: float, friendly_weight: float
) -> Window:
    listed = np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
    count, competitions = len(results.team_names), len(results.competition_names)
    weights, teams = np.empty(len(listed)), np.empty((2, len(listed)), dtype=np.uint32)
    by_team, by_league = np.zeros((5, count), np.int64), np.zeros((2, competitions), np.int64)
    exposure = np.zeros((count, competitions))
    columns = results.teams[0], results.teams[1], results.competition, results.stage, results.day
    tables = weights, teams, by_team, by_league, exposure
    seen = _tally(listed, *columns, now, xi, friendly_weight, *tables)
    return Window(
        results,
        rows,
        now,
        weights,
        teams,
        [*compress(results.team_names, by_team[_SEEN].tolist())],
        by_team[_MATCHES, :seen],
        by_team[_LATEST, :seen],
        by_team[_SIDE, :seen],
        exposure[:seen],
        by_league[_LATEST],
        [*compress(range(competitions), by_league[_SEEN].tolist())],
    )


@kernel
def _tally(
    rows: Ints,
    home: Ints,
    away: Ints,
    competition: Ints,
    stage: Ints,
    day: Floats,
    now: float,
    xi: float,
    friendly_weight: float,
    weights: Floats,
    teams: Ints,
    by_team: Ints,
    by_league: Ints,
    exposure: Floats,
) -> int:
    """Fill in the last five arrays, and count the teams."""
    newest = -inf
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        by_team[_SEEN, np.uint32(home[row])] = by_team[_SEEN, np.uint32(away[row])] = 1
        newest = max(newest, day[row])
    seen = 0
    for name in range(by_team.shape[1]):
        by_team[_POSITION, name] = seen
        seen += by_team[_SEEN, name]
    lift, last_day, weight = max(_LEAST_LOG_WEIGHT - xi * min(newest - now, 0.0), 0.0), inf, 0.0
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        if day[row] != last_day:
            last_day, weight = day[row], exp(xi * min(day[row] - now, 0.0) + lift)
        weights[i] = weight * friendly_weight if stage[row] == FRIENDLY else weight
        c, in_league = np.uint32(competition[row]), weight * (stage[row] == LEAGUE)
        by_league[_LATEST, c] = row
        by_league[_SEEN, c] |= in_league > 0
        for side in range(2):
            team = np.uint32(by_team[_POSITION, np.uint32(away[row] if side else home[row])])
            teams[side, i], by_team[_LATEST, team], by_team[_SIDE, team] = team, row, side
            by_team[_MATCHES, team] += 1
            exposure[team, c] += in_league
    return int(seen)
