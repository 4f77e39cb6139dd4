"""Gauss-Newton from fair prices to Dixon-Coles rates, one book at a time.

Every price is a function of two tails, P(V ≥ k) and P(V ≥ k + 1), where V is the goal difference
or the total, so no grid is built. A `Tail` is its value, then its slopes in log λ, log μ and ρ.
"""

from math import exp, floor, isnan, nan, sqrt

import numpy as np

from scoreline.arrays import Floats
from scoreline.compiled import inner, kernel
from scoreline.families.dixon_coles import tau_slope

Tail = tuple[float, float, float, float]
_LEAST_RATE, _MOST_RATE = 1e-3, 20.0
_MOST_STEPS = 100
WIDTH = 72  # scores held for a side: enough at the greatest rate
_INVERSES = 1 / np.arange(1.0, WIDTH + 1)


@kernel
def solve(prices: Floats, fit_rho: bool, scratch: Floats, out: Floats) -> None:
    """`prices` is [book, home / draw / away / over / its line / cover / its line / ρ].

    `out` is [home rate / away rate / ρ / the largest miss in a probability, book]. `scratch`
    is [3, `WIDTH`].
    """
    for i in range(len(prices)):
        home, draw, away = prices[i, 0], prices[i, 1], prices[i, 2]
        over, total_line = prices[i, 3], prices[i, 4]
        cover, handicap, given = prices[i, 5], prices[i, 6], prices[i, 7]
        has_result, has_total, has_cover = not isnan(draw), not isnan(over), not isnan(cover)
        if not (has_result or (has_total and has_cover)):
            out[0, i] = out[1, i] = out[2, i] = out[3, i] = nan
            continue
        free = fit_rho and has_result and has_total
        x, y = _start(home, draw, away, over, total_line, cover, handicap)
        rho, miss = given, 0.0
        for step in range(_MOST_STEPS + 1):
            low, high = -1 / (x if x > y else y), 1 / (x * y) if x * y > 1 else 1.0
            rho = _clip(rho if free else given, low, high)
            size = _poissons(x, y, scratch)
            sums: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
            if has_result:
                level, ahead = _difference_tails(0, x, y, rho, scratch, size)
                drawn = _mix(1.0, level, -1.0, ahead)
                sums = _add(_add(_add(sums, ahead, home), drawn, draw), level, 1 - away)
            if has_total:
                k = floor(total_line + 0.5)
                tails = _total_tails(k, x, y, rho, scratch)
                sums = _add(sums, _at_line(tails[0], tails[1], k - total_line), over)
            if has_cover:
                k = floor(0.5 - handicap)
                tails = _difference_tails(k, x, y, rho, scratch, size)
                sums = _add(sums, _at_line(tails[0], tails[1], k + handicap), cover)
            miss = sums[9]
            if step == _MOST_STEPS:
                break
            dx, dy, drho = _step(sums, free, low - rho, high - rho)
            longest = max(abs(dx), abs(dy), abs(drho))
            # Full steps can circle for ever where no rates come near the prices.
            scale = (0.5 if step < 20 else 0.2) / max(longest, 0.5)
            x = _clip(x * (1 + scale * dx), _LEAST_RATE, _MOST_RATE)
            y = _clip(y * (1 + scale * dy), _LEAST_RATE, _MOST_RATE)
            rho += scale * drho
            if longest < 1e-6:
                break
        out[0, i], out[1, i], out[2, i], out[3, i] = x, y, rho, miss


