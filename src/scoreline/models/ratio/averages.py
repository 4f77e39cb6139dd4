"""League averages and each team's ratios to them, for one group of linked teams."""

from typing import NamedTuple

import numpy as np

from scoreline.arrays import Bools, Floats, Ints
from scoreline.compiled import inner, kernel
from scoreline.history.results import LEAGUE
from scoreline.models.likelihood.promotion import expected_at_entry
from scoreline.models.likelihood.window import Window
from scoreline.models.xg import blended_goals

TIER_GAP = 0.4  # a side one division up scores this much less and concedes this much more, in logs
_USUAL = np.array([[1.5], [1.2]])  # goals a match, home and away
_IDLE = 120  # days without a match while its league plays on, after which a side has left
_HANDFUL = 20  # matches
_LEAST = 0.01  # for a side that has not scored, without shrinkage


class Averages(NamedTuple):
    """The last team stands for any newcomer, and the last competition for any that is unknown."""

    teams: list[str]
    competitions: list[str]
    goals: Floats  # [home / away, competition]
    tiers: Floats  # by competition; NaN for a cup
    promoted: Floats  # [attack / defence, competition]: the ratios of a newcomer
    ratios: Floats  # [attack / defence, at home / away, team], within the team's own league
    league: Ints  # by team: its latest league, or else its latest competition
    weight: Floats  # by team: its matches, weighted
    matches: Ints

    def rates(self, teams: Ints, competition: Ints, neutral: Bools) -> Floats:
        """(2, n), for sides as (2, n). A competition of −1 is taken from the sides."""
        rates = np.empty(teams.shape)
        _rates(*self[2:7], teams, competition, neutral, rates)
        return rates


def average(window: Window, xg_weight: float, shrinkage: float, xi: float) -> tuple[Averages, int]:
    """Also how many of the matches have xG."""
    results, weights, count = window.results, window.weights, len(window.names)
    if not shrinkage:  # only relative weights matter
        weights = weights / weights.max()
    # In a handful of matches, each one would count in full in the league's average and in both
    # teams' ratios. Shrinkage is raised until there are enough.
    shrinkage *= 1 + 3 * max(1 - len(weights) / _HANDFUL, 0.0)
    played = window.of(results.competition)
    present = np.flatnonzero(np.bincount(played))
    competition = present.searchsorted(played)
    neutral, league_match = window.of(results.neutral), window.of(results.stage) == LEAGUE
    response, with_xg = blended_goals(results, window.rows, weights, xg_weight)
    sums = np.zeros((4, len(present) + 1))
    league = np.full(count + 1, -1)
    _league_sums(window.teams, response, weights, competition, neutral, league_match, sums, league)
    # A competition with few matches is shrunk towards all of them, and they towards the usual.
    pooled = (sums[:2].sum(1, keepdims=True) + shrinkage * _USUAL) / (sums[2].sum() + shrinkage)
    strength = 2 * shrinkage + 1e-12
    goals = np.maximum((sums[:2] + strength * pooled) / (sums[2] + strength), _LEAST)
    tiers = np.append(np.nan_to_num(results.tiers[present], nan=1.0), np.nan)
    tiers[sums[3] == 0] = np.nan

    latest = window.league_latest[present]
    entry = np.exp(expected_at_entry(window, np.append(latest, latest.max()), xi, pooled=True))
    centre, promoted = np.ones((2, count + 1)), entry[:, count:].copy()
    centre[:, :-1] = entry[:, :count]
    seen, expected = np.zeros((2, 2, 2, count + 1))
    _team_sums(
        window.teams, response, weights, competition, neutral, goals, tiers, league, seen, expected
    )
    prior = shrinkage * pooled.mean() + 1e-12
    ratios = np.maximum((seen + prior * centre[:, None]) / (expected + prior), _LEAST)
    if shrinkage:
        idle = results.day[latest][league[:-1]] - results.day[window.latest]
        _recentre(ratios, league, np.flatnonzero((idle < _IDLE) & (tiers[league[:-1]] > 0)))
    averages = Averages(
        window.names,
        [results.competition_names[c] for c in present.tolist()],
        goals,
        tiers,
        promoted,
        ratios,
        league,
        expected[0].sum(0) / pooled.mean(),
        np.append(window.matches, 0),
    )
    return averages, with_xg


