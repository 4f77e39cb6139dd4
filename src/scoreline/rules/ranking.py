"""The loops that rank a table. Runs are the last axis, so that the loops over them vectorise.

A real table runs them as they are, which is quicker than loading Numba. Simulations run them from
`ranking_kernels`.
"""

from functools import cache
from typing import Any

import numpy as np

from scoreline.arrays import Ints
from scoreline.rules.parts import AT_SPLIT, OPPONENTS, OVERALL

# The rows of a record. Higher is better in each. Those after "decided" are kept only if needed.
ROWS = ("points", *OVERALL, "decided", *AT_SPLIT, *OPPONENTS)
POINTS, DIFFERENCE, GOALS, WINS, AWAY_GOALS, AWAY_WINS, FEWER_PLAYED, DECIDED = range(8)
UNROUNDED, SPLIT_POSITION, OPPONENTS_POINTS = range(8, 11)
MINI = len(ROWS)  # criteria from here on are head to head
VOID = 1 << 12  # a simulated score is home goals × 64 + away goals, or this if not played

MAX_POINTS = 1500


@cache
def row_weights(points: tuple[int, ...]) -> Ints:
    """[side, row, sum]: what a team's record gains from each of the sums in `add_up`."""
    win, draw, loss = points
    home = [[0, 0, win, loss, draw], [1, -1, 0, 0, 0], [1, 0, 0, 0, 0], [0, 0, 1, 0, 0]]
    weights = np.zeros((2, AWAY_WINS + 1, 5), dtype=np.int32)
    weights[0, :AWAY_GOALS] = home
    weights[1] = weights[0, [POINTS, DIFFERENCE, GOALS, WINS, GOALS, WINS]][:, [1, 0, 3, 2, 4]]
    return weights


def add_up(pairs: Ints, scores: Any, weights: Ints, sums: Any, records: Any) -> None:
    """Add each team's home matches, then its away ones. The casts keep the sums 16 bits wide."""
    runs, u = scores.shape[1], np.uint16
    home_goals, away_goals = sums[0], sums[1]
    home_wins, away_wins, draws = sums[2], sums[3], sums[4]
    for team in range(records.shape[1]):
        for side in range(len(weights)):
            for k in range(len(sums)):
                for r in range(runs):
                    sums[k, r] = 0
            for m in range(pairs.shape[1]):
                if pairs[side, m] == team:
                    for r in range(runs):
                        score = scores[m, r]
                        x, y = u(u(score >> u(6)) & u(63)), u(score & u(63))
                        home_goals[r] += x
                        away_goals[r] += y
                        home_wins[r] += u(x > y)
                        away_wins[r] += u(x < y)
                        draws[r] += u(u(score >> u(6)) == y)
            for row in range(weights.shape[1]):
                for k in range(len(sums)):
                    weight = weights[side, row, k]
                    if weight:
                        line, more = records[row, team], sums[k]
                        for r in range(runs):
                            line[r] += np.int32(weight * np.int32(more[r]))


def add_opponents(met: Ints, records: Any) -> None:
    """Sum the points, goal difference and goals of each team's opponents."""
    for team in range(len(met)):
        for other in range(len(met)):
            if met[team, other]:
                for row in range(3):
                    line, theirs = records[OPPONENTS_POINTS + row, team], records[row, other]
                    for r in range(len(line)):
                        line[r] += theirs[r]


def rank_by_key(
    records: Any, sections: Any, second: int, keys: Any, ranked: Any, order: Any, position: Any
) -> None:
    """Sort by a 31-bit key: section, points, the first tie-break (clipped; if overall), team."""
    teams, runs, i32 = len(keys), keys.shape[1], np.int32
    for i in range(teams):
        key, points, then = keys[i], records[POINTS, i], records[second if second < MINI else 0, i]
        for r in range(runs):
            fitted = i32(-255) if then[r] < -255 else i32(255) if then[r] > 255 else then[r]
            key[r] = (points[r] << 17) + (fitted << 8) + (255 - i)
        if len(sections):
            section = sections[i]
            for r in range(runs):
                key[r] -= (section[r] - 1) << 29
    for i in range(teams):
        key, above = keys[i], position[i]
        for r in range(runs):
            above[r] = 0
        for j in range(0, teams, 2):
            one, other = keys[j], keys[j + 1 if j + 1 < teams else i]
            for r in range(runs):
                above[r] += i32(one[r] > key[r]) + i32(other[r] > key[r])
        for r in range(runs):
            ranked[np.uint32(above[r]), r] = key[r]
    for i in range(teams):
        key, team = ranked[i], order[i]
        for r in range(runs):
            team[r] = 255 - (key[r] & 255)


