"""One country's clubs through the seasons: strengths drift, matches are played, clubs move."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.errors import check_range, check_whole
from scoreline.forecast import Forecast
from scoreline.synthetic.calendar import Calendar, opening_day

# Clubs that score more also concede less.
_CORRELATION = -0.6
_MIXING = np.array([[1, 0], [_CORRELATION, np.sqrt(1 - _CORRELATION**2)]])
_WEEKS_A_YEAR = 52


@dataclass(frozen=True)
class Season:
    """What happened in one year, in every tier."""

    opening: date
    members: Ints  # (tiers, teams)
    strengths: Floats  # (weeks, 2, clubs): attack, defence
    teams: Ints  # (2, tiers, matches): home, away
    rates: Floats  # the same shape
    goals: Ints  # the same shape

    @property
    def name(self) -> str:
        return f"{self.opening.year}/{(self.opening.year + 1) % 100:02}"

    @property
    def clubs(self) -> int:
        return int(self.strengths.shape[-1])


@dataclass(frozen=True)
class Pyramid:
    """The settings of a country's leagues. A pool of clubs below the last tier plays no matches."""

    teams: int
    tiers: int
    promoted: int
    goals: float
    home_advantage: float
    rho: float
    spread: float
    drift: float
    tier_gap: float

    def __post_init__(self) -> None:
        check_whole("teams", self.teams, 2, 40)
        check_whole("tiers", self.tiers, 1, 10)
        check_whole("promoted", self.promoted, 0, self.teams // 2)
        for name, low, high in [
            ("goals", 0.5, 8),
            ("home_advantage", -1, 1),
            ("spread", 0, 0.6),
            ("drift", 0, 0.6),
            ("tier_gap", 0, 0.6),
        ]:
            check_range(name, getattr(self, name), low, high)

    @property
    def clubs(self) -> int:
        return self.tiers * self.teams + 2 * self.promoted

    @property
    def intercept(self) -> float:
        """The intercept at which the log-normal rates average `goals` a match."""
        return float(np.log(self.goals / (1 + np.exp(self.home_advantage))) - self.spread**2)

    def play(self, years: range, calendar: Calendar, rng: np.random.Generator) -> Iterator[Season]:
        # Places run from the top tier down to the pool below it. `ladder` has the club in each.
        ladder = np.arange(self.clubs)
        tier_of_place = np.minimum(ladder // self.teams, self.tiers)
        seen = self.tiers * self.teams
        level = np.outer([-self.tier_gap, self.tier_gap], tier_of_place)
        start = self.spread * _MIXING @ rng.standard_normal((2, self.clubs))
        now = level + start - start.mean(1, keepdims=True)

        for year in years:
            strengths = self._random_walk(now, level[:, ladder.argsort()], rng)
            now = strengths[-1]
            members = rng.permuted(ladder[:seen].reshape(self.tiers, self.teams), axis=1)
            teams = members[:, calendar.sides].swapaxes(0, 1)
            week = calendar.day // 7
            log_rates = self.intercept + strengths[week, 0, teams] + strengths[week, 1, teams[::-1]]
            log_rates[0] += self.home_advantage
            rates = np.exp(log_rates)
            scores = Forecast.from_rates(rates[0].ravel(), rates[1].ravel(), self.rho).sample(rng)
            goals = scores.reshape(rates.shape)
            yield Season(opening_day(year), members, strengths[:-1], teams, rates, goals)

            key = _ranking_key(teams, goals, self.clubs)
            key[ladder[seen:]] = (now[0] - now[1])[ladder[seen:]]
            ladder = ladder[np.lexsort((rng.random(self.clubs), -key[ladder], tier_of_place))]
            for border in range(self.teams, seen + 1, self.teams):
                moving = slice(border - self.promoted, border + self.promoted)
                ladder[moving] = ladder[moving][::-1].copy()

    def _random_walk(self, start: Floats, level: Floats, rng: np.random.Generator) -> Floats:
        """A year of weekly steps, pulled to the tier's level just enough to keep the spread."""
        step = self.drift / np.sqrt(_WEEKS_A_YEAR)
        if step == 0:
            return np.broadcast_to(start, (_WEEKS_A_YEAR + 1, *start.shape))
        kept = np.sqrt(1 - (step / max(step, self.spread)) ** 2)
        path = step * _MIXING @ rng.standard_normal((_WEEKS_A_YEAR + 1, *start.shape))
        path[0] = start - level
        for week in range(_WEEKS_A_YEAR):
            path[week + 1] += kept * path[week]
        return np.asarray(level + path)


def _ranking_key(teams: Ints, goals: Ints, clubs: int) -> Floats:
    """Points, then goal difference, then goals, as one number a club."""
    margin = goals - goals[::-1]
    key = 1e8 * (3 * (margin > 0) + (margin == 0)) + 1e4 * margin + goals
    return np.bincount(teams.ravel(), key.ravel(), clubs).astype(np.float64)
