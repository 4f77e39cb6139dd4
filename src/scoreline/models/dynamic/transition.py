"""The transition, x ← F x + b and P ← F P Fᵀ + Q: by the day, over a summer, and between pools."""

from math import exp, inf, isnan

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import inner
from scoreline.models.dynamic.records import (
    FINISHING,
    FORM,
    LEVEL,
    NATIONAL,
    NEWCOMER,
    PART_COUNT,
    PRICED,
    SLOW,
    SUPREMACY,
    SWING,
    TERMS,
    UNPRICED,
    Records,
)

PRICES_LAST = 200  # days for which a team counts as priced
_SHORTEST_SUMMER = 14
ABSENCE = 300  # days away, after which a team returns from a division that we do not see
_SLACK = 0.5  # in teams: newcomers also differ within each group, so their sum is not exact


@inner
def plan_transition(
    step: Records,
    side: Records,
    pool: int,
    zones: Records,
    teams: Records,
    pools: Records,
    seated: Ints,
    table: Records,
) -> None:
    """Fill in F (`keep`), Q (`noise`) and the new means of a side. Nothing else changes."""
    team, into = teams[side.team], pools[pool]
    known = team.pool >= 0
    origin = pools[team.pool if known else pool]
    moved = team.pool != pool
    gone = max(side.day - team.day, 0.0) if known else 0.0
    summer = side.pool >= 0 and side.season != team.season and known
    summer = summer and (not moved or side.date - team.day >= _SHORTEST_SUMMER)
    returning = summer and into.season != team.season and gone > ABSENCE
    returning = returning and into.day - team.day > ABSENCE / 2
    # The teams of a league's first season define its mean, and are not newcomers to it.
    founder = into.seasons <= 1 and into.matches <= into.seats
    founder = founder and (side.pool < 0 or into.matches == 0 or side.season == into.season)
    priced = side.day - max(team.priced_day, into.priced_day) < PRICES_LAST
    regime = PRICED if priced else UNPRICED if into.league else NATIONAL
    rise = origin.tier - into.tier
    if isnan(rise) and moved:
        rise = team.value[SUPREMACY, SLOW]  # without tiers, a team above its mean is promoted
    step.pool, step.regime, step.summer, step.moved = pool, regime, summer, moved
    for c in range(2):
        given = table[regime, c]
        for k in range(PART_COUNT):
            days = given.days[k]
            keep = exp(-gone / days) if known else 0.0
            if summer and k == FORM:
                keep *= given.form_carry
            if moved and summer and k == FINISHING:
                keep *= given.finishing_carry
            step.keep[c, k] = keep
            step.noise[c, k] = given.drift[k] * days / 2 * (1 - keep * keep)
        carry, shift, variance, on_level, on_newcomer = 1.0, 0.0, 0.0, 0.0, 0.0
        if not known:
            step.noise[c, SLOW] = 0.0
            if founder:
                variance = given.unranked_variance if isnan(into.tier) else given.first_variance
            else:
                variance, on_newcomer = given.newcomer_variance, 1.0
        elif returning:
            carry, variance, on_newcomer = given.return_carry, given.newcomer_variance, 1.0
        else:
            if summer and moved and rise > 0:
                carry, shift, variance = given.up_carry, given.up_shift, given.up_variance
            elif summer and moved and rise < 0:
                carry, shift, variance = given.down_carry, given.down_shift, given.down_variance
            elif summer:
                carry, variance = given.carry, given.summer
            if moved and c == SUPREMACY:
                shift, on_level = shift + origin.value[c, LEVEL], -1.0
        step.keep[c, SLOW] *= carry
        step.noise[c, SLOW] += variance
        step.on_level[c], step.on_newcomer[c] = on_level, on_newcomer
        for k in range(PART_COUNT):
            step.value[c, k] = step.keep[c, k] * team.value[c, k]
        shared = on_level * into.value[c, LEVEL] + on_newcomer * into.value[c, NEWCOMER]
        step.value[c, SLOW] += shift + shared
    step.entering, step.on_entrants = False, 0.0
    if step.on_newcomer[SUPREMACY] and into.tier > 1 and not _is_followed(into.above, into, pools):
        gap = table[regime, SUPREMACY].above_shift
        if side.way_in or known:  # one that returns left the way that its strength suggests
            above = side.way_in > 0 if side.way_in else team.value[SUPREMACY, SLOW] > 0
            step.value[SUPREMACY, SLOW] += gap * above
            step.entering = True
        elif _is_followed(into.below, into, pools):
            step.value[SUPREMACY, SLOW] += gap
        else:
            _from_either_side(step, side.season, gap, zones, teams, into, seated)


@inner
def _is_followed(other: int, pool: Records, pools: Records) -> bool:
    """Whether another league has results from the same time as a pool."""
    followed: bool = other >= 0 and pool.day - pools[other].day < ABSENCE
    return followed


