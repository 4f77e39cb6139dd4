from fractions import Fraction

import numpy as np
import pytest

import scoreline as sl
from scoreline import SettingError
from scoreline.odds import from_decimal, to_decimal


def test_one_price_in_every_spelling():
    assert to_decimal(["+150", "6/4", "2.50", " 2,5", "40%"]) == pytest.approx([2.5] * 5)
    for value, format in [(150, "american"), (1.5, "fractional"), (0.4, "Probability")]:
        assert to_decimal(value, format) == to_decimal(str(value), format) == pytest.approx(2.5)


def test_known_conversions():
    decimal = [[1.5, 2.0], [1.909, 101]]
    assert from_decimal(decimal, "fractional").tolist() == [["1/2", "1/1"], ["10/11", "100/1"]]
    assert from_decimal(decimal, "american").round().tolist() == [[-200, 100], [-110, 10000]]


@pytest.mark.parametrize("format", ["decimal", "fractional", "american", "probability"])
def test_round_trip(format):
    odds = 1 + np.exp(np.random.default_rng(0).uniform(-5, 6, 300))
    back = to_decimal(from_decimal(odds, format), format)
    assert back - 1 == pytest.approx(odds - 1, rel=1.001e-3 if format == "fractional" else 1e-9)


@pytest.mark.parametrize(
    ("value", "format"),
    [
        (1, "decimal"),
        (np.nan, "decimal"),
        (50, "american"),
        (0, "probability"),
        (55, "probability"),
        ("6/0", "decimal"),
        ("inf", "decimal"),
        ("120%", "decimal"),
        ([2.0, None], "decimal"),
        (2, "malay"),
    ],
)
def test_what_is_no_price_is_refused(value, format):
    with pytest.raises(SettingError):
        to_decimal(value, format)


def test_fractions_are_those_that_exact_arithmetic_gives():
    def exact(decimal):
        winnings = Fraction(decimal - 1)
        near = (winnings.limit_denominator(most) for most in (1, 10, 20, 100, 1000, 10**6))
        best = next(one for one in near if abs(one - winnings) <= winnings / 1000)
        return f"{best.numerator}/{best.denominator}"

    rng = np.random.default_rng(0)
    odds = [*np.arange(101, 3000) / 100, *1 + np.exp(rng.uniform(-6, 12, 3000)), 1e300]
    assert sl.odds.from_decimal(odds, "fractional").tolist() == [*map(exact, odds)]
    assert sl.odds.from_decimal(1 + 2.0**-30, "fractional") == f"1/{2**30}"
