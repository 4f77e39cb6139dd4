"""How a few hundred matches may go from here: the distributions that halves and in-play need."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.errors import SettingError
from scoreline.families import IndependentPoisson
from scoreline.markets.base import FIRST_HALF, FULL_TIME, PERIODS, REST
from scoreline.process import conditional
from scoreline.process.effects import effects
from scoreline.process.shape import factors, reshape_all
from scoreline.process.state import UNKNOWN, MatchState
from scoreline.process.stepping import workspace

MOST_RATE = 12.0
_MOST_WIDTH = 96
_POISSON = IndependentPoisson()
Listed = tuple[Ints, Floats]  # each path's cell in the grid of every period; its probability


class Paths:
    """Grids are [match, home goals, away goals], all of one `width`."""

    def __init__(self, grid: Floats, rates: Floats, state: MatchState) -> None:
        """`grid` is the pre-match forecast, and `rates` [side, match] are near its means."""
        if not rates.max(initial=0) <= MOST_RATE or grid.shape[1] > _MOST_WIDTH:
            raise SettingError(
                f"Halves and in-play prices are for rates of up to {MOST_RATE:g} goals a side, "
                f"with ordinary tails. This forecast has a rate of {rates.max():.3g}."
            )
        self.state, count, width = state, len(grid), grid.shape[1]
        players = state.red_cards[:, 1] - state.red_cards[:, 0]
        windows = np.empty(count, dtype=np.int64)
        self._matches = conditional.Matches(
            rates.T.copy(), state.time, state.score, players, state.half_time, windows
        )
        conditional.set_windows(effects(), self._matches, width)
        self._widest = int(windows.max(initial=0))
        reach = int((windows[:, None] + state.score).max(initial=2))
        # One match's updates share their payoffs if they have few widths between them.
        self.width = reach + (-reach % 4 if count == 1 and reach != width else 0)
        # Only the scores that can be reached in play are needed, and only up to a constant.
        own = _POISSON.grid(rates, rates[:0], min(width, reach))
        reshape_all(factors(), rates, own)
        shape = count, self.width, self.width
        self._weights, self.final = np.empty(shape), np.zeros(shape)
        grids = np.ascontiguousarray(grid), own
        conditional.set_weights(
            effects(), self._matches, grids, self._room, self._weights, self.final
        )

    @property
    def _room(self) -> tuple[Floats, Floats]:
        """New each time, as threads may price one forecast together."""
        return workspace(self._widest)

    def grid(self, period: str) -> Floats:
        """The goals of one period."""
        if period == FULL_TIME:
            return self.final
        if period == REST:
            return self.from_now(self.final)
        self.need_half_time()
        grid = np.zeros(self.final.shape)
        if period == FIRST_HALF:
            conditional.fill_half_time(effects(), self._matches, self._weights, self._room, grid)
            return grid
        for own, (cells, chances) in zip(grid, self.listed(), strict=True):
            own.ravel()[:] = np.bincount(cells[:, PERIODS.index(period)], chances, own.size)
        return grid

    def from_now(self, final: Floats) -> Floats:
        """Final scores, less the present ones."""
        grid = np.zeros(final.shape)
        for own, whole, (home, away) in zip(grid, final, self.state.score.tolist(), strict=True):
            own[: self.width - home, : self.width - away] = whole[home:, away:]
        return grid

    def final_without(self, barred: Ints) -> Floats:
        """The final scores of the paths in which no barred side scores next."""
        grid = np.zeros(self.final.shape)
        conditional.fill_barred(effects(), self._matches, self._weights, barred, self._room, grid)
        return grid

    def listed(self, barred: Ints | None = None, halves: bool = True) -> Iterator[Listed]:
        """Each match's paths. `barred` is [next goal / second half's first goal, match].

        Without `halves`, the cells of the two halves may be wrong.
        """
        if halves:
            self.need_half_time()
        if barred is None and len(self.final) == 1:
            return iter(self._only)
        return self._listed(np.zeros((2, len(self.final)), np.int64) if barred is None else barred)

    @cached_property
    def _only(self) -> list[Listed]:
        return list(self._listed(np.zeros((2, 1), dtype=np.int64)))

    def _listed(self, barred: Ints) -> Iterator[Listed]:
        """The arrays of one match are written over by the next."""
        most, room = (self._widest * (self._widest + 1) // 2) ** 2, self._room
        cells, chances = np.empty((most, len(PERIODS)), dtype=np.uint16), np.empty(most)
        first = np.empty((self._widest, self._widest))
        for i, bars in enumerate(zip(*barred.tolist(), strict=True)):
            count = conditional.list_paths(
                effects(), self._matches, i, self._weights, bars, room, first, cells, chances
            )
            yield cells[:count], chances[:count]

    @cached_property
    def knows_half_time(self) -> bool:
        """Whether each match is in its first half, or has its half-time score."""
        return not (self.state.second_half & (self.state.half_time[:, 0] == UNKNOWN)).any()

    def need_half_time(self) -> None:
        if not self.knows_half_time:
            raise SettingError(
                "In the second half, a market on either half needs the half-time score. "
                "Give it as half_time=(home, away), or --half-time 1-0."
            )
