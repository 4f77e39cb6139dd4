"""Which matches a model of corners or cards can forecast, and the league average to beat."""

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.evaluation import schedule
from scoreline.families.conway_maxwell import ConwayMaxwell
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.counts import GOALS, MAIN_LINE, has_count
from scoreline.history.results import pair
from scoreline.models.passes import between_corrections

_MEMORY, _PRIOR = 380, 5  # matches


def forecastable(
    of: str, history: History, matches: pl.DataFrame, moments: Ints, window: float | None = None
) -> Bools:
    """As `schedule.forecastable`. Another count must be known for the competition or a team."""
    if of != GOALS:
        history = History(history.matches.filter(has_count(of)), moment=history.moment)
        matches = matches.with_columns(country=pl.lit(None, pl.String))
    return schedule.forecastable(history, matches, moments, window)


def league_average(of: str, history: History, matches: pl.DataFrame, moments: Ints) -> Forecast:
    """Grids with the means and dispersions of each competition's last 380 matches."""
    usual = MAIN_LINE[of] / 2  # the prior: two Poisson counts with this mean
    prior = np.array([usual, usual, usual**2 + usual, usual**2 + usual, usual**2])[:, None]
    moments_of = prior.repeat(matches.height, axis=1)
    order = np.argsort(moments, kind="stable")
    for known, stretch in between_corrections(history, moments[order]):
        rows, counted = order[stretch], known.results.frame.filter(has_count(of))
        asked = matches["competition"].gather(rows)
        for name in asked.unique():
            past, own = counted.filter(competition=name), rows[(asked == name).to_numpy()]
            x, y = pair(past, of)
            sums = np.pad(np.cumsum([x, y, x * x, y * y, x * y], axis=1), [(0, 0), (1, 0)])
            last = schedule.micros(past["known_at"]).searchsorted(moments[own], "right")
            first = np.maximum(last - _MEMORY, 0)
            recent = sums[:, last] - sums[:, first]
            moments_of[:, own] = (recent + _PRIOR * prior) / (last - first + _PRIOR)
    x, y, xx, yy, xy = moments_of
    size, share = x + y, x / (x + y)
    total = (xx + yy + 2 * xy - size**2) / size
    split = ((1 - share) ** 2 * xx + share**2 * yy - 2 * share * (1 - share) * xy) / (share * y)
    rates = np.where(matches["neutral"].to_numpy(), size / 2, [x, y])
    return Forecast(
        ConwayMaxwell(of), rates, np.array([*np.clip([total, split], 0.5, 3), 0 * size])
    )