@inner
def _from_either_side(
    step: Records,
    season: int,
    gap: float,
    zones: Records,
    teams: Records,
    pool: Records,
    seated: Ints,
) -> None:
    """The prior of a newcomer that came from below, or from above and `gap` stronger.

    A known number come each way. So the stronger the season's other newcomers have proved, the
    weaker this one is likely to be: the mean and variance are those of a draw without replacement.
    """
    count = zones.up + zones.down
    share, seen, excess = zones.up / count, 0, 0.0
    for seat in range(pool.seats):
        sitter = seated[pool.start + seat]
        if sitter >= 0 and teams[sitter].entered == season:
            seen += 1
            excess += teams[sitter].value[SUPREMACY, SLOW] - pool.value[SUPREMACY, NEWCOMER]
            excess -= share * gap
    left, variance = count - seen, gap * gap * share * (1 - share)
    if left > 0:
        step.on_entrants = -1 / (left + _SLACK)
        variance *= 1 + step.on_entrants * seen / (count - 1 + _SLACK)
    step.entering = True
    step.value[SUPREMACY, SLOW] += share * gap + step.on_entrants * excess
    step.noise[SUPREMACY, SLOW] += variance


@inner
def move_team(
    step: Records,
    side: Records,
    rival: int,
    teams: Records,
    pools: Records,
    seated: Ints,
    cov: Floats,
) -> None:
    """Move a team's means and its rows of the covariance, as planned."""
    team, pool = teams[side.team], pools[step.pool]
    if step.moved and team.seat >= 0:
        _leave(team, pools[team.pool], seated, cov)
    arriving = team.seat < 0
    if arriving:
        seat, oldest = pool.seats, inf
        for s in range(pool.seats):
            sitter = seated[pool.start + s]
            day = teams[sitter].day if sitter >= 0 else -inf
            if day < oldest and sitter != rival:
                seat, oldest = s, day
        absence = ABSENCE if pool.league else 10 * ABSENCE
        if side.day - oldest < absence and pool.seats < pool.capacity:
            seat = pool.seats
            pool.seats += 1
        elif oldest > -inf:
            _leave(teams[seated[pool.start + seat]], pool, seated, cov)
        team.seat = seat
        seated[pool.start + seat] = side.team
    top = pool.start
    for c in range(2):
        size = TERMS + pool.seats * pool.parts[c]
        for k in range(pool.parts[c]):
            i, keep = TERMS + team.seat * pool.parts[c] + k, step.keep[c, k]
            own = team.held[c, k] if arriving else cov[c, top + i, i]
            _scale(cov, c, top, size, i, 0.0 if arriving else keep)
            cov[c, top + i, i] = own * keep * keep + step.noise[c, k]
        for k in range(PART_COUNT):
            team.value[c, k] = step.value[c, k]
        loading = step.on_level[c] + step.on_newcomer[c]
        if loading != 0 and (step.summer or step.on_newcomer[c] != 0):
            i = TERMS + team.seat * pool.parts[c]
            term = NEWCOMER if step.on_newcomer[c] != 0 else LEVEL
            _add(cov, c, top, size, i, term, loading)
    if step.entering:
        parts = pool.parts[SUPREMACY]
        i, size = TERMS + team.seat * parts, TERMS + pool.seats * parts
        for seat in range(pool.seats):
            sitter = seated[top + seat]
            if sitter >= 0 and teams[sitter].entered == side.season:
                _add(cov, SUPREMACY, top, size, i, TERMS + seat * parts, step.on_entrants)
                _add(cov, SUPREMACY, top, size, i, NEWCOMER, -step.on_entrants)
        team.entered = side.season
    if side.pool >= 0 and (step.moved or side.season != team.season):
        team.season, team.played, team.points, team.goal_difference = side.season, 0, 0.0, 0.0
    team.pool, team.day = step.pool, max(team.day, side.day)


@inner
def move_pool(pool: Records, day: float, regime: int, table: Records, cov: Floats) -> None:
    """Let a pool's shared terms drift up to a day."""
    gone = max(day - pool.day, 0.0) if pool.matches else 0.0
    pool.day = max(pool.day, day)
    if gone == 0:
        return
    for c in range(3):
        given = table[regime, c]
        keep = exp(-gone / given.swing_days)
        pool.value[c, SWING] *= keep
        _scale(cov, c, pool.start, TERMS + pool.seats * pool.parts[c], SWING, keep)
        for k in range(TERMS):
            span = given.swing_days / 2 * (1 - keep * keep) if k == SWING else gone
            cov[c, pool.start + k, k] += given.shared_drift[k] * span


@inner
def _scale(cov: Floats, c: int, top: int, size: int, i: int, keep: float) -> None:
    block = cov[c, top:]
    for j in range(i + 1):
        block[i, j] *= keep
    for j in range(np.uint64(i), np.uint64(size)):
        block[j, i] *= keep


@inner
def _add(cov: Floats, c: int, top: int, size: int, i: int, other: int, by: float) -> None:
    """The covariance, after state i gains a multiple of another state."""
    block = cov[c, top:]
    own = block[i, i] + by * (2 * block[max(i, other), min(i, other)] + by * block[other, other])
    for j in range(size):
        block[max(i, j), min(i, j)] += by * block[max(other, j), min(other, j)]
    block[i, i] = own


@inner
def _leave(team: Records, pool: Records, seated: Ints, cov: Floats) -> None:
    for c in range(2):
        for k in range(pool.parts[c]):
            i = TERMS + team.seat * pool.parts[c] + k
            team.held[c, k] = cov[c, pool.start + i, i]
    seated[pool.start + team.seat] = -1
    team.seat = -1