@inner
def _clip(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x


@inner
def _start(
    home: float, draw: float, away: float, over: float, line: float, cover: float, handicap: float
) -> tuple[float, float]:
    """Rough rates, from a normal curve."""
    lean = home - away
    if isnan(over):
        total = 0.25 + 0.185 * ((1 - 0.75 * lean * lean) / draw) ** 2
    else:
        total = line + 0.17 + 2.6 * (over - 0.5) * sqrt(line + 0.17)
    total = _clip(total, 0.5, 8.0)
    if isnan(lean):
        lead = 2.5 * (cover - 0.5) * sqrt(total) - handicap
    else:
        lead = lean * sqrt(total) * (1.3 + 0.55 * lean * lean)
    lead = _clip(lead, -0.85 * total, 0.85 * total)
    return (total + lead) / 2, (total - lead) / 2


@inner
def _poissons(x: float, y: float, scratch: Floats) -> int:
    """Fill in each side's probabilities, and the home side's tail. Returns how many count."""
    home, away, tail, size = exp(-x), exp(-y), 1.0, 0
    while size < WIDTH and (home + away > 1e-11 or size < 2):
        scratch[0, size], scratch[1, size], scratch[2, size] = home, away, tail
        tail -= home
        home *= x * _INVERSES[size]
        away *= y * _INVERSES[size]
        size += 1
    return size


@inner
def _difference_tails(
    k: int, x: float, y: float, rho: float, scratch: Floats, size: int
) -> tuple[Tail, Tail]:
    tail = below = at = above = 0.0  # P(V ≥ k), then P(V = k − 1), P(V = k), P(V = k + 1)
    previous = scratch[0, k - 1] if 0 < k <= size else 0.0
    current = scratch[0, k] if 0 <= k < size else 0.0
    for goals in range(min(size, size - k)):
        away, needed = scratch[1, goals], goals + k
        following = scratch[0, needed + 1] if 0 <= needed + 1 < size else 0.0
        tail += away * scratch[2, max(needed, 0)]
        below += away * previous
        at += away * current
        above += away * following
        previous, current = current, following
    return (
        _with_tau(tail, x * below, -y * at, k, -1, x, y, rho, scratch),
        _with_tau(tail - at, x * at, -y * above, k + 1, -1, x, y, rho, scratch),
    )


@inner
def _total_tails(k: int, x: float, y: float, rho: float, scratch: Floats) -> tuple[Tail, Tail]:
    tail, below, at = 1.0, 0.0, scratch[0, 0] * scratch[1, 0]
    for goals in range(k):
        tail, below, at = tail - at, at, at * (x + y) * _INVERSES[goals]
    return (
        _with_tau(tail, x * below, y * below, k, 1, x, y, rho, scratch),
        _with_tau(tail - at, x * at, y * at, k + 1, 1, x, y, rho, scratch),
    )


@inner
def _with_tau(
    p: float, dx: float, dy: float, k: int, sign: int, x: float, y: float, rho: float, pmf: Floats
) -> Tail:
    """P(home + sign × away ≥ k) under τ, which moves each low score by ±ρλμ·exp(−λ − μ)."""
    moved = 0.0
    for home in range(2):
        for away in range(2):
            if home + sign * away >= k:
                moved += tau_slope(float(home), float(away), x, y) * pmf[0, home] * pmf[1, away]
    return p + rho * moved, dx + rho * moved * (1 - x), dy + rho * moved * (1 - y), moved


@inner
def _mix(u: float, a: Tail, v: float, b: Tail) -> Tail:
    return u * a[0] + v * b[0], u * a[1] + v * b[1], u * a[2] + v * b[2], u * a[3] + v * b[3]


@inner
def _at_line(reaches: Tail, passes: Tail, lead: float) -> Tail:
    """One over the fair odds, where the score nearest to the line leads it by `lead`."""
    wins, loses = max(2 * lead, 0.0), max(-2 * lead, 0.0)
    won = _mix(wins, reaches, 1 - wins, passes)
    kept = _mix(1 - loses, reaches, loses, passes)
    inverse = 1 / (won[0] + 1 - kept[0])
    p = won[0] * inverse
    slopes = _mix((1 - p) * inverse, won, p * inverse, kept)
    return p, slopes[1], slopes[2], slopes[3]


@inner
def _add(s: tuple[float, ...], model: Tail, price: float) -> tuple[float, ...]:
    """The normal equations (a triangle, then the right side) and the largest miss."""
    miss, (a, b, c) = price - model[0], model[1:]
    triangle = s[0] + a * a, s[1] + a * b, s[2] + b * b, s[3] + a * c, s[4] + b * c, s[5] + c * c
    return (*triangle, s[6] + a * miss, s[7] + b * miss, s[8] + c * miss, max(s[9], abs(miss)))


@inner
def _step(s: tuple[float, ...], free: bool, least: float, most: float) -> tuple[float, ...]:
    aa, ab, bb, ac, bc, cc, a, b, c, _ = s
    inverse = 1 / (aa * bb - ab * ab + 1e-14 * (aa + bb) ** 2 + 1e-300)
    dx, dy = (bb * a - ab * b) * inverse, (aa * b - ab * a) * inverse
    if not free:
        return dx, dy, 0.0
    u, v = (bb * ac - ab * bc) * inverse, (aa * bc - ab * ac) * inverse
    drho = (c - ac * dx - bc * dy) / max(cc - ac * u - bc * v, 1e-300)
    drho = _clip(drho, least, most)
    return dx - u * drho, dy - v * drho, drho
