"""The stakes that maximise E log W, where W is the bankroll after several independent matches.

Listing the joint outcomes would take exponential time. But

    log W = ∫ (exp(−t) − exp(−tW)) / t dt   over t > 0,

and E exp(−tW) is a product with one factor for each match. Some twenty values of t give the
expectation and its derivatives to about 1e-7, for Newton's method within the caps.
"""

from math import exp, inf, sqrt

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel

_STEP = 0.5  # of the trapezoid rule, in about log t
_TIE = 2e-8  # a cost on a match's later bets, so that the first of two that pay alike is taken


def maximise(chances: Floats, returns: Floats, match: Ints, cap: float, total: float) -> Floats:
    """`chances` is [match, state], `returns` is [bet, state], and `match` ascends.

    No stake exceeds `cap`, and their sum does not exceed `total`, which is under 1.
    """
    n, cap, total = len(match), float(cap), float(total)  # each kernel has one signature
    stakes, gradient, places = np.zeros(n), np.empty(n), np.zeros(max(n, len(chances)), np.int64)
    by_bet, by_state = np.empty((4, n)), np.zeros((3, *chances.shape))
    curvature, factor = np.empty((n, n)), np.empty((n, n))

    def growth_at(x: Floats) -> float:
        return _growth(chances, returns, match, x, gradient, curvature, by_bet, by_state, places)

    growth = growth_at(stakes)
    for _ in range(100):
        x = np.empty(n)
        moved = _step(stakes, gradient, curvature, cap, total, x, by_bet, factor, places)
        if moved < 1e-4:  # Newton's next step would be about its square
            break
        for _ in range(20):
            if (reached := growth_at(x)) >= growth - 1e-7:
                break
            x = (stakes + x) / 2
        stakes, growth = x, reached
    return x


@kernel
def _growth(
    chances: Floats,
    returns: Floats,
    match: Ints,
    stakes: Floats,
    gradient: Floats,
    curvature: Floats,
    by_bet: Floats,
    by_state: Floats,
    used: Ints,
) -> float:
    """E log W. Fills in its gradient, and minus its Hessian. The last three are scratch."""
    n, (matches, states) = len(match), chances.shape
    mean, gain, tilted, within = by_bet[0], by_state[0], by_state[1], by_state[2]
    unstaked, least = True, 1.0
    for i in range(n):
        gradient[i], unstaked = 0.0, unstaked and stakes[i] == 0
        for j in range(i):
            curvature[i, j] = 0.0
        first = i == 0 or match[i] != match[i - 1]
        for s in range(states):
            gain[match[i], s] = stakes[i] * returns[i, s] + (0.0 if first else gain[match[i], s])
    for m in range(matches):  # gains are counted from the worst state, so that nothing overflows
        worst, used[m] = inf, 0
        for s in range(states):
            if chances[m, s] > 0:
                worst, used[m] = gain[m, s] if gain[m, s] < worst else worst, s + 1
        least += worst
        for s in range(states):
            gain[m, s], within[m, s] = gain[m, s] - worst if gain[m, s] > worst else 0.0, 0.0
    growth, u = 0.0, -5.0
    while True:
        stretch = exp(-u - 2.5)
        t = 1.0 if unstaked else exp(u - stretch)
        transform = exp(-t * least)
        for m in range(matches):
            factor = 0.0
            for s in range(used[m]):
                tilted[m, s] = chances[m, s] * (exp(-t * gain[m, s]) if gain[m, s] else 1.0)
                factor += tilted[m, s]
            transform *= factor
            factor = 1 / factor
            for s in range(used[m]):
                tilted[m, s] *= factor
        if t > 20 and transform * t * t < 1e-9:
            break
        # With nothing staked W is 1, and one value of t is exact.
        weight = 1.0 if unstaked else _STEP * (1 + stretch) * t * transform
        for m in range(matches):
            for s in range(used[m]):
                within[m, s] += weight * t * tilted[m, s]
        for i in range(n):
            m, expected = match[i], 0.0
            for s in range(used[m]):
                expected += tilted[m, s] * returns[i, s]
            mean[i] = expected
            gradient[i] += weight * expected
            for j in range(i):
                curvature[i, j] += weight * t * expected * mean[j]
        if unstaked:
            break
        growth += _STEP * (1 + stretch) * (exp(-t) - transform)
        u += _STEP
    earlier = 0
    for i in range(n):
        m = match[i]
        earlier = earlier + 1 if i and match[i - 1] == m else 0
        gradient[i] -= _TIE * earlier
        growth -= _TIE * earlier * stakes[i]
        for j in range(i + 1):
            if match[j] == m:  # not independent, so the product of means does not hold
                curvature[i, j] = 1e-9 if i == j else 0.0  # two bets may pay alike
                for s in range(used[m]):
                    curvature[i, j] += within[m, s] * returns[i, s] * returns[j, s]
            curvature[j, i] = curvature[i, j]
    return growth


