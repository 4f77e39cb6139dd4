"""Odds as decimals, fractions, American prices and probabilities."""

import re
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreline.arrays import Floats
from scoreline.errors import SettingError, check_range

FORMATS = ("decimal", "fractional", "american", "probability")
_RULES = {
    "decimal": "Decimal odds are above 1",
    "fractional": "Fractional odds are above 0",
    "american": "American odds are +100 or more, or -100 or less",
    "probability": "A probability lies between 0 and 1",
}


def parse_odds(text: str, *, american: bool = False) -> float:
    """Decimal odds from `2.5`, `2,5`, `6/4`, `evens`, `+150` or `-200`. Raises `ValueError`.

    With `american`, a number of 100 or more needs no plus sign.
    """
    text = text.strip().lstrip("'").lower().replace("−", "-")
    if text in ("evens", "even", "evs", "ev"):
        return 2.0
    try:
        if "/" in text:
            won, staked = map(_number, text.split("/"))
            odds = 1 + won / staked
        else:
            odds = _number(re.sub(r"^([+-]\d+),(\d{3})$", r"\1\2", text))
            if abs(odds) >= 100 and (american or text[0] in "+-"):
                odds = float(_from_american(odds))
    except (ValueError, ZeroDivisionError):
        odds = 0
    if not 1 < odds < inf:
        raise ValueError("which is not a price. Write it as 2.5, 6/4 or +150")
    return odds


def to_decimal(odds: ArrayLike, format: str = "decimal") -> Floats:
    """Convert odds to decimal odds.

    Parameters
    ----------
    odds : array_like
        Numbers, or text such as "6/4", "+150", "evens" and "40%".
    format : {"decimal", "fractional", "american", "probability"}, default "decimal"
        What a plain number means.

    Returns
    -------
    ndarray
        Decimal odds, in the shape given.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.odds.to_decimal(["6/4", "-200", "evens", "25%"])
    array([2.5, 1.5, 2. , 4. ])
    """
    format, given = _format(format), np.asarray(odds)
    if given.dtype.kind in "OUS":
        texts, which = np.unique(given.astype(str), return_inverse=True)
        return np.array([_from_text(text, format) for text in texts.tolist()])[which]
    values = given.astype(np.float64)
    with np.errstate(divide="ignore"):
        if format == "american":
            decimal = np.where(np.abs(values) >= 100, _from_american(values), nan)
        else:
            decimal = 1 / values if format == "probability" else values + (format == "fractional")
    for wrong in values[~((decimal > 1) & (decimal < inf))][:1]:
        raise SettingError(f"{_RULES[format]}, not {wrong:g}.")
    return np.asarray(decimal)


def from_decimal(odds: ArrayLike, format: str) -> NDArray[Any]:
    """Convert decimal odds to another format.

    Parameters
    ----------
    odds : array_like
        Decimal odds.
    format : {"decimal", "fractional", "american", "probability"}
        The format wanted.

    Returns
    -------
    ndarray
        Numbers; fractions are text, in lowest terms and within 0.1% of the winnings.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.odds.from_decimal([2.5, 1.909], "fractional").tolist()
    ['3/2', '10/11']
    """
    format, decimal = _format(format), to_decimal(odds)
    if format == "fractional":
        prices, which = np.unique(decimal, return_inverse=True)
        return np.array(_fractions(prices - 1), dtype=str)[which]
    if format == "american":
        return np.where(decimal >= 2, 100 * (decimal - 1), -100 / (decimal - 1))
    return 1 / decimal if format == "probability" else decimal


def checked_odds(odds: float | str) -> float:
    """The decimal odds of one bet. A whole number from 100 up may be unsigned American odds."""
    decimal = float(to_decimal(odds))
    marked = isinstance(odds, str) and re.search(r"[+/%.]", odds)
    if decimal >= 100 and decimal % 1 == 0 and not marked:
        raise SettingError(
            f'Odds of {decimal:g} may be American or decimal. Write "+{decimal:g}" for American '
            f'odds, or "{decimal - 1:g}/1" for decimal odds that long.'
        )
    check_range("Decimal odds", decimal, 1, 1e6, above=True)
    return decimal


def _format(typed: str) -> str:
    if (name := typed.strip().lower()) not in FORMATS:
        raise SettingError(f"{typed!r} is not an odds format. Use one of: {', '.join(FORMATS)}.")
    return name


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _from_american(odds: Floats | float) -> Floats:
    return np.asarray(1 + (np.abs(odds) / 100) ** np.sign(odds))


def _from_text(text: str, format: str) -> float:
    bare = text.strip()
    try:
        if bare.endswith("%"):
            value, format = _number(bare[:-1]) / 100, "probability"
        elif format != "decimal" and re.fullmatch(r"\d*[.,]?\d+", bare):
            value = _number(bare)
        else:
            return parse_odds(text)
    except ValueError:
        raise SettingError(f"{text!r} is not a price. Write it as 2.5, 6/4, +150 or 40%.") from None
    return float(to_decimal(value, format))


def _fractions(winnings: Floats) -> list[str]:
    """The simplest fraction within a thousandth of each."""
    found, left = (
        np.array([np.ones(len(winnings)), np.rint(1 / winnings)]),
        np.arange(len(winnings)),
    )
    for most in (1, 10, 20, 100, 1000, 10**6):
        near = _nearest_fraction(winnings[left], most)
        close = np.abs(near[0] / near[1] - winnings[left]) <= winnings[left] / 1000
        found[:, left[close]], left = near[:, close], left[~close]
    return [f"{won:.0f}/{staked:.0f}" for won, staked in zip(*found.tolist(), strict=True)]


def _nearest_fraction(values: Floats, most: int) -> Floats:
    """[numerator / denominator, value], by continued fractions. No denominator is above `most`."""
    ones, whole = np.ones(len(values)), np.floor(values)
    before, last, rest = np.array([ones, 0 * ones]), np.array([whole, ones]), values - whole
    while (going := (rest > 0) & (before[1] + last[1] <= most)).any():
        rest = 1 / np.where(going, rest, 1.0)
        going &= before[1] + np.floor(rest) * last[1] <= most
        step = before + np.floor(rest) * last
        before, last = np.where(going, last, before), np.where(going, step, last)
        rest = np.where(going, rest % 1, 0.0)
    other = before + (most - before[1]) // last[1] * last
    with np.errstate(divide="ignore"):
        closer = np.abs(other[0] / other[1] - values) < np.abs(last[0] / last[1] - values)
    return np.where(closer, other, last)