def break_ties(
    records: Any,
    ranked: Any,
    criteria: Any,
    mini_table: int,
    meetings: int,
    past: Any,
    between: Any,
    scores: Any,
    points: Any,
    lots: Any,
    work: Any,
    level: Any,
    order: Any,
    position: Any,
) -> None:
    """Order each set of level teams by one criterion after another, splitting it as it goes.

    `mini` holds the level teams' points, goal difference, goals and away goals among themselves.
    Indices are unsigned, which spares a check for negative ones at each look-up.
    """
    u: Any = np.uint64
    teams, runs, one = len(order), order.shape[1], u(1)
    team, value, last = work[0], work[1], u(len(criteria))
    starts, stops, steps, mini = work[2], work[3], work[4], work[5:]
    for first in range(teams - 1):
        # The runs in which a tie starts here are listed without a branch, which would mispredict.
        before, here, below, found = ranked[first - 1], ranked[first], ranked[first + 1], u(0)
        for r in range(runs):
            level[found] = r
            opens = (first == 0) | (before[r] >> 8 != here[r] >> 8)
            found += u(opens & (here[r] >> 8 == below[r] >> 8))
        for n in range(found):
            r, end = level[n], u(first)
            while end < u(teams) and ranked[end, r] >> 8 == here[r] >> 8:
                team[end] = order[end, r]
                end += one
            starts[0], stops[0], steps[0], pending = first, end, 1, one
            while pending:
                pending -= one
                low, high, step = u(starts[pending]), u(stops[pending]), u(steps[pending])
                after = opening = step + one
                if step == last:
                    for k in range(low, high):
                        value[k] = -team[k]
                        if len(lots):  # a hash of the run's seed and the team
                            lot = (u(lots[r]) << u(8) | u(team[k])) * u(0x9E3779B97F4A7C15)
                            lot = (lot ^ (lot >> u(32))) * u(0xBF58476D1CE4E5B9)
                            value[k] = (lot ^ (lot >> u(29))) * u(0x94D049BB133111EB) >> u(2)
                elif criteria[step] < MINI:
                    for k in range(low, high):
                        value[k] = records[u(criteria[step]), u(team[k]), r]
                else:
                    # Two teams have the same mini-table however often it restarts.
                    while (mini_table != 2 or high - low == 2) and criteria[after] >= MINI:
                        after += one
                    opening = step if mini_table else after
                    while mini_table and criteria[opening - one] >= MINI:
                        opening -= one
                    complete = True
                    for k in range(low, high):
                        mini[0, k] = mini[1, k] = mini[2, k] = mini[3, k] = 0
                    for host in range(low, high):
                        for other in range(low, high - one):
                            guest = other + u(other >= host)
                            i, j = u(team[host]), u(team[guest])
                            complete &= past[i, j, 0] + past[j, i, 0] >= meetings
                            home_points, away_points = past[i, j, 1], past[i, j, 2]
                            home_goals, away_goals = past[i, j, 3], past[i, j, 4]
                            for meeting in range(u(between.shape[2])):
                                m = between[i, j, meeting]
                                score = np.int64(scores[u(m), r]) if m >= 0 else VOID
                                if score < VOID:
                                    x, y = score >> 6, score & 63
                                    result = u((x <= y) + (x < y))
                                    home_points += points[result]
                                    away_points += points[u(2) - result]
                                    home_goals, away_goals = home_goals + x, away_goals + y
                            mini[0, host] += home_points
                            mini[0, guest] += away_points
                            mini[1, host] += home_goals - away_goals
                            mini[1, guest] += away_goals - home_goals
                            mini[2, host] += home_goals
                            mini[2, guest] += away_goals
                            mini[3, guest] += away_goals
                    for k in range(low, high):
                        figures = 0
                        for c in range(step, after):
                            figures = (figures << 15) + mini[u(criteria[c] - MINI), k]
                        value[k] = figures * complete
                for k in range(low + one, high):
                    while k > low and value[k] > value[k - one]:
                        value[k], value[k - one] = value[k - one], value[k]
                        team[k], team[k - one] = team[k - one], team[k]
                        k -= one
                start = low
                for k in range(low + one, high + one):
                    if k == high or value[k] != value[start]:
                        if k - start > one and step < last:
                            starts[pending], stops[pending] = start, k
                            steps[pending] = after if k - start == high - low else opening
                            pending += one
                        start = k
            for k in range(u(first), end):
                order[k, r], position[u(team[k]), r] = team[k], k
