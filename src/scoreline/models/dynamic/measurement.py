"""The measurement equation: a match's channels from the state, ŷ = g(h·x + m)."""

from math import cosh, exp, log, tanh

from scoreline.arrays import Floats
from scoreline.compiled import inlined, inner
from scoreline.models.dynamic.records import (
    BASE,
    LEVEL,
    MOTIVE_COUNT,
    PART_COUNT,
    RHO,
    SLOW,
    SUPREMACY,
    SWING,
    TOTAL,
    VENUE,
    Records,
)

_LEAST_TOTAL, _MOST_TOTAL, _MOST_SUPREMACY = log(0.2), log(25.0), 6.0


@inner
def loading(c: int, side: int, part: int, at_home: float) -> float:
    """The entry of h for one part of one side, on channel c."""
    if c != SUPREMACY:
        return 1.0
    return at_home if part == VENUE else 1.0 - 2 * side


@inlined
def expect(
    fixture: Records, pair: Records, steps: Records, pools: Records, table: Records, out: Floats
) -> None:
    """Put ŷ in `out`, for the two sides as their transitions will leave them."""
    regime = max(steps[0].regime, steps[1].regime)
    for c in range(3):
        given, value = table[regime, c], 0.0
        for side in range(2):
            step, pool = steps[side], pools[steps[side].pool]
            for k in range(0 if c == RHO else PART_COUNT):
                value += loading(c, side, k, fixture.at_home) * step.value[c, k]
            own = pool.value[c, LEVEL]
            for j in range(MOTIVE_COUNT):
                own += given.stake[j] * step.motives[j]
            value += own * loading(c, side, SLOW, fixture.at_home)
            shared = base_of(pool, c, pair[side].day, given)
            value += shared / 2 * loading(c, side, VENUE, fixture.at_home)
        out[c] = value
    link(out, table[regime], table[regime], fixture.friendly)


@inner
def base_of(pool: Records, c: int, day: float, given: Records) -> float:
    """A pool's home advantage, goal level or ρ on a day."""
    fading = exp(min(pool.day - day, 0.0) / given.swing_days)
    base: float = pool.value[c, BASE] + fading * pool.value[c, SWING]
    return base


@inner
def link(out: Floats, curves: Records, shifts: Records, friendly: float) -> None:
    """g, in place: a mismatch changes all three channels, and a friendly is less one-sided."""
    supremacy = min(max(out[SUPREMACY], -_MOST_SUPREMACY), _MOST_SUPREMACY)
    mismatch = log(cosh(supremacy / 2))
    stretch = friendly * shifts[SUPREMACY].friendly_shift + curves[SUPREMACY].curve * tanh(mismatch)
    out[SUPREMACY] = supremacy * (1 + stretch)
    for c in (TOTAL, RHO):
        out[c] += friendly * shifts[c].friendly_shift + curves[c].curve * mismatch
    out[TOTAL] = min(max(out[TOTAL], _LEAST_TOTAL), _MOST_TOTAL)