@kernel
def _step(
    stakes: Floats,
    gradient: Floats,
    curvature: Floats,
    cap: float,
    total: float,
    x: Floats,
    by_bet: Floats,
    factor: Floats,
    free: Ints,
) -> float:
    """Set x to the maximum of the quadratic model within the caps, by the active-set method.

    Gives the largest change in a stake. The last three arrays are scratch.
    """
    n, gain, slope, move, unit = len(stakes), by_bet[0], by_bet[1], by_bet[2], by_bet[3]
    k, factored, room, full = 0, 0, total, False
    for i in range(n):
        x[i], slope[i] = stakes[i], gradient[i]
        room -= x[i]
        if 0 < x[i] < cap:
            free[k] = i
            k += 1
    for _ in range(20 * n + 20):
        # Cholesky's method on the free stakes: H⁻¹ × slope in `move`, and H⁻¹ × 1 in `unit`.
        for a in range(factored, k):
            for b in range(a + 1):
                rest = curvature[free[a], free[b]]
                for c in range(b):
                    rest -= factor[a, c] * factor[b, c]
                pivot = sqrt(rest) if a == b and rest > 1e-12 else 1e-6
                factor[a, b] = 1 / pivot if a == b else rest * factor[b, b]
        for a in range(k):
            along, across = slope[free[a]], 1.0
            for c in range(a):
                along, across = along - factor[a, c] * move[c], across - factor[a, c] * unit[c]
            move[a], unit[a] = along * factor[a, a], across * factor[a, a]
        factored, along, across = k, 0.0, 0.0
        for a in range(k - 1, -1, -1):
            moved, spread = move[a] * factor[a, a], unit[a] * factor[a, a]
            move[a], unit[a], along, across = moved, spread, along + moved, across + spread
            for c in range(a):
                move[c] -= factor[a, c] * moved
                unit[c] -= factor[a, c] * spread

        full, room = full and k > 0, room if room > 0 else 0.0
        multiplier = along / across if full else 0.0  # of the cap on the total
        step, blocked = (room / along, -1) if not full and along > room else (1.0, -2)
        for a in range(k - 1, -1, -1):
            move[a] = 0.0 if full and k == 1 else move[a] - multiplier * unit[a]
            gap = cap - x[free[a]] if move[a] > 0 else x[free[a]]
            if abs(move[a]) * step > gap and move[a] != 0:
                step, blocked = gap / abs(move[a]) if gap > 0 else 0.0, a
        for a in range(k if step else 0):
            i, moved = free[a], step * move[a]
            x[i], room = x[i] + moved, room - moved
            for j in range(n):
                slope[j] -= moved * curvature[i, j]
        if blocked >= 0:
            x[free[blocked]] = cap if move[blocked] > 0 else 0.0
            k, factored = k - 1, blocked
            free[blocked] = free[k]
        elif blocked == -1 or multiplier < -1e-10:
            full = blocked == -1
        else:
            for i in range(n):
                gain[i] = multiplier - slope[i] if x[i] > 0 else slope[i] - multiplier
            for a in range(k):
                gain[free[a]] = 0.0
            # Freeing one stake at a time would take n solves, so the free set may double.
            for _ in range(k + 1):
                best = 0
                for i in range(n):
                    best = i if gain[i] > gain[best] else best
                if gain[best] <= 1e-10:
                    break
                free[k], gain[best] = best, 0.0
                k += 1
            if k == factored:
                break
    moved = 0.0
    for i in range(n):
        moved = abs(x[i] - stakes[i]) if abs(x[i] - stakes[i]) > moved else moved
    return float(moved)
