"""Some teams' strengths as they will stand at their next match, with their joint error."""

from collections.abc import Iterator

import numpy as np

from scoreline.arrays import Bools, Floats, Ints
from scoreline.models.dynamic.evidence import Rows
from scoreline.models.dynamic.records import (
    BASE,
    LEVEL,
    NEWCOMER,
    SLOW,
    SUPREMACY,
    TERMS,
    TOTAL,
    TRANSITION,
    VENUE,
    Records,
    empty,
)
from scoreline.models.dynamic.state import State

_ACTIVE = 300  # days, within which a team must have played to count towards its pool's average
_HALF_SEASON = 140


class Strengths:
    """`mean` is [quality / style, team]. Where `abroad` is set, quality is on the scale of ties.

    With `across_only`, teams of one country's leagues are left on the scale of those leagues.
    """

    def __init__(self, state: State, rows: Rows, today: float, across_only: bool) -> None:
        self.state, self.today, self._across = state, today, across_only
        who, ties = rows.sides.team[:, 0], state.abroad
        self.origin: Ints = rows.sides.country[:, 0]
        tied = ties.clubs.matches[who] > 0
        self.abroad: Bools = tied | (ties.countries.matches[self.origin] > 0)
        only_in_ties = tied & (state.teams.matches[who] == 0)
        if across_only and len(set(self.origin.tolist())) == 1 and not only_in_ties.any():
            self.abroad[:] = False
        elif across_only:
            self.abroad[:] = self.abroad.any()
        rows.fixtures.abroad = self.abroad
        steps = empty((len(who), 2), TRANSITION)
        done = state.run(rows, steps=steps, describe=True)
        self._steps, self._teams, domestic = steps[:, 0], state.teams[who], done.domestic[1:, 0]
        self.pool: Ints = self._steps.pool
        self.matches: Ints = state.matches[who]
        self._day = np.maximum(self._teams.day, ties.clubs.day[who])
        self._at_home = ~self.abroad | (domestic.rated == 1)  # whether its pool describes it
        self.mean: Floats = domestic.strength.T * self._at_home
        self.placed: Records = done.placed[1:, 0] if self.abroad.any() else None
        if self.placed is not None:
            self.mean[SUPREMACY, self.abroad] = self.placed.strength[self.abroad, SUPREMACY]

    def average_match(self) -> Floats:
        """[pool, channel]: the shared terms, with the mean effects of two present members."""
        average: Floats = self.state.pools.value[:, :, BASE].copy()
        for pool in np.unique(self.pool):
            members = self.current(self.pool == pool)
            average[pool, SUPREMACY] += 2 * self._steps.value[members, SUPREMACY, VENUE].mean()
            average[pool, TOTAL] += 2 * self.mean[TOTAL, members].mean()
        return average

    def variances(self) -> Floats:
        """[quality / style, team]: that of each team's distance from its pool's mean."""
        variance = np.zeros_like(self.mean)
        for at, c, covariance in self._blocks():
            weights, own = self._mean_weights(at), covariance[:-1, :-1]
            variance[c, at] = own.diagonal() - 2 * own @ weights + weights @ own @ weights
        return variance

    def errors(self) -> Floats:
        """The covariance of attacks, defences and home advantage, as `Uncertainty` has them."""
        n = len(self.pool)
        covariance: Floats = np.zeros((2 * n + 1, 2 * n + 1))
        commonest = np.bincount(self.pool).argmax()
        for at, c, block in self._blocks():
            loading = np.zeros((2 * n + 1, len(at) + 1))
            own = np.arange(len(at))
            loading[at, own], loading[n + at, own] = (0.5, -0.5) if c == SUPREMACY else (1, 1)
            if c == TOTAL:
                loading[at, -1] = 1
            elif self.pool[at[0]] == commonest:
                loading[at, -1], loading[-1, -1] = -0.5, 1
            covariance += loading @ block @ loading.T
        if self.placed is not None:
            quality = self.state.abroad.errors(self.placed, self.origin)
            covariance[:-1, :-1] += np.kron([[0.25, -0.25], [-0.25, 0.25]], quality)
        return covariance

    def drift(self) -> Floats:
        """The daily random walk that moves a strength as far in half a season as its parts do."""
        given = self.state.table[np.bincount(self._steps.regime).argmax(), :2]
        days, rate = given.days[:, :VENUE], given.drift[:, :VENUE]
        quality, style = (rate * days / 2 * -np.expm1(-2 * _HALF_SEASON / days)).sum(axis=1)
        opposed = np.array([[1.0, -1.0], [-1.0, 1.0]])
        return np.asarray((quality / 4 * opposed + style) / _HALF_SEASON)

    def current(self, among: Bools) -> Bools:
        """Those of some teams that are present members of their pools."""
        day = np.where(self.matches > 0, self._day, self.today)
        fresh = (self._steps.summer == 1) | (self.matches == 0)
        pools = self.state.pools
        member = (self._teams.season == pools.season[self.pool]) | (pools.league[self.pool] == 0)
        for current in (fresh, member & (day > day[among].max() - _ACTIVE)):
            if (among & current).sum() > among.sum() / 4:
                return np.asarray(among & current)
        return among

    def _mean_weights(self, at: Ints) -> Floats:
        among = np.zeros(len(self.pool), dtype=bool)
        among[at] = True
        weights = self.current(among)[at]
        # One or two teams are no mean to measure themselves against.
        return np.asarray(weights / weights.sum() * (weights.sum() > 2))

    def _blocks(self) -> Iterator[tuple[Ints, int, Floats]]:
        """For each pool and channel: its teams, and the covariance of them and of its base."""
        state = self.state
        for number in np.unique(self.pool[self._at_home]):
            at, pool = np.flatnonzero((self.pool == number) & self._at_home), state.pools[number]
            steps, teams = self._steps[at], self._teams[at]
            here = np.flatnonzero((steps.moved == 0) & (teams.seat >= 0))
            for c in (SUPREMACY, TOTAL):
                parts = min(pool.parts[c], VENUE)
                size = TERMS + pool.seats * pool.parts[c]
                loading = np.zeros((len(at) + 1, size))
                for k in range(parts):
                    column = TERMS + teams.seat[here] * pool.parts[c] + k
                    loading[here, column] = steps.keep[here, c, k]
                if self.placed is not None and c == SUPREMACY and self._across:
                    # The error that a whole league shares is counted in its country's level.
                    sitters = state.seated[pool.start : pool.start + pool.seats]
                    members = (sitters >= 0) & (state.teams.season[sitters] == pool.season)
                    slow = TERMS + np.flatnonzero(members) * pool.parts[c] + SLOW
                    loading[np.ix_(here, slow)] -= 1 / max(len(slow), 1)
                loading[:-1, LEVEL] = steps.on_level[:, c]
                loading[:-1, NEWCOMER], loading[-1, BASE] = steps.on_newcomer[:, c], 1
                held = teams.held[:, c, :parts].copy()
                elsewhere = np.flatnonzero(teams.seat >= 0)
                origin = state.pools[teams.pool[elsewhere]]
                slow = TERMS + teams.seat[elsewhere] * origin.parts[:, c] + SLOW
                held[elsewhere] = 0
                held[elsewhere, SLOW] = state.covariance[c, origin.start + slow, slow]
                held[here] = 0
                own = (held * steps.keep[:, c, :parts] ** 2 + steps.noise[:, c, :parts]).sum(axis=1)
                own += state.table.market_error[steps.regime, c]
                block = state.block(c, pool)
                yield at, c, loading @ block @ loading.T + np.diag(np.append(own, 0))
