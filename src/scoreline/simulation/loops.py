"""The loops that sample strengths and scores.

Runs are the last axis, and the casts keep values 32 bits wide, so that the loops vectorise.
"""

from typing import Any

import numpy as np

from scoreline.compiled import inner, kernel

GROUP = 64  # runs that share a component of the mixture


@inner
def mix(lane: Any, key: Any) -> Any:
    """32 random bits, from a run's seed (`lane`) and a draw's `key`.

    A run's draws are exactly independent, because their keys are: the hash (Wellons's lowbias32)
    only has to keep apart the runs that share a key.
    """
    u = np.uint32
    x = u(lane + key)
    x = u(u(x ^ (x >> u(16))) * u(0x7FEB352D))
    x = u(u(x ^ (x >> u(15))) * u(0x846CA68B))
    return u(x ^ (x >> u(16)))


@inner
def _node(terms: Any, run: Any, last: Any) -> Any:
    """A run's node along one side of the lattice, from a log rate and three rows of errors."""
    rate, attack, defence, ground = terms
    place = rate + attack[run] + defence[run] + ground[run]
    place = place if place > 0 else np.float32(0)
    return np.uint32(np.int32(place if place < last else last))


@inner
def _sample(home_terms: Any, away_terms: Any, key: Any, room: Any, out: Any) -> None:
    """A score for each run. Only the middle loop is scalar.

    `room` holds two rows of scratch space, the runs' seeds, and the lattice's table and size.
    """
    index, chance, lanes, table, size = room
    u, f = np.uint32, np.float32
    x_most, y_most, row, width = f(size[0] - 1), f(size[1] - 1), u(size[1]), u(size[2])
    mask = u(width - u(1))
    for r in range(len(out)):
        i, j = _node(home_terms, r, x_most), _node(away_terms, r, y_most)
        chance[r] = draw = mix(lanes[r], key)
        home, away = u(u(draw >> u(6)) & mask), u(draw & mask)
        index[r] = u(u(u(u(u(i * row) + j) * width) + home) * width) + away
    for r in range(len(out)):
        index[r] = table[index[r]]
    own = u(mask << u(6) | mask)
    for r in range(len(out)):
        kept = u(chance[r] | u(4095)) < u(index[r] & u(0xFFFFF000))
        out[r] = chance[r] & own if kept else index[r] & u(4095)


@kernel
def fill_normals(quantiles: Any, lanes: Any, keys: Any, bits: Any, out: Any) -> None:
    """Two standard normals for each key and run, from a table of 2¹³ quantiles."""
    for k in range(len(keys)):
        key, first, second = keys[k], out[2 * k], out[2 * k + 1]
        for r in range(len(lanes)):
            bits[r] = mix(lanes[r], key)
        for r in range(len(lanes)):
            first[r] = quantiles[bits[r] & np.uint32(8191)]
            second[r] = quantiles[bits[r] >> np.uint32(19)]


@kernel
def fill_strengths(
    means: Any, roots: Any, component: Any, steps: Any, normals: Any, out: Any, ground: Any
) -> None:
    """Each run's errors in the strengths and home advantage, then their drift in each period."""
    size, runs = means.shape[1], out.shape[2]
    span = GROUP if len(means) > 1 else 4 * GROUP
    for start in range(0, runs, span):
        k, first, last = component[start // GROUP], np.uint64(start), min(start + span, runs)
        count = np.uint64(last - start)
        for i in range(size):
            line, mean = out[0, i] if i < size - 1 else ground[0], means[k, i]
            for r in range(count):
                line[first + r] = mean + (ground[1, first + r] if i == size - 1 else np.float32(0))
            for j in range(i + 1):
                weight = roots[k, i, j]
                if weight:
                    for r in range(count):
                        line[first + r] += weight * normals[j, first + r]
    teams = size // 2
    for period in range(1, len(out)):
        step, row = steps[period - 1], period * (size + 1)
        for i in range(2 * teams):
            one, other = normals[row + i % teams], normals[row + teams + i % teams]
            line, was = out[period, i], out[period - 1, i]
            a, b = step[i // teams, 0], step[i // teams, 1]
            for r in range(runs):
                line[r] = was[r] + a * one[r] + b * other[r]


@kernel
def play(
    rates: Any, plan: Any, strengths: Any, ground: Any, keys: Any, room: Any, scores: Any
) -> None:
    """Score each fixture. The rows of `plan` are its home team, away team, neutral and period."""
    teams = strengths.shape[1] // 2
    for m in range(len(scores)):
        home, away, now = plan[0, m], plan[1, m], strengths[plan[3, m]]
        home_terms = rates[0, m], now[home], now[teams + away], ground[plan[2, m]]
        away_terms = rates[1, m], now[away], now[teams + home], ground[2]
        _sample(home_terms, away_terms, keys[m], room, scores[m])


@kernel
def meet(
    rates: Any, teams: Any, strengths: Any, ground: Any, key: Any, room: Any, own: Any, scores: Any
) -> None:
    """Score a match whose teams differ from run to run. `own` is room for each run's terms."""
    count, zero = np.uint32(len(strengths) // 2), np.float32(0)
    for r in range(teams.shape[1]):
        home, away, neutral = teams[0, r], teams[1, r], teams[2, r]
        own[0, r] = rates[0, neutral, home, away] + strengths[home, r]
        own[1, r] = rates[1, neutral, home, away] + strengths[away, r]
        own[2, r], own[3, r] = strengths[count + away, r], strengths[count + home, r]
        own[4, r] = ground[neutral, r]
    _sample((zero, own[0], own[2], own[4]), (zero, own[1], own[3], ground[2]), key, room, scores)
