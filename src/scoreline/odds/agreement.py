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
from scoreline.compiled import inner, kernel
from scoreline.forecast import Forecast
from scoreline.forecast.payoffs import payoffs
from scoreline.forecast.tilt import Tilt
from scoreline.history.labels import distinct_rows
from scoreline.history.schema import MARKET
from scoreline.markets import OUTCOMES, AsianHandicap, Market, Result, Total
from scoreline.odds.picks import Picks, expected_shares

_RIDGE = 1e-4
_MOST_STEPS = 60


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
        chances, quoted = np.full(self.which.shape, 0.5), np.nonzero(self.which >= 0)
        picks = Picks(quoted[0], self.which[quoted], self.markets, np.zeros(len(quoted[0]), bool))
        won, lost = expected_shares(forecast, picks)
        chances[quoted] = won / (won + lost)
        return chances

    def imposed_on(self, forecast: Forecast) -> Forecast:
        """The forecast nearest to one that gives each quoted selection its probability."""
        if not self.markets:
            return forecast
        forecast, theta = replace(forecast, tilt=None), np.zeros(self.which.shape)
        for rows, grid in forecast.chunks():
            cells, paid = grid.reshape(len(grid), -1), payoffs(self.markets, grid.shape[1])
            _solve(cells, paid, self.which[rows], self.chances[rows], theta[rows])
        weights = np.stack([theta * (1 - self.chances), -theta * self.chances], axis=2)
        return replace(forecast, tilt=Tilt(self.markets, self.which, weights))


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
def _solve(cells: Floats, paid: Floats, which: Ints, chances: Floats, theta: Floats) -> None:
    scores, most = cells.shape[1], which.shape[1]
    f, mass, q = np.empty((scores, most)), np.empty(scores), np.empty(scores)
    system, trial = np.empty((most, most + 1)), np.empty(most)
    for i in range(len(cells)):
        k = 0
        while k < most and which[i, k] >= 0:
            k += 1
        if not k:
            continue
        # Neighbouring scores that pay alike are taken as one.
        n = 0
        for s in range(scores):
            if cells[i, s] < 1e-11:
                continue
            same = n > 0
            for j in range(k):
                p, at = chances[i, j], 2 * which[i, j]
                f[n, j] = (1 - p) * paid[at, s] - p * paid[at + 1, s]
                same = same and f[n, j] == f[n - 1, j]
            if not same:
                mass[n] = 0.0
                n += 1
            mass[n - 1] += cells[i, s]
        value = _objective(f, mass, n, k, theta[i], q)
        for _ in range(_MOST_STEPS):
            decrement = _newton_step(f, q, n, k, theta[i], system)
            length, reached = 2.0, inf
            while not reached <= value + 1e-11 and length > 1e-9:
                length /= 2
                for j in range(k):
                    trial[j] = theta[i, j] - length * system[j, k]
                reached = _objective(f, mass, n, k, trial, q)
            value = reached
            for j in range(k):
                theta[i, j] = trial[j]
            if decrement < 1e-8:
                break


@inner
def _objective(f: Floats, mass: Floats, n: int, k: int, theta: Floats, q: Floats) -> float:
    """The value to minimise. The tilted probabilities are left in `q`."""
    top, total, ridge = -inf, 0.0, 0.0
    for s in range(n):
        q[s] = 0.0
        for j in range(k):
            q[s] += theta[j] * f[s, j]
        top = max(top, q[s])
    for s in range(n):
        q[s] = mass[s] * exp(q[s] - top)
        total += q[s]
    for s in range(n):
        q[s] /= total
    for j in range(k):
        ridge += _RIDGE * theta[j] ** 2 / 2
    return top + log(total) + ridge


@inner
def _newton_step(f: Floats, q: Floats, n: int, k: int, theta: Floats, system: Floats) -> float:
    """Leave Hessian⁻¹ × gradient in column k of `system`. Returns the Newton decrement."""
    for a in range(k):
        mean = 0.0
        for s in range(n):
            mean += q[s] * f[s, a]
        for b in range(a, k):
            covariance = 0.0
            for s in range(n):
                covariance += q[s] * (f[s, a] - mean) * f[s, b]
            system[a, b] = covariance + _RIDGE * (a == b)
        system[a, k] = mean + _RIDGE * theta[a]
    decrement = 0.0
    for a in range(k):  # Gaussian elimination on the upper triangle
        decrement += system[a, k] ** 2 / system[a, a]
        for b in range(a + 1, k):
            for c in range(b, k + 1):
                system[b, c] -= system[a, b] / system[a, a] * system[a, c]
    for a in range(k - 1, -1, -1):
        for b in range(a + 1, k):
            system[a, k] -= system[a, b] * system[b, k]
        system[a, k] /= system[a, a]
    return decrement
