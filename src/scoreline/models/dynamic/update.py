"""The update: what one played match changes in the means and the covariance."""

from math import isnan

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import inlined, inner
from scoreline.models.dynamic.innovation import count_score, price_score, reference_point
from scoreline.models.dynamic.measurement import loading
from scoreline.models.dynamic.records import (
    FINISHING,
    LANES,
    LATE,
    LEVEL,
    PART_COUNT,
    PRICED,
    RHO,
    SLOW,
    SUPREMACY,
    TERMS,
    UNPRICED,
    VENUE,
    Records,
)


@inlined
def update(
    fixture: Records,
    pair: Records,
    evidence: Records,
    teams: Records,
    pools: Records,
    seated: Ints,
    cov: Floats,
    table: Records,
    steps: Records,
    work: Floats,
    expected: Floats,
) -> None:
    """Learn from one match, whose forecast is `expected`."""
    priced = not isnan(evidence.market[SUPREMACY])
    regime = PRICED if priced else max(steps[0].regime, steps[1].regime, UNPRICED)
    supremacy, total = reference_point(evidence, expected)
    home = pools[steps[0].pool]
    for c in range(3 if priced else RHO):
        given = table[regime, c]
        variance = _project(fixture, pair, c, teams, pools, cov, steps, work)
        of_counts = precision = unearned = 0.0
        if c != RHO:
            away = loading(c, 1, FINISHING, 0.0)
            finishing = steps[0].value[c, FINISHING] + away * steps[1].value[c, FINISHING]
            of_counts, precision, unearned = count_score(
                evidence, c, supremacy, total, finishing, fixture, home, given
            )
        score = of_counts
        if priced:
            noise = given.noise + given.late_noise * (
                steps[0].motives[LATE] + steps[1].motives[LATE]
            )
            miss = evidence.market[c] - expected[c]
            score, precision = price_score(miss, variance, noise, given.tail)
        s = 1 + variance * precision
        for block in range(1 if steps[0].pool == steps[1].pool else 2):
            pool = pools[steps[block].pool]
            _correct(pool, c, work[block], score / s, precision / s, teams, seated, cov)
        # Fixed gains: the market will itself move on this match's counts, and finishing is
        # learned slowly from the goals that shots do not account for.
        for side in range(2):
            for k in range(0 if c == RHO else PART_COUNT):
                change = given.gain[k] * (unearned if k == FINISHING else of_counts)
                teams[pair[side].team].value[c, k] += change * loading(c, side, k, fixture.at_home)


@inner
def _project(
    fixture: Records,
    pair: Records,
    c: int,
    teams: Records,
    pools: Records,
    cov: Floats,
    steps: Records,
    work: Floats,
) -> float:
    """Put P h in `work`, a row for each pool of the match. Returns hᵀ P h."""
    apart, variance = steps[0].pool != steps[1].pool, 0.0
    for lap in range(2):  # P h, then its product with h
        for side in range(2):
            pool, ph = pools[steps[side].pool], work[side if apart else 0]
            parts = pool.parts[c]
            size = TERMS + pool.seats * parts
            if lap == 0 and (apart or side == 0):
                for j in range(size):
                    ph[j] = 0.0
            for term in range(LEVEL + 1 + parts):
                if term > LEVEL:
                    k = term - LEVEL - 1
                    i = TERMS + teams[pair[side].team].seat * parts + k
                    h = loading(c, side, k, fixture.at_home)
                elif term == LEVEL:
                    i, h = term, loading(c, side, SLOW, fixture.at_home) * apart
                else:
                    i, h = term, loading(c, side, VENUE, fixture.at_home) / 2
                if lap:
                    variance += h * ph[i]
                elif h != 0:
                    block = cov[c, pool.start :]
                    for j in range(i):
                        ph[j] += h * block[i, j]
                    for j in range(np.uint64(i), np.uint64(size)):
                        ph[j] += h * block[j, i]
    return variance


@inner
def _correct(
    pool: Records,
    c: int,
    ph: Floats,
    score: float,
    precision: float,
    teams: Records,
    seated: Ints,
    cov: Floats,
) -> None:
    """x += score × P h, and P −= precision × P h (P h)ᵀ."""
    parts = pool.parts[c]
    size = TERMS + pool.seats * parts
    for k in range(TERMS):
        pool.value[c, k] += score * ph[k]
    for seat in range(pool.seats):
        sitter = seated[pool.start + seat]
        if sitter >= 0:
            team = teams[sitter]
            for k in range(parts):
                team.value[c, k] += score * ph[TERMS + seat * parts + k]
    block = cov[c, pool.start :]
    for i in range(size):
        factor = precision * ph[i]
        for j in range((i | (LANES - 1)) + 1):
            block[i, j] -= factor * ph[j]
