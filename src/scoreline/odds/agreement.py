"""Grids that agree with quoted books.

Of all grids q that give each quoted selection its probability p, the one nearest to a grid g in
Kullback-Leibler divergence is q ∝ g · exp(Σ θ f), where f = (1 − p) · won − p · lost has mean zero
at that probability. θ minimises log Σ g · exp(Σ θ f), by Newton's method. A small ridge on θ
splits the difference between books that contradict each other, as a 1X2 and a handicap of −0.5 can.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import exp, inf, log

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel
from scoreline.forecast import Forecast
from scoreline.forecast.tilt import Tilt
from scoreline.history.labels import distinct_rows
from scoreline.history.schema import MARKET
from scoreline.markets import OUTCOMES, AsianHandicap, Market, Result, Total
from scoreline.odds.picks import Picks, expected_shares, states

_RIDGE = 1e-4
_MOST_STEPS = 500  # of Newton's method, with those that are halved


@dataclass(frozen=True, eq=False)
class Quotes:
    """The selections quoted for each match of a batch, and their fair probabilities."""

    markets: tuple[Market, ...]
    which: Ints  # [match, quote]: a place in `markets`, or −1 after a match's last quote
    chances: Floats  # [match, quote]: one over the fair odds
    book: Ints  # [match, quote]: its row in the books

    @classmethod
    def of(cls, books: pl.DataFrame, rows: Ints, count: int) -> "Quotes":
        """From books with `p_1`, `p_x` and `p_2`. `rows` is each one's match, or −1 for none."""
        market = books["market"].cast(MARKET).to_physical().to_numpy()
        fair = np.column_stack([books[name].to_numpy() for name in ("p_1", "p_x", "p_2")])
        usable = (rows >= 0) & (fair[:, 0] > 0) & (fair[:, 0] < 1)
        # The first of two selections fixes the second. A 1X2 book quotes all three.
        book, column = np.nonzero(usable[:, None] & ((market == 0)[:, None] | [True, False, False]))
        order = np.argsort(rows[book], kind="stable")
        book, column = book[order], column[order]
        line = np.nan_to_num(books["line"].to_numpy())[book]
        kinds, kind = distinct_rows(pl.DataFrame({"m": market[book], "c": column, "l": line}))
        row = rows[book].astype(np.int64)
        slot = np.arange(len(row)) - row.searchsorted(row)
        shape = count, slot.max(initial=-1) + 1
        which, chances, sources = np.full(shape, -1), np.full(shape, 0.5), np.full(shape, -1)
        which[row, slot], chances[row, slot], sources[row, slot] = kind, fair[book, column], book
        return cls(tuple(_selection(*each) for each in kinds.rows()), which, chances, sources)

    def chances_in(self, forecast: Forecast) -> Floats:
        """[match, quote]: the probability that a forecast gives each quoted selection."""
        chances, quoted = np.full(self.which.shape, 0.5), self.which >= 0
        won, lost = expected_shares(forecast, self._picks())
        chances[quoted] = won / (won + lost)
        return chances

    def imposed_on(self, forecast: Forecast) -> Forecast:
        """The forecast nearest to one that gives each quoted selection its probability."""
        if not self.markets:
            return forecast
        forecast, theta = replace(forecast, tilt=None), np.zeros(self.which.shape)
        match, masses, won, lost = states(forecast, self._picks())
        p, most = self.chances[self.which >= 0, None], self.which.shape[1]
        found, work = np.zeros(len(p)), np.empty((most + 2, max(most + 1, masses.shape[1])))
        starts = match.searchsorted(np.arange(len(masses) + 1))
        _solve(masses, (1 - p) * won - p * lost, starts, work, found)
        theta[self.which >= 0] = found
        weights = np.stack([theta * (1 - self.chances), -theta * self.chances], axis=2)
        return replace(forecast, tilt=Tilt(self.markets, self.which, weights))

    def _picks(self) -> Picks:
        rows, slots = np.nonzero(self.which >= 0)
        return Picks(rows, self.which[rows, slots], self.markets, np.zeros(len(rows), bool))


def logit(chances: Floats) -> Floats:
    chances = chances.clip(1e-9, 1 - 1e-9)
    return np.asarray(np.log(chances / (1 - chances)))


def moved(chances: Floats, log_odds: Floats) -> Floats:
    """Probabilities after a change in their log odds."""
    return np.asarray(1 / (1 + np.exp(-logit(chances) - log_odds)))


@lru_cache(maxsize=1024)
def _selection(market: int, column: int, line: float) -> Market:
    """`market` is a position in `MARKET`, and `column` one among its book's probabilities."""
    if market == 0:
        return Result(OUTCOMES[column])
    return Total("over", line) if market == 1 else AsianHandicap("home", line)


@kernel
def _solve(masses: Floats, f: Floats, starts: Ints, work: Floats, theta: Floats) -> None:
    """`masses` is [match, state] and `f` is [quote, state]. A match's quotes begin at its start."""
    q, step, system = work[0], work[1], work[2:]
    for i in range(len(masses)):
        first, k, n = starts[i], starts[i + 1] - starts[i], masses.shape[1]
        while n > 1 and masses[i, n - 1] == 0:
            n -= 1
        value, length = inf, 1.0
        for _ in range(_MOST_STEPS):
            top, total, reached = -inf, 0.0, 0.0
            for s in range(n):
                q[s] = 0.0 if masses[i, s] else -inf
                for a in range(first, first + k):
                    q[s] += theta[a] * f[a, s]
                top = q[s] if q[s] > top else top
            for s in range(n):
                q[s] = masses[i, s] * exp(q[s] - top)
                total += q[s]
            for a in range(first, first + k):
                reached += _RIDGE * theta[a] * theta[a] / 2
            reached += top + log(total)
            if not reached <= value + 1e-11 and length > 1e-9:  # go back by half of the step
                length /= 2
                for a in range(k):
                    theta[first + a] += length * step[a]
                continue
            value, length, decrement = reached, 1.0, 0.0
            for a in range(k):  # the Hessian's upper triangle, and the gradient in `step`
                mean = 0.0
                for s in range(n):
                    mean += q[s] * f[first + a, s]
                mean /= total
                for b in range(a, k):
                    covariance = 0.0
                    for s in range(n):
                        covariance += q[s] * (f[first + a, s] - mean) * f[first + b, s]
                    system[a, b] = covariance / total + (_RIDGE if a == b else 0.0)
                step[a] = mean + _RIDGE * theta[first + a]
            for a in range(k):  # Gaussian elimination leaves Hessian⁻¹ × gradient in `step`
                decrement += step[a] * step[a] / system[a, a]
                for b in range(a + 1, k):
                    share = system[a, b] / system[a, a]
                    step[b] -= share * step[a]
                    for c in range(b, k):
                        system[b, c] -= share * system[a, c]
            for a in range(k - 1, -1, -1):
                for b in range(a + 1, k):
                    step[a] -= system[a, b] * step[b]
                step[a] /= system[a, a]
                theta[first + a] -= step[a]
            if decrement < 1e-8:
                break
