"""A family is a scoreline distribution, given two log rates and its own shape parameters."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import exp
from typing import ClassVar

import numpy as np

from scoreline.arrays import Floats
from scoreline.errors import SettingError

TAIL = 2e-10  # a grid ends at a score this unlikely, which leaves out under 1e-9 in all
MAX_RATE = 50.0


@dataclass(frozen=True)
class Shape:
    """A parameter of a family that all matches share, such as ρ.

    Parameters
    ----------
    name : str
        What a fit calls it.
    start : float
        The value from which fitting starts.
    prior_mean, prior_sd : float
        The Gaussian prior that a fit with shrinkage gives it.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.DixonColes.family.shapes
    (Shape(name='rho', start=0.0, prior_mean=-0.05, prior_sd=0.06),)
    """

    name: str
    start: float
    prior_mean: float
    prior_sd: float


@dataclass(frozen=True)
class Family(ABC):
    """The distribution of a score, given two log rates and any shape parameters.

    A subclass needs only a `name` and `log_probability`: fits, grids and samples follow.

    Attributes
    ----------
    name : str
        What forecasts call the family.
    shapes : tuple of Shape
        Its parameters besides the two rates.
    of : str
        What it counts. Only goals have halves and in-play prices.

    Examples
    --------
    >>> import scoreline as sl
    >>> family = sl.DixonColes.family
    >>> isinstance(family, sl.Family), family.name
    (True, 'dixon-coles')
    """

    name: ClassVar[str]
    shapes: ClassVar[tuple[Shape, ...]] = ()
    # Whether, for the same goals, `log_probability` sets the same cells and reads no old ones.
    _overwrites: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "log_probability" in vars(cls):
            cls._overwrites = vars(cls).get("_overwrites", False)

    @property
    def of(self) -> str:
        """What it counts."""
        return "goals"

    @abstractmethod
    def log_probability(
        self, goals: Floats, linear: Floats, value: Floats, slope: Floats, curvature: Floats
    ) -> None:
        """Write each score's log probability and its derivatives into the arrays given.

        Parameters
        ----------
        goals : ndarray of shape (2, n)
            Home and away goals.
        linear : ndarray of shape (m, n)
            The log home rate, the log away rate, then the shapes.
        value : ndarray of shape (n,)
            Output: the log probabilities.
        slope : ndarray of shape (m, n)
            Output: their first derivatives by each row of `linear`.
        curvature : ndarray of shape (m, m, n)
            Output: minus their second derivatives. It starts as zeros, and only its upper triangle
            is read.

        Examples
        --------
        >>> import scoreline as sl
        >>> import numpy as np
        >>> goals, linear = np.array([[2.0], [0.0]]), np.log([[1.5], [1.0]])
        >>> value, slope, curvature = np.zeros(1), np.zeros((2, 1)), np.zeros((2, 2, 1))
        >>> sl.Poisson.family.log_probability(goals, linear, value, slope, curvature)
        >>> np.exp(value).round(4), slope.ravel()
        (array([0.0923]), array([ 0.5, -1. ]))
        """

    def natural(self, shape: Floats) -> Floats:
        """The shapes on their usual scale, where the fit works on another.

        Parameters
        ----------
        shape : ndarray
            The shapes as fitted, a row each.

        Returns
        -------
        ndarray
            The shapes as they are reported.

        Examples
        --------
        >>> import scoreline as sl
        >>> import numpy as np
        >>> sl.NegativeBinomial.family.natural(np.array([0.5]))  # fitted as a square root
        array([0.25])
        """
        return shape

    def means(self, rates: Floats, shape: Floats) -> Floats:
        """Expected goals, where they differ from the rates.

        Parameters
        ----------
        rates : ndarray of shape (2, matches)
            Home and away rates.
        shape : ndarray of shape (shapes, matches)
            The shapes as fitted.

        Returns
        -------
        ndarray of shape (2, matches)
            Home and away expected goals.

        Examples
        --------
        >>> import scoreline as sl
        >>> import numpy as np
        >>> rates, shape = np.array([[1.5], [1.0]]), np.array([[0.5]])
        >>> sl.BivariatePoisson.family.means(rates, shape).ravel()
        array([1.75, 1.25])
        """
        return rates

    def grid(self, rates: Floats, shape: Floats, width: int) -> Floats:
        """The probability of every score, scaled to sum to 1 in each match.

        Parameters
        ----------
        rates : ndarray of shape (2, matches)
            Home and away rates.
        shape : ndarray of shape (shapes, matches)
            The shapes as fitted.
        width : int
            Each side scores from 0 to `width - 1`.

        Returns
        -------
        ndarray of shape (matches, width, width)
            Probabilities [match, home goals, away goals].

        Examples
        --------
        >>> import scoreline as sl
        >>> import numpy as np
        >>> rates, rho = np.array([[1.5], [1.0]]), np.array([[-0.1]])
        >>> sl.DixonColes.family.grid(rates, rho, 16)[0, 0, :3].round(3)
        array([0.094, 0.07 , 0.041])
        """
        goals = np.indices((width, width), dtype=np.float64).reshape(2, -1)
        grid = self.probabilities(goals, rates, shape)
        grid /= grid.sum(axis=1, keepdims=True)
        return grid.reshape(-1, width, width)

    def probabilities(self, goals: Floats, rates: Floats, shape: Floats) -> Floats:
        """The probabilities of the same few scores in every match.

        Parameters
        ----------
        goals : ndarray of shape (2, scores)
            Home and away goals, as floats.
        rates : ndarray of shape (2, matches)
            Home and away rates.
        shape : ndarray of shape (shapes, matches)
            The shapes as fitted.

        Returns
        -------
        ndarray of shape (matches, scores)
            The exponential of `log_probability`.

        Examples
        --------
        >>> import scoreline as sl
        >>> import numpy as np
        >>> rates, rho = np.array([[1.5], [1.0]]), np.array([[-0.1]])
        >>> sl.DixonColes.family.probabilities(np.zeros((2, 1)), rates, rho).round(3)
        array([[0.094]])
        """
        m, scores = 2 + len(self.shapes), goals.shape[1]
        linear = np.empty((m, scores))
        slope, curvature = np.zeros((m, scores)), np.zeros((m, m, scores))
        logs = np.empty((rates.shape[1], scores))
        for i, point in enumerate(np.vstack([np.log(rates), shape]).T):
            linear[:] = point[:, None]
            self.log_probability(goals, linear, logs[i], slope, curvature)
        return np.exp(logs, out=logs)

    def width(self, rates: Floats, shape: Floats) -> int:
        """The width at which a grid leaves out a probability of under 1e-9.

        Parameters
        ----------
        rates : ndarray of shape (2, matches)
            Home and away rates.
        shape : ndarray of shape (shapes, matches)
            The shapes as fitted.

        Returns
        -------
        int
            A width for `grid` that suits every match.

        Examples
        --------
        >>> import scoreline as sl
        >>> import numpy as np
        >>> sl.DixonColes.family.width(np.array([[1.5], [1.0]]), np.array([[-0.1]]))
        15
        """
        width = poisson_width(float(self.means(rates, shape).max(initial=1.0)))
        if not rates.size:
            return width
        extremes = np.unique([*rates.argmax(axis=1), *np.abs(shape).argmax(axis=1)])
        while width < 8 * MAX_RATE:
            grid = self.grid(rates[:, extremes], shape[:, extremes], width)
            if max(grid[:, -1].sum(axis=1).max(), grid[:, :, -1].sum(axis=1).max()) < TAIL / 4:
                break
            width += 4
        return width


def poisson_width(rate: float) -> int:
    if not rate <= MAX_RATE:
        raise SettingError(
            f"A rate of {rate:.3g} goals is beyond the limit of {MAX_RATE:g}. "
            "If it came from a fit on few matches, fit with shrinkage."
        )
    goals, probability = 0, exp(-rate)
    while goals <= rate or probability > TAIL:
        goals += 1
        probability *= rate / goals
    return goals
