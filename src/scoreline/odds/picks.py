"""Bets on a batch of grids, each with its own market: what they may pay, and how likely it is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scoreline.arrays import Bools, Floats, Ints
from scoreline.compiled import kernel
from scoreline.errors import SettingError
from scoreline.forecast import Forecast
from scoreline.forecast.payoffs import selections
from scoreline.markets import Market
from scoreline.markets.base import FULL_TIME, PERIODS, check_market

_SEVERAL = -1
_NEGLIGIBLE = 1e-9
# Some bets, and for each and each state: its chance, and the shares won and lost.
_Part = tuple[Ints, Floats, Floats, Floats]


class Picks(NamedTuple):
    """Bet i is `markets[kind[i]]` on the forecast's match `row[i]`."""

    row: Ints
    kind: Ints
    markets: Sequence[Market]
    lay: Bools  # a layer wins what a backer loses

    @classmethod
    def backing(cls, rows: ArrayLike, markets: Sequence[Market]) -> "Picks":
        """A backer's bet on each of these markets, on its row of a forecast."""
        kinds: dict[Market, int] = {}
        kind = np.array([kinds.setdefault(market, len(kinds)) for market in markets], np.int64)
        return cls(np.array(rows, np.int64), kind, [*kinds], np.zeros(len(kind), bool))


class States(NamedTuple):
    """A match's scorelines, merged where all its bets pay alike. Unused states have no chance."""

    match: Ints  # for each bet, its row in `chances`
    chances: Floats  # [match, state]
    won: Floats  # [bet, state]
    lost: Floats


def check_single(market: Market) -> None:
    check_market(market)
    if market.distinct()[1] is not None:
        raise SettingError("A bet has one line, not a list of them.")


def checked_picks(
    forecast: Forecast, bets: Sequence[tuple[int, Market, Any]]
) -> tuple[Picks, Sequence[Any]]:
    """A user's bets, and their odds as given."""
    if not all(isinstance(bet, Sequence) and len(bet) == 3 for bet in bets):
        raise SettingError("Give a list of bets, each as (match's position, market, odds).")
    rows, markets, odds = zip(*bets, strict=True)
    for row, market in zip(rows, markets, strict=True):
        check_single(market)
        if not (isinstance(row, int | np.integer) and 0 <= row < len(forecast)):
            raise SettingError(f"A bet's match is its position, from 0 to {len(forecast) - 1}.")
    return Picks.backing(rows, markets), odds


def expected_shares(forecast: Forecast, picks: Picks) -> tuple[Floats, Floats]:
    """The share of each bet's stake that is expected to win, and to lose."""
    shares = np.empty((2, len(picks.row)))
    for period, at, some in _by_period(picks, _periods(picks)):
        part = np.empty((2, len(at)))
        if period is None:
            used, match = _numbered(some.row)
            part[:] = [side[match, some.kind] for side in forecast[used].shares(some.markets)]
        else:
            for bets, rows, cells, table in _chunks(forecast, some, period):
                _expect(bets, rows, some.kind[bets], cells, table, part)
        shares[:, at] = part
    won, lost = np.where(picks.lay, shares[::-1], shares)
    return won, lost


def states(forecast: Forecast, picks: Picks) -> States:
    used, match = _numbered(picks.row)
    # A match whose bets are all on one period needs that period's grid alone.
    periods = _periods(picks)
    low, high = np.full(len(used), len(PERIODS)), np.full(len(used), _SEVERAL)
    np.minimum.at(low, match, periods)
    np.maximum.at(high, match, periods)
    parts = []
    for period, at, some in _by_period(picks, np.where(low == high, low, _SEVERAL)[match]):
        found = _grid_states(forecast, some, period) if period else _joint_states(forecast, some)
        parts += [(at[bets], chances, won, lost) for bets, chances, won, lost in found]
    most = max((part[1].shape[1] for part in parts), default=1)
    merged, (won, lost) = np.zeros((len(used), most)), np.zeros((2, len(match), most))
    for bets, chances, *shares in parts:
        merged[match[bets], : chances.shape[1]] = chances
        won[bets, : chances.shape[1]], lost[bets, : chances.shape[1]] = shares
    won[picks.lay], lost[picks.lay] = lost[picks.lay], won[picks.lay]
    return States(match, merged, won, lost)


