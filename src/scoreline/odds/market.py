"""The forecast that a match's odds imply."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from scoreline.errors import SettingError
from scoreline.odds.margin import remove_margin

if TYPE_CHECKING:
    from scoreline.forecast import Forecast


def market_forecast(
    result: ArrayLike | None = None,
    *,
    total: ArrayLike | None = None,
    handicap: ArrayLike | None = None,
    method: str = "power",
) -> "Forecast":
    """The forecast that a match's decimal odds imply, with the match process's shape.

    It gives each book its fair probabilities, and prices other lines, the halves and the match in
    play from them. A match needs its 1X2, or both a total and a handicap. Each argument is one
    row, or a row for each match.

    Parameters
    ----------
    result : array_like, optional
        Home, draw and away odds.
    total : array_like, optional
        The line, then the over and under odds.
    handicap : array_like, optional
        The home side's line, then the home and away odds.
    method : {"power", "shin", "odds-ratio", "additive", "multiplicative"}, default "power"
        How the margin is shared among the outcomes.

    Returns
    -------
    Forecast
        One grid for each match.

    Examples
    --------
    >>> import scoreline as sl
    >>> forecast = sl.odds.market_forecast([1.25, 6.5, 12.0], total=[2.5, 1.5, 2.65])
    >>> forecast.fair_handicap()
    array([-1.75])
    """
    from scoreline.markets.base import numbers
    from scoreline.odds.implied import implied_forecast

    given = {"1x2": result, "total": total, "handicap": handicap}
    wrong = "A result is three decimal odds. A total or handicap is a line and two decimal odds."
    rows = {k: np.atleast_2d(numbers(v, wrong)) for k, v in given.items() if v is not None}
    if any(part.ndim != 2 or part.shape[1] != 3 for part in rows.values()):
        raise SettingError(wrong)
    if len(counts := {len(part) for part in rows.values()} - {1}) > 1:
        raise SettingError("Give each book once, or once for each match.")
    count, books = max(counts, default=1), []
    for market, part in rows.items():
        part = np.broadcast_to(part, (count, 3))
        at, lined = np.flatnonzero(~np.isnan(part).all(axis=1)), market != "1x2"
        odds = part[at, int(lined) :]
        margins = (1 / odds).sum(axis=1) - 1 if (odds > 1).all() else np.zeros(0)
        for margin in margins[np.abs(margins) > 0.4][:1]:
            raise SettingError(
                f"The {market} odds add up to {1 + margin:.0%}: they are not one book."
            )
        fair = remove_margin(odds, method)
        line, draw = (part[at, 0], np.nan) if lined else (np.nan, fair[:, 1])
        book = {"row": at, "market": market, "line": line, "p_1": fair[:, 0], "p_x": draw}
        books.append(pl.DataFrame(book | {"p_2": fair[:, -1]}).fill_nan(None))
    if books:
        keys, forecast = implied_forecast(pl.concat(books), "row")
        if len(keys) == count:
            return forecast
    raise SettingError("Each match needs its 1X2, or both a total and a handicap.")
