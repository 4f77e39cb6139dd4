"""The goal rates that fair prices imply."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scoreline.arrays import Bools, Floats
from scoreline.errors import SettingError

if TYPE_CHECKING:
    from scoreline.forecast import Forecast

USUAL_RHO = -0.06
_LONGEST_LINE = 30


class GoalRates(NamedTuple):
    """The result of `goal_rates`: one entry a match, NaN where its prices do not fix two rates.

    Attributes
    ----------
    home, away : ndarray
        The goal rates.
    rho : ndarray
        The Dixon-Coles ρ, as given or fitted.
    miss : ndarray
        The largest gap between a given probability and the grid's.

    Examples
    --------
    >>> import scoreline as sl
    >>> home, away, rho, miss = sl.odds.goal_rates([0.5, 0.27, 0.23])
    >>> home.round(2), away.round(2)
    (array([1.55]), array([0.97]))
    """

    home: Floats
    away: Floats
    rho: Floats
    miss: Floats

    def forecast(self) -> "Forecast":
        """The grids, from which any other market can be priced.

        Returns
        -------
        Forecast
            Dixon-Coles grids at these rates.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.odds.goal_rates([0.5, 0.27, 0.23]).forecast().outcomes().round(3)
        array([[0.5 , 0.27, 0.23]])
        """
        from scoreline.forecast import Forecast

        return Forecast.from_rates(self.home, self.away, self.rho)


def goal_rates(
    outcomes: ArrayLike | None = None,
    *,
    over: ArrayLike = np.nan,
    total_line: ArrayLike = 2.5,
    cover: ArrayLike = np.nan,
    handicap_line: ArrayLike = np.nan,
    rho: ArrayLike = USUAL_RHO,
    fit_rho: bool = False,
) -> GoalRates:
    """The Dixon-Coles goal rates nearest to fair probabilities, by least squares.

    A match needs its 1X2, or both a total and a handicap. NaN marks a part that a match lacks.
    Each argument is one value, or one for each match.

    Parameters
    ----------
    outcomes : array_like of shape (matches, 3), optional
        Home, draw and away probabilities, with the margin removed.
    over : array_like, optional
        One over the fair odds of the over.
    total_line : array_like, default 2.5
        The line of that total.
    cover : array_like, optional
        One over the fair odds of the home side at its handicap.
    handicap_line : array_like, optional
        The home side's handicap.
    rho : array_like, default -0.06
        The Dixon-Coles ρ.
    fit_rho : bool, default False
        For a match with a 1X2 and a total, find the ρ that reproduces both.

    Returns
    -------
    GoalRates
        Rates between 0.001 and 20.

    Examples
    --------
    >>> import scoreline as sl
    >>> rates = sl.odds.goal_rates([0.5, 0.27, 0.23], over=0.48, fit_rho=True)
    >>> rates.home.round(2), rates.away.round(2), rates.rho.round(2)
    (array([1.59]), array([1.]), array([-0.08]))
    """
    # Numba loads only here, as reading a file also imports this package.
    from scoreline.families import rho_range
    from scoreline.odds.inversion import WIDTH, solve

    results = np.atleast_2d(np.asarray([np.nan] * 3 if outcomes is None else outcomes, np.float64))
    if results.ndim != 2 or results.shape[1] != 3:
        raise SettingError("A 1X2 book has three probabilities: home, draw and away.")
    try:
        parts = np.broadcast_arrays(*results.T, over, total_line, cover, handicap_line, rho)
        prices = np.stack(parts, axis=1, dtype=np.float64)
    except (TypeError, ValueError):
        raise SettingError("Give each probability and line once, or once for each match.") from None
    _check(*np.asarray(parts, dtype=np.float64))
    out = np.empty((4, len(prices)))
    solve(prices, fit_rho, np.empty((3, WIDTH)), out)
    out[2] = np.clip(out[2], *rho_range(out[:2]))
    return GoalRates(*out)


def _check(*parts: Floats) -> None:
    home, draw, away, over, total_line, cover, handicap_line, rho = parts
    chances = np.array([home, draw, away, over, cover])
    absent = np.isnan(chances)
    faults = {
        "Probabilities must lie between 0 and 1. From odds, use remove_margin": (
            (chances <= 0) | (chances >= 1)
        ).any(0),
        "Home, draw and away must sum to 1. From odds, use remove_margin": (
            ~(np.abs(home + draw + away - 1) < 2e-3) & ~absent[:3].all(0)
        ),
        "A total needs its line: a multiple of 0.25, from 0.25 up": (
            ~absent[3] & ~(_is_line(total_line) & (total_line > 0))
        ),
        "A handicap needs its line: a multiple of 0.25": ~absent[4] & ~_is_line(handicap_line),
        "ρ must lie between -1 and 1": ~(np.abs(rho) <= 1),
    }
    for rule, broken in faults.items():
        if broken.any():
            raise SettingError(f"{rule} (row {broken.argmax()})." if len(rho) > 1 else f"{rule}.")


def _is_line(line: Floats) -> Bools:
    return np.asarray((np.round(line * 4) == line * 4) & (np.abs(line) <= _LONGEST_LINE))
