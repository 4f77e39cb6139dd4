"""Sampling match scores from a fit. Each run has its own draw of the teams' strengths."""

import copy
from collections.abc import Mapping, Sequence
from functools import cache
from math import log
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.errors import TeamError
from scoreline.history.moments import DAY, to_micros
from scoreline.inference.mixture import Mixture
from scoreline.models.base import Fit
from scoreline.rules.matches import sides_of
from scoreline.rules.tally import Scores
from scoreline.simulation import loops
from scoreline.simulation.lattice import STEP, Lattice

EXTRA_TIME = log(1 / 3)
_PERIOD_DAYS = 100  # days for which a drifting strength is held
_PAIR_PLAN = np.array([[0], [1], [0], [0]])  # team 0 at home to team 1
_GOLDEN = (5**0.5 - 1) / 2


class MatchSampler:
    """Goal rates and their uncertainty, arranged for sampling.

    `fixtures` are played in every run. With `ties`, from `every_pairing`, any two teams
    can also meet in a knockout. `countries` says where clubs are from.
    """

    def __init__(
        self,
        fit: Fit,
        teams: list[str],
        competition: str,
        fixtures: Sequence[pl.DataFrame],
        ties: pl.DataFrame | None,
        countries: Mapping[str, str] | None = None,
    ) -> None:
        fit, names = _with_newcomers(fit, teams, competition)
        self.teams, count = teams, len(teams)
        self.newcomers = [t for t in teams if names[t] not in fit.roster.component]
        frames = fixtures if ties is None else [*fixtures, ties]
        frames = [frame for frame in frames if frame.height]
        if countries:
            origins = pl.col("home", "away").replace_strict(countries, default=None)
            frames = [frame.with_columns(origins.name.suffix("_country")) for frame in frames]
        renamed = pl.col("home", "away").replace({a: b for a, b in names.items() if a != b})
        same = list(names.values()) == teams
        forecasts = [fit.predict(f if same else f.with_columns(renamed)) for f in frames]
        rates = np.log(np.hstack([forecast.rates for forecast in forecasts]))
        shape = np.median(np.hstack([forecast.shape for forecast in forecasts]), axis=1)
        sides = np.hstack([sides_of(frame, teams) for frame in frames])
        neutral = np.concatenate([frame["neutral"].to_numpy() for frame in frames])
        days = np.concatenate([frame["date"].to_physical().to_numpy() for frame in frames])
        ahead = np.maximum(days - to_micros(fit.roster.learned_until) / DAY, 0.0)
        listed = sum(frame.height for frame in fixtures)

        uncertainty = fit.uncertainty(list(names.values()))
        errors, drift = uncertainty.errors, uncertainty.drift
        period, middles = (
            _drift_steps(ahead, listed) if drift.any() else (np.zeros_like(days), [0.0])
        )
        covariance = errors.covariance
        attack, defence = sides, count + sides[::-1]
        variance = covariance[attack, attack] + covariance[defence, defence]
        variance += 2 * covariance[attack, defence] + covariance[-1, -1] + drift.trace() * ahead
        sd = np.sqrt(np.maximum(variance, 0.0))
        low = (rates - 4.5 * sd).min(axis=1) + (0.0 if ties is None else EXTRA_TIME)
        high, usual = (rates + 4.5 * sd).max(axis=1), float((rates + sd).max())
        self.lattice = Lattice.spanning(forecasts[0].family, shape, low, high, usual)
        placed = self.lattice.place(rates)
        self.rates = np.ascontiguousarray(placed[:, :listed])
        self.plan = np.vstack([sides, neutral, period])[:, :listed].astype(np.int64, order="C")
        self.tie_rates = np.zeros((2, 2, count, count), dtype=np.float32)
        at = neutral[listed:].astype(int), *sides[:, listed:]
        self.tie_rates[:, at[0], at[1], at[2]] = placed[:, listed:]

        self.weights = np.cumsum(errors.weights)
        self.means = (errors.means / STEP).astype(np.float32)
        # The drift up to the first period is added to the fit's errors. Later periods add steps.
        first = np.pad(np.kron(drift * middles[0], np.eye(count)), (0, 1))
        roots = Mixture(errors.weights, errors.means, errors.covariances + first).roots
        self.roots = np.ascontiguousarray(roots / STEP, dtype=np.float32)
        root = Mixture.gaussian(np.zeros(2), drift).roots[0] / STEP
        self.steps = (np.sqrt(np.diff(middles))[:, None, None] * root).astype(np.float32)


