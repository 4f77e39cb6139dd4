"""How a rating predicts a match, and how the result changes it.

A team has a rating for home matches and one for away matches. Elo keeps the two equal.
"""

from math import copysign, expm1, log, log10
from typing import NamedTuple

from scoreline.compiled import inner

_LN10 = log(10)


class Rule(NamedTuple):
    """A rating system's constants. Distances between teams are in its own points."""

    pi: bool
    rate: float  # Elo's K, or pi's λ
    carry: float  # the share of a change that reaches the rating at the other venue
    home_advantage: float
    margin: float  # the power of the winning margin that multiplies Elo's K
    friendly_weight: float
    international_weight: float
    scale: float  # roughly what a lead of one unit of `strength` adds to the log goal rate
    tier_gap: float
    entry_gap: float  # how far under its league's mean a promoted side starts


@inner
def strength(rule: Rule, rating: float) -> float:
    """Elo points, or for pi the goal difference expected against an average side."""
    return copysign(expm1(abs(rating) * _LN10 / 3), rating) if rule.pi else rating


@inner
def change(rule: Rule, lead: float, goal_difference: float, neutral: bool) -> float:
    """What the home side gains and the away side loses, given its lead in `strength`."""
    if rule.pi:
        error = goal_difference - lead
        return rule.rate * copysign(3 * log10(1 + abs(error)), error)
    lead += 0.0 if neutral else rule.home_advantage
    expected = 1 / (2 + expm1(-lead * _LN10 / 400))
    score = 0.5 + 0.5 * ((goal_difference > 0) - (goal_difference < 0))
    margin = abs(goal_difference)
    return float(rule.rate * (margin**rule.margin if margin > 1 else 1.0) * (score - expected))
