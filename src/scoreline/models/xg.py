"""Goals and xG as one response."""

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.history import Results
from scoreline.history.results import encode


def blended_goals(
    results: Results, rows: slice | Ints, weights: Floats, xg_weight: float
) -> tuple[Floats, int]:
    """xg_weight × xG + the rest × goals as (2, n), and how many of the matches have xG.

    xG is first rescaled to the goals of the same matches, by provider and league, so that it
    does not shift the goal level. A match without xG keeps its goals.
    """
    goals = np.ascontiguousarray(results.goals[:, rows])
    if not xg_weight or results.never_has("xg"):
        return goals, 0
    scale_of = results.derived(_provider_and_league)[rows]
    have = (scale_of >= 0).nonzero()[0]
    if not len(have):
        return goals, 0
    xg, scale_of = results.derived(_xg)[:, rows].take(have, axis=1), scale_of[have]
    real, weights = goals.take(have, axis=1), weights[have]
    scored = np.bincount(scale_of, weights * (real[0] + real[1]))
    expected = np.bincount(scale_of, weights * (xg[0] + xg[1]))
    scale = scored / np.maximum(expected, 1e-300)
    blend = goals.copy()
    blend[:, have] = xg_weight * scale[scale_of] * xg + (1 - xg_weight) * real
    return blend, len(have)


def _xg(results: Results) -> Floats:
    return results.pair("xg")


def _provider_and_league(results: Results) -> Ints:
    missing = np.isnan(results.derived(_xg)).any(axis=0)
    providers, provider = encode(results.frame["xg_source"].fill_null(""))
    key = results.competition.astype(np.int64) * len(providers) + provider
    return np.where(missing, -1, key)
