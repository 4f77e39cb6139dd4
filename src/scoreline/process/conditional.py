"""The rest of a match, given its state and a pre-match grid of any shape.

Every path of the process is weighted by its final score's probability in that grid, over the same
score's probability under the process. At kick-off this gives the grid back, and at any moment all
markets come from one distribution.

A match's `weights` are for the goals still to come, and are scaled so that its paths sum to 1.
"""

from math import exp
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import inner, kernel
from scoreline.process.effects import LEAD, MOST_RED_CARDS, PHASES, Effects
from scoreline.process.stepping import backward, forward, read, set_rates, start, write

_TAIL = 1e-6  # in play, a window ends at a score this unlikely
_NEGLIGIBLE = 1e-13


class Matches(NamedTuple):
    """A row for each match."""

    rates: Floats  # [match, side], before the match
    time: Floats
    score: Ints
    players: Ints  # the home side's advantage
    half_time: Ints
    window: Ints  # each side scores fewer than so many more goals


@kernel
def set_windows(effects: Effects, matches: Matches, kickoff: int) -> None:
    """Fill in `window`. A match that has not started takes `kickoff`, the width of its grid."""
    for i in range(len(matches.time)):
        if _at_kickoff(matches, i):
            matches.window[i] = kickoff
            continue
        home = away = 0.0
        for phase in range(PHASES):
            length = max(effects.edges[phase + 1] - max(effects.edges[phase], matches.time[i]), 0.0)
            home += length * effects.factor[phase, MOST_RED_CARDS + matches.players[i], LEAD]
            away += length * effects.factor[phase, MOST_RED_CARDS - matches.players[i], LEAD]
        most = max(home * matches.rates[i, 0], away * matches.rates[i, 1])
        goals, chance = 0, exp(-most)
        while goals < 2 or goals <= most or chance > _TAIL:
            goals += 1
            chance *= most / goals
        matches.window[i] = goals


@kernel
def set_weights(
    effects: Effects,
    matches: Matches,
    grids: tuple[Floats, Floats],
    room: tuple[Floats, Floats],
    weights: Floats,
    final: Floats,
) -> None:
    """Fill in `weights` and the final scores. `grids` are the forecast's, then the process's."""
    (rates, work), (given, own) = room, grids
    for i in range(len(final)):
        n, home, away = matches.window[i], matches.score[i, 0], matches.score[i, 1]
        _set_rates(effects, matches, i, rates)
        start(work, n)
        forward(work, n, rates, effects.edges, home - away, (matches.time[i], 1.0), 0)
        if _at_kickoff(matches, i):
            _weigh_exactly(work, n, given[i], weights[i])
        else:
            _weigh(work, n, (home, away), given[i], own[i], weights[i])
        _normalise(work, n, (home, away), weights[i], final[i])


@inner
def _weigh_exactly(work: Floats, n: int, given: Floats, weights: Floats) -> None:
    """At kick-off the window holds the process's own grid, with no interpolation."""
    for x in range(n):
        for y in range(n):
            chance = read(work, n, x, y)
            weights[x, y] = given[x, y] / chance if chance > 1e-200 else 0.0


@inner
def _weigh(
    work: Floats, n: int, score: tuple[int, int], given: Floats, own: Floats, weights: Floats
) -> None:
    for x in range(n):
        for y in range(n):
            if read(work, n, x, y) < _NEGLIGIBLE:
                weights[np.uint64(x), np.uint64(y)] = 0.0
                continue
            u, v = score[0] + x, score[1] + y
            # A score beyond the end of either grid takes the ratio of a lower one.
            while u + v > 0 and (
                max(u, v) >= len(own) or not min(_at(given, u, v), _at(own, u, v)) > 0
            ):
                u, v = max(u - 1, 0), max(v - 1, 0)
            weights[np.uint64(x), np.uint64(y)] = max(_at(given, u, v) / _at(own, u, v), 1e-12)


@inner
def _at(grid: Floats, x: int, y: int) -> float:
    value: float = grid[np.uint64(x), np.uint64(y)]
    return value


@inner
def _normalise(
    work: Floats, n: int, score: tuple[int, int], weights: Floats, final: Floats
) -> None:
    total = 0.0
    for x in range(n):
        for y in range(n):
            total += _at(weights, x, y) * read(work, n, x, y)
    scale = 1 / total
    for x in range(n):
        for y in range(n):
            weights[np.uint64(x), np.uint64(y)] = weight = _at(weights, x, y) * scale
            final[np.uint64(score[0] + x), np.uint64(score[1] + y)] = weight * read(work, n, x, y)


