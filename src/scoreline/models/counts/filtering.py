"""One pass through matches in the order of time: a Kalman filter with a diagonal covariance.

A match has two channels: the total, log(λ + μ), and the split, log(λ / μ). Each is a regression on
the goals forecast plus the effects of the match's competition, countries, teams, referee and
pairing. An effect is the sum of a slow and a fast part, which both revert to zero.
"""

from math import exp, isnan, sqrt

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel

CHANNELS = ("total", "split")
TOTAL, SPLIT = range(2)
PARTS = ("slow", "fast")
_BREAK = 45.0  # days without a match that count as a close season
_OUTLIER = 4.0  # standard deviations at which a surprise is capped
_KEEP = 0.999  # of a competition's squared surprises, from one match to the next
STATE = 7


def blank_state(effects: int) -> Floats:
    """A row for each effect: the two parts' means, the shares of their prior variances that are
    explained, its last day, and for a competition its sum of squared surprises and their number.
    """
    return np.zeros((effects, STATE))


@kernel
def run_filter(
    channel: int,
    order: Ints,
    effects: Ints,
    loadings: Floats,
    days: Floats,
    counts: Floats,
    priors: Floats,
    dispersion: float,
    state: Floats,
    room: Floats,
    found: Floats,
) -> None:
    """Forecast each row in turn into `found`, then learn from its counts.

    `found` is [mean / variance / squared surprises / their number, row]. The means are added to.
    The surprises are the competition's, which is the first term.
    `effects` and `loadings` are [row, term], and effect 0 is one that is not known. `counts` is
    [row, side], NaN for a fixture. `priors` is [term, the parts' variances / days / break].
    """
    terms, mean, variance = effects.shape[1], found[0], found[1]
    value, error = room[0], room[1]
    for row in order:
        for term in range(terms):
            own, load = state[effects[row, term]], loadings[row, term]
            gap = max(days[row] - own[4], 0.0)
            gap += priors[term, 4] if gap > _BREAK else 0.0
            for part in range(2):
                keep = exp(-gap / priors[term, 2 + part]) if priors[term, part] else 0.0
                value[term, part] = keep * own[part]
                error[term, part] = priors[term, part] * (1 - keep * keep * own[2 + part])
                mean[row] += load * value[term, part]
                variance[row] += load * load * error[term, part]
        competition = state[effects[row, 0]]
        found[2, row], found[3, row] = competition[5], competition[6]
        size = counts[row, 0] + counts[row, 1]
        if isnan(size):
            continue
        if channel == TOTAL:  # Poisson
            information = exp(mean[row])
            surprise = size - information
        else:  # binomial
            share = 1 / (1 + exp(-mean[row]))
            information, surprise = size * share * (1 - share), counts[row, 0] - size * share
        scale = dispersion + information * variance[row]
        most = _OUTLIER * sqrt(information * scale)
        surprise = min(max(surprise, -most), most)
        if information > 0:
            competition[5] = _KEEP * competition[5] + surprise * surprise / information
            competition[6] = _KEEP * competition[6] + 1
        for term in range(terms):
            own, load = state[effects[row, term]], loadings[row, term]
            if effects[row, term] == 0 or load == 0:
                continue
            own[4] = max(own[4], days[row])
            for part in range(2):
                gain = load * error[term, part] / scale
                left = error[term, part] * (1 - gain * load * information)
                own[part] = value[term, part] + gain * surprise
                own[2 + part] = 1 - left / priors[term, part] if priors[term, part] else 0.0