class Block:
    """A batch of runs, whose random draws depend only on the seed and the block's number."""

    def __init__(self, sampler: MatchSampler, seed: int, number: int, runs: int) -> None:
        self.sampler, self.runs = sampler, runs
        self.rng = np.random.default_rng([seed, number])
        self.lanes = self.keys(runs)
        size, periods = sampler.means.shape[1], len(sampler.steps) + 1
        normals = np.empty((periods * (size + 1), runs), dtype=np.float32)
        index, chance = np.empty((2, runs), dtype=np.uint32)
        self._room = index, chance, self.lanes, sampler.lattice.table, sampler.lattice.size
        loops.fill_normals(_quantiles(), self.lanes, self.keys(len(normals) // 2), index, normals)
        # A golden-ratio sequence picks mixture components with less noise than random draws.
        groups = np.arange(-(-runs // loops.GROUP)) + number * 4096 + seed % 4096
        component = sampler.weights[:-1].searchsorted((groups * _GOLDEN) % 1)
        self.strengths = np.empty((periods, size - 1, runs), dtype=np.float32)
        # Rows: what is added to the home rate at home and on neutral ground; to the away rate.
        self.ground = self.rng.random((3, runs), dtype=np.float32)
        loops.fill_strengths(
            sampler.means,
            sampler.roots,
            component,
            sampler.steps,
            normals,
            self.strengths,
            self.ground,
        )

    def keys(self, count: int) -> Any:
        return self.rng.bit_generator.random_raw(count // 2 + 1).view(np.uint32)[:count]

    def toss(self) -> Bools:
        """A fair coin for each run."""
        return np.asarray(self.keys(self.runs) >= 1 << 31)

    def play(self, rows: slice = slice(None)) -> Scores:
        """Scores [fixture, run]."""
        rates, plan = self.sampler.rates[:, rows].copy(), self.sampler.plan[:, rows].copy()
        return self._scores(rates, plan, self.strengths, self.ground)

    def meet(self, home: Ints, away: Ints, neutral: Bools, extra_time: bool = False) -> Ints:
        """Goals (2, runs) of a match whose teams differ from run to run."""
        teams = np.array([home, away, neutral], dtype=np.uint32)
        pair, ground = np.empty((1, 4, self.runs), dtype=np.float32), np.empty_like(self.ground)
        loops.pair_off(
            self.sampler.tie_rates, teams, self.strengths[-1], self.ground, pair[0], ground
        )
        shift = np.full((2, 1), extra_time * EXTRA_TIME / STEP, dtype=np.float32)
        [scores] = self._scores(shift, _PAIR_PLAN, pair, ground)
        return np.array([scores >> 6, scores & 63], dtype=np.int16)

    def _scores(self, rates: Any, plan: Ints, strengths: Any, ground: Any) -> Scores:
        scores = np.empty((plan.shape[1], self.runs), dtype=np.uint16)
        loops.play(rates, plan, strengths, ground, self.keys(len(scores)), self._room, scores)
        return scores


def _with_newcomers(fit: Fit, teams: list[str], competition: str) -> tuple[Fit, dict[str, str]]:
    """The fit's name for each team, and a copy of the fit that rates unknown teams as newcomers."""
    names, unrated = {}, {}
    for team in teams:
        try:
            names[team] = fit.roster.resolve(team)
        except TeamError:
            names[team], unrated[team] = team, competition
    return with_roster(fit, listed=unrated) if unrated else fit, names


def with_roster(fit: Fit, **more: dict[str, Any]) -> Fit:
    """A copy of the fit, with more entries in some of its roster's mappings."""
    fit = copy.copy(fit)
    fit.roster = copy.copy(fit.roster)
    for name, entries in more.items():
        setattr(fit.roster, name, getattr(fit.roster, name) | entries)
    return fit


def _drift_steps(ahead: Floats, listed: int) -> tuple[Ints, Floats]:
    """A random walk in a few steps: each fixture's period, and each period's mean day."""
    days = ahead[: listed + 1]  # all ties have one date
    count = min(int(np.ptp(days) // _PERIOD_DAYS) + 1, 4)
    period = np.minimum((ahead - days.min()) * count // (np.ptp(days) + 1), count - 1)
    period = np.unique(period[: len(days)]).searchsorted(period).clip(max=count - 1)
    own = period[: len(days)]
    return period, np.bincount(own, days) / np.bincount(own)


@cache
def _quantiles() -> Any:
    """2¹³ equally likely values of a standard normal, with a variance of exactly 1."""
    half = np.array([NormalDist().inv_cdf((k + 0.5) / 8192) for k in range(4096)])
    return (np.concatenate([half, -half]) / np.sqrt(np.mean(half**2))).astype(np.float32)