@kernel
def fill_barred(
    effects: Effects,
    matches: Matches,
    weights: Floats,
    barred: Ints,
    room: tuple[Floats, Floats],
    final: Floats,
) -> None:
    """The final scores of the paths in which no `barred` side scores next."""
    rates, work = room
    for i in range(len(final)):
        n, (home, away) = matches.window[i], matches.score[i]
        _set_rates(effects, matches, i, rates)
        start(work, n)
        forward(work, n, rates, effects.edges, home - away, (matches.time[i], 1.0), barred[i])
        for x in range(n):
            for y in range(n):
                final[i, home + x, away + y] = weights[i, x, y] * read(work, n, x, y)


@kernel
def fill_half_time(
    effects: Effects, matches: Matches, weights: Floats, room: tuple[Floats, Floats], out: Floats
) -> None:
    rates, work = room
    half = effects.edges[1]
    for i in range(len(out)):
        n, (home, away) = matches.window[i], matches.score[i]
        if matches.time[i] >= half:
            out[i, matches.half_time[i, 0], matches.half_time[i, 1]] = 1.0
            continue
        _set_rates(effects, matches, i, rates)
        start(work, n)
        forward(work, n, rates, effects.edges, home - away, (matches.time[i], half), 0)
        for x in range(n):
            for y in range(n):
                out[i, home + x, away + y] = read(work, n, x, y)
                write(work, n, x, y, weights[i, x, y])
        backward(work, n, rates, effects.edges, home - away, half)
        for x in range(n):
            for y in range(n):
                out[i, home + x, away + y] *= read(work, n, x, y)


@kernel
def list_paths(
    effects: Effects,
    matches: Matches,
    i: int,
    weights: Floats,
    barred: tuple[int, int],
    room: tuple[Floats, Floats],
    first: Floats,
    cells: Ints,
    chances: Floats,
) -> int:
    """List one match's pairs of half-time and final scores, and return how many there are.

    `cells` is [path, full time / first half / second half / from now], as places in a grid as wide
    as `weights`. `barred` is for the next goal, then for the first of a second half yet to start.
    `first` is room for the half-time scores.
    """
    rates, work = room
    n, (home, away), width = matches.window[i], matches.score[i], weights.shape[1]
    half, time, now = effects.edges[1], matches.time[i], home * width + away
    _set_rates(effects, matches, i, rates)
    start(work, n)
    forward(work, n, rates, effects.edges, home - away, (time, half), barred[0])
    count = 0
    for x in range(n):
        for y in range(n):
            first[x, y] = read(work, n, x, y)
    # The second half depends on the half-time lead alone, unless the next goal is still to come.
    for lead in range(1 - n, n):
        stepped = -1
        for x in range(max(lead, 0), min(n, n + lead)):
            y = x - lead
            if first[x, y] < _NEGLIGIBLE:
                continue
            bars = barred[1] | (barred[0] if x + y == 0 else 0)
            if bars != stepped:
                span, stepped = (max(time, half), 1.0), bars
                start(work, n)
                forward(work, n, rates, effects.edges, home - away + lead, span, bars)
            interval = now + x * width + y
            if time >= half:
                interval = matches.half_time[i, 0] * width + matches.half_time[i, 1]
            for u in range(n - x):
                for v in range(n - y):
                    chance = first[x, y] * read(work, n, u, v) * weights[i, x + u, y + v]
                    if chance > _NEGLIGIBLE:
                        rest = (x + u) * width + y + v
                        cells[count, 0], cells[count, 1] = now + rest, interval
                        cells[count, 2], cells[count, 3] = now + rest - interval, rest
                        chances[count] = chance
                        count += 1
    return count


@inner
def _at_kickoff(matches: Matches, i: int) -> bool:
    goals = matches.score[i, 0] + matches.score[i, 1]
    return bool(matches.time[i] == 0 and goals == 0 and matches.players[i] == 0)


@inner
def _set_rates(effects: Effects, matches: Matches, i: int, rates: Floats) -> None:
    lead = matches.score[i, 0] - matches.score[i, 1]
    set_rates(effects, matches.rates[i, 0], matches.rates[i, 1], lead, matches.players[i], rates)
