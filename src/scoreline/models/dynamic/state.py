"""All that the filter knows, and the one way to run it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.models.dynamic import parameters
from scoreline.models.dynamic.evidence import Rows
from scoreline.models.dynamic.filtering import run_filter
from scoreline.models.dynamic.layout import Layout
from scoreline.models.dynamic.records import (
    BASE,
    DOMESTIC,
    LANES,
    LEVEL,
    NATIONAL,
    NEVER,
    NEWCOMER,
    PLACED,
    POOL,
    SUPREMACY,
    TEAM,
    TERMS,
    TRANSITION,
    UNPRICED,
    Records,
    columns_of,
    empty,
    fill,
)
from scoreline.models.dynamic.tie_state import TieState

_LEAGUE_PARTS, _OPEN_PARTS = (3, 2, 0), (1, 1, 0)
_NO_TRAIL = np.empty((0, 2, 2))
_FROM_LAYOUT = ("tier", "start", "capacity", "parts", "above", "below")


class Pass(NamedTuple):
    """What a run gives. The sides of ties, and of any rows to describe, are at their slots."""

    expected: Floats  # [row, channel or variance]
    domestic: Records
    placed: Records


@dataclass(frozen=True, eq=False)
class State:
    teams: Records  # the last one stands for any team that has not played
    pools: Records
    seated: Ints  # at a pool's start + a seat: the team there, or −1
    covariance: Floats  # [channel, a pool's start + its row, its column]
    table: Records
    abroad: TieState
    values: Mapping[str, float]  # the parameters behind `table`

    @classmethod
    def prior(cls, layout: Layout, values: Mapping[str, float]) -> "State":
        table = parameters.DOMESTIC.table(values)
        teams, pools = empty(len(layout.teams) + 1, TEAM), empty(len(layout.seats), POOL)
        teams.pool = teams.seat = -1
        teams.day = teams.priced_day = pools.day = pools.priced_day = NEVER
        league = np.arange(len(pools)) < len(layout.competitions)
        parts = np.where(league[:, None], _LEAGUE_PARTS, _OPEN_PARTS)
        sizes = TERMS + layout.seats * parts.max(axis=1)
        pools.league, pools.parts, pools.capacity = league, parts, layout.seats
        pools.start = start = np.cumsum(sizes) - sizes
        pools.tier = tiers = np.append(layout.tiers, [np.nan] * len(layout.countries))
        pools.above[league], pools.below[league] = layout.adjacent.T
        given = table[np.where(league, UNPRICED, NATIONAL)]
        mean, variance = given.shared_mean.copy(), given.shared_variance.copy()
        # A level is stated for each tier below the top.
        mean[:, SUPREMACY, LEVEL] *= np.where(league, np.nan_to_num(tiers - 1), 0)
        lower = given[tiers > 1, SUPREMACY]
        mean[tiers > 1, SUPREMACY, NEWCOMER] += lower.lower_newcomer_shift
        variance[tiers > 1, SUPREMACY, NEWCOMER] = lower.lower_newcomer_variance
        pools.value = mean
        covariance = np.zeros((3, sizes.sum(), -(-sizes.max() // LANES) * LANES))
        terms = np.arange(BASE, TERMS)
        covariance[:, start[:, None] + terms, terms] = variance.transpose(1, 0, 2)
        seated, abroad = np.full(sizes.sum(), -1), TieState.prior(layout, values)
        return cls(teams, pools, seated, covariance, table, abroad, values)

    @property
    def matches(self) -> Ints:
        """Each team's, at home and abroad."""
        return np.asarray(self.teams.matches + self.abroad.clubs.matches)

    def run(
        self,
        rows: Rows,
        order: Ints | None = None,
        trail: Floats = _NO_TRAIL,
        steps: Records | None = None,
        describe: bool = False,
    ) -> Pass:
        """Rows with evidence change the state, and others only read it.

        With `describe`, the rows without evidence have the last slots, in their order.
        """
        count, abroad = len(rows.fixtures), rows.fixtures.abroad
        order = np.arange(count) if order is None else order
        wanted = abroad.copy()
        wanted[len(rows.evidence) :] |= describe
        rows.fixtures.slot = np.cumsum(wanted) * wanted
        expected, domestic = np.empty((count, 4)), empty((wanted.sum() + 1, 2), DOMESTIC)
        run_filter(
            order,
            rows.fixtures,
            rows.sides,
            rows.evidence,
            rows.zones,
            self.teams,
            self.pools,
            self.seated,
            self.covariance,
            self.table,
            empty((1, 2), TRANSITION) if steps is None else steps,
            np.zeros((2, self.covariance.shape[2])),
            expected,
            trail,
            domestic,
        )
        if not abroad.any():
            return Pass(expected, domestic, empty(0, PLACED))
        placed = self.abroad.run(rows, order[abroad[order]], domestic, self.table, expected)
        return Pass(expected, domestic, placed)

    def block(self, c: int, pool: Records) -> Floats:
        """A pool's whole covariance on one channel."""
        size = TERMS + pool.seats * pool.parts[c]
        lower = self.covariance[c, pool.start : pool.start + size, :size]
        return np.where(np.tri(size, dtype=bool), lower, lower.T)

    def saved(self) -> dict[str, Any]:
        blocks = [self.block(c, pool).ravel() for pool in self.pools for c in range(3)]
        return {
            "teams": columns_of(self.teams),
            "pools": columns_of(self.pools, _FROM_LAYOUT),
            "seated": self.seated,
            "covariance": np.concatenate(blocks),
            "abroad": self.abroad.saved() if self.abroad.cups.matches.any() else None,
        }

    def load(self, saved: dict[str, Any]) -> None:
        """Take what `saved` gave, into a prior state of the same layout."""
        teams, pools = self.teams, self.pools
        fill(teams, saved["teams"])
        fill(pools, saved["pools"], _FROM_LAYOUT)
        if saved.get("abroad"):
            self.abroad.load(saved["abroad"])
        self.seated[:] = saved["seated"]
        # Compiled loops do not check their indices.
        sound = (
            ((pools.seats >= 0) & (pools.seats <= pools.capacity)).all()
            and ((self.seated >= -1) & (self.seated < len(teams))).all()
            and ((teams.pool >= -1) & (teams.pool < len(pools))).all()
            and (teams.seat < pools.seats[teams.pool].clip(0)).all()
        )
        if not sound:
            raise ValueError("a team sits outside its pool")
        at = 0
        for pool in pools:
            for c, size in enumerate(TERMS + pool.seats * pool.parts):
                block = saved["covariance"][at : at + size * size].reshape(size, size)
                self.covariance[c, pool.start : pool.start + size, :size] = block
                at += size * size
