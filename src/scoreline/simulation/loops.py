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
    """Score each fixture. The rows of `plan` are its home team, away team, neutral and period.

    `room` holds two rows of scratch space, the runs' seeds, and the lattice's table and size.
    """
    (index, chance, lanes, table, size), u, f = room, np.uint32, np.float32
    x_most, y_most, row, width = f(size[0] - 1), f(size[1] - 1), u(size[1]), u(size[2])
    teams, mask = strengths.shape[1] // 2, u(width - u(1))
    own, away_ground = u(mask << u(6) | mask), ground[2]
    for m in range(len(scores)):
        now, home_ground, key, out = strengths[plan[3, m]], ground[plan[2, m]], keys[m], scores[m]
        home_rate, home_attack, home_defence = rates[0, m], now[plan[0, m]], now[teams + plan[0, m]]
        away_rate, away_attack, away_defence = rates[1, m], now[plan[1, m]], now[teams + plan[1, m]]
        for r in range(len(out)):
            i = _node(home_rate + home_attack[r] + away_defence[r] + home_ground[r], x_most)
            j = _node(away_rate + away_attack[r] + home_defence[r] + away_ground[r], y_most)
            chance[r] = draw = mix(lanes[r], key)
            home, away = u(u(draw >> u(6)) & mask), u(draw & mask)
            index[r] = u(u(u(u(u(i * row) + j) * width) + home) * width) + away
        for r in range(len(out)):  # apart, so that the loops on either side vectorise
            index[r] = table[index[r]]
        for r in range(len(out)):
            kept = u(chance[r] | u(4095)) < u(index[r] & u(0xFFFFF000))
            out[r] = chance[r] & own if kept else index[r] & u(4095)


@inner
def _node(place: Any, last: Any) -> Any:
    above = place if place > 0 else np.float32(0)
    return np.uint32(np.int32(above if above < last else last))


@kernel
def pair_off(rates: Any, teams: Any, strengths: Any, ground: Any, pair: Any, own: Any) -> None:
    """Copy each run's two teams to the strengths and ground of a league of two, with the rates."""
    count = np.uint32(len(strengths) // 2)
    for r in range(teams.shape[1]):
        home, away, neutral = teams[0, r], teams[1, r], teams[2, r]
        pair[0, r] = rates[0, neutral, home, away] + strengths[home, r]
        pair[1, r] = rates[1, neutral, home, away] + strengths[away, r]
        pair[2, r], pair[3, r] = strengths[count + home, r], strengths[count + away, r]
        own[0, r], own[2, r] = ground[neutral, r], ground[2, r]