def _numbered(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values among small numbers, in order, and each one's position among them."""
    present = np.bincount(values) > 0
    return np.flatnonzero(present), (present.cumsum() - 1)[values]


def _periods(picks: Picks) -> Ints:
    """The place in `PERIODS` of the one period whose score settles each bet, or `_SEVERAL`."""
    places = np.empty(len(picks.markets), np.int64)
    for periods, firsts, _, columns in selections(tuple(picks.markets)).groups():
        places[columns // 2] = _SEVERAL if firsts or periods[1:] else PERIODS.index(periods[0])
    return places[picks.kind]


def _by_period(picks: Picks, periods: Ints) -> Iterator[tuple[str | None, Ints, Picks]]:
    """Each period, or None for several, with the positions of its bets and those bets."""
    for place in np.flatnonzero(np.bincount(periods - _SEVERAL)) + _SEVERAL:
        at, some = np.flatnonzero(periods == place), picks
        if len(at) < len(periods):
            kinds, kind = _numbered(picks.kind[at])
            some = Picks(picks.row[at], kind, [picks.markets[n] for n in kinds], picks.lay[at])
        yield None if place == _SEVERAL else PERIODS[place], at, some


def _grid_states(forecast: Forecast, picks: Picks, period: str) -> Iterator[_Part]:
    # Two cells get the same sum of these unrelated numbers only if every bet pays alike on them.
    weights = np.sin(np.arange(1, 2 * len(picks.markets) + 1)).reshape(-1, 1, 2)
    codes: dict[int, Floats] = {}
    for bets, rows, cells, table in _chunks(forecast, picks, period):
        if (size := cells.shape[1]) not in codes:
            codes[size] = (weights @ table).reshape(-1, size)
        chances, example = np.zeros(cells.shape), np.zeros(cells.shape, np.int64)
        kind, work = picks.kind[bets], np.zeros((2, size))
        count = _merge(rows, kind, cells, codes[size], work, chances, example)
        cell = example[:, :count][rows] + 2 * size * kind[:, None]
        yield bets, chances[:, :count][rows], table.take(cell), table.take(cell + size)


def _joint_states(forecast: Forecast, picks: Picks) -> Iterator[_Part]:
    """From the half-time and final scores together, a match at a time."""
    order = np.argsort(picks.row, kind="stable")
    for bets in np.split(order, np.flatnonzero(np.diff(picks.row[order])) + 1):
        one = forecast[int(picks.row[bets[0]])]
        markets = [picks.markets[n] for n in picks.kind[bets]]
        if len(markets) == 1:
            (won,), (lost,) = (side[0] for side in one.shares(markets))
            yield bets, np.array([[won, lost, 1 - won - lost]]), np.eye(1, 3), np.eye(1, 3, 1)
            continue
        if not all(market.settles_from_scores for market in markets):
            raise SettingError("A bet on who scores first must be the only one on its match.")
        joint = one.joint()[0]
        goals = np.nonzero(joint > _NEGLIGIBLE)
        paid = np.array([m.shares((goals[2], goals[3]), (goals[0], goals[1])) for m in markets])
        patterns, state = np.unique(paid, axis=2, return_inverse=True)
        chances = np.bincount(state.ravel(), joint[goals]) / joint[goals].sum()
        yield bets, np.tile(chances, (len(bets), 1)), patterns[:, 0], patterns[:, 1]


def _chunks(
    forecast: Forecast, picks: Picks, period: str
) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
    """A few matches at a time: their bets, each one's row, a period's grids, and the payoffs."""
    # A chunk is as wide as its highest rate needs, so matches go in order of that, highest first.
    used, match = _numbered(picks.row)
    by_rate = np.argsort(-forecast.rates[:, used].max(axis=0))
    match = np.argsort(by_rate).astype(np.min_scalar_type(len(used)))[match]
    order = np.argsort(match, kind="stable")
    ascending = match[order].astype(np.int64)
    grids = replace(forecast, fixtures=None)[used[by_rate]]
    widest = table = np.empty((0, 0, 0))
    for rows, grid in (grids if period == FULL_TIME else grids.in_period(period)).chunks():
        start, width = rows.start or 0, grid.shape[1]
        if width > widest.shape[1]:
            widest = selections(tuple(picks.markets)).table(width, (period,))
            widest = widest.reshape(-1, width, width)
        if table.shape[2] != width * width:
            table = widest[:, :width, :width].copy().reshape(-1, 2, width * width)
        at = slice(*ascending.searchsorted([start, start + len(grid)]))
        yield order[at], ascending[at] - start, grid.reshape(len(grid), -1), table


@kernel
def _expect(bets: Ints, rows: Ints, kind: Ints, cells: Floats, table: Floats, out: Floats) -> None:
    for i in range(len(bets)):
        grid, shares = cells[rows[i]], table[kind[i]]
        won = lost = 0.0
        for cell in range(len(grid)):
            won += grid[cell] * shares[0, cell]
            lost += grid[cell] * shares[1, cell]
        out[0, bets[i]], out[1, bets[i]] = won, lost


@kernel
def _merge(
    rows: Ints, kind: Ints, cells: Floats, codes: Floats, work: Floats, out: Floats, example: Ints
) -> int:
    """Fill in each state's chance and one of its cells. Gives the most states of any match."""
    pattern, seen, most = work[0], work[1], 1
    for i in range(len(rows)):
        row, code = rows[i], codes[kind[i]]
        for cell in range(len(pattern)):
            pattern[cell] += code[cell]
        if i + 1 < len(rows) and rows[i + 1] == row:
            continue
        count, state, run, last, grid = 0, 0, 0.0, np.nan, cells[row]
        for cell in range(len(pattern)):
            if pattern[cell] != last:  # neighbouring cells are mostly of one state
                out[row, state] += run
                state, run, last = 0, 0.0, pattern[cell]
                seen[count] = last
                while state < count and seen[state] != last:
                    state += 1
                example[row, state] = cell
                count += state == count
            run += grid[cell]
            pattern[cell] = 0.0
        out[row, state] += run
        most = count if count > most else most
    return most