def _recentre(ratios: Floats, league: Ints, members: Ints) -> None:
    """Make each league's present members average one.

    Sides that stayed up did better than they will again, which would lower the goal level.
    """
    belongs = league[members] == np.arange(league.max() + 1)[:, None]
    mean = (ratios[:, :, members] @ belongs.T + 1e-9) / (belongs.sum(1) + 1e-9)
    ratios[:, :, :-1] /= mean[:, :, league[:-1]]


@kernel
def _league_sums(
    teams: Ints,
    goals: Floats,
    weights: Floats,
    competition: Ints,
    neutral: Bools,
    league_match: Bools,
    sums: Floats,  # [home goals / away goals / weight / league matches, competition]
    league: Ints,
) -> None:
    for i in range(len(weights)):
        c = competition[i]
        sums[2, c] += weights[i]
        sums[3, c] += league_match[i]
        for side in range(2):
            scored = (goals[0, i] + goals[1, i]) / 2 if neutral[i] else goals[side, i]
            sums[side, c] += weights[i] * scored
            team = teams[side, i]
            if league_match[i] or league[team] < 0 or sums[3, league[team]] == 0:
                league[team] = c


@kernel
def _team_sums(
    teams: Ints,
    goals: Floats,
    weights: Floats,
    competition: Ints,
    neutral: Bools,
    averages: Floats,
    tiers: Floats,
    league: Ints,
    seen: Floats,
    expected: Floats,
) -> None:
    """Goals for and against, as if in the team's present league; a neutral match is half each."""
    for i in range(len(weights)):
        c = competition[i]
        for side in range(2):
            team = teams[side, i]
            step = _step_up(tiers[c], tiers[league[team]])
            for venue in range(2):
                weight = weights[i] * (0.5 if neutral[i] else 1.0 * (venue == side))
                seen[0, venue, team] += weight * goals[side, i] / step
                seen[1, venue, team] += weight * goals[1 - side, i] * step
                expected[0, venue, team] += weight * averages[venue, c]
                expected[1, venue, team] += weight * averages[1 - venue, c]


@inner
def _step_up(origin: float, destination: float) -> float:
    return (
        float(np.exp(TIER_GAP * (origin - destination))) if abs(origin - destination) > 0 else 1.0
    )


@kernel
def _rates(
    goals: Floats,
    tiers: Floats,
    promoted: Floats,
    ratios: Floats,
    league: Ints,
    teams: Ints,
    competition: Ints,
    neutral: Bools,
    rates: Floats,
) -> None:
    for i in range(len(neutral)):
        c, a, b = competition[i], league[teams[0, i]], league[teams[1, i]]
        if c < 0:
            c = max(a, b) if a == b or min(a, b) < 0 else -1
        for side in range(2):
            rates[side, i] = np.sqrt(goals[0, c] * goals[1, c]) if neutral[i] else goals[side, c]
        # In a cup, the two sides meet halfway between their divisions.
        tier = (tiers[a] + tiers[b]) / 2 if np.isnan(tiers[c]) else tiers[c]
        for side in range(2):
            team = teams[side, i]
            step = _step_up(tiers[league[team]], tier)
            for part in range(2):
                ratio = ratios[part, side, team]
                if league[team] < 0:
                    ratio = promoted[part, c]
                elif neutral[i]:
                    ratio = np.sqrt(ratio * ratios[part, 1 - side, team])
                rates[side ^ part, i] *= ratio * step if part else ratio / step
        for side in range(2):
            rates[side, i] = min(rates[side, i], 20.0)
