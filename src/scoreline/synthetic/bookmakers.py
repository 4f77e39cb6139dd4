"""Invented bookmakers: the true rates, plus noise, plus a margin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.errors import check_range
from scoreline.forecast import Forecast
from scoreline.history.schema import MARKET, MOMENT, PINNACLE, PRICES
from scoreline.markets import OUTCOMES, AsianHandicap, Result, Total
from scoreline.odds import add_margin
from scoreline.sources.readers.football_data import collected_at

GOAL_LINE = 2.5


@dataclass(frozen=True)
class Bookmaker:
    """An invented bookmaker for `synth`, who prices from the true rates plus noise.

    With no margin and no error, every bet is fair.

    Parameters
    ----------
    name : str
        Its name in `history.prices`. "pinnacle" is treated as the sharp book.
    margin : float, default 0.05
        From 0 to 0.3, added by the power method.
    early_error, closing_error : float, default 0
        The standard deviation of the noise on each log rate, for its early and closing prices.
    home_edge : float, optional
        Plant an edge: each early home-win price has exactly this expected return.

    Examples
    --------
    >>> import scoreline as sl
    >>> world = sl.synth(seasons=1, teams=6, bookmakers=[sl.Bookmaker("bet365", home_edge=0.05)])
    >>> early = world.history.prices.filter(market="1x2", closing=False).sort("match_id")
    >>> world.forecast.edge(sl.Result("home"), early["odds_1"])[:3].round(6)
    array([0.05, 0.05, 0.05])
    """

    name: str
    margin: float = 0.05
    early_error: float = 0.0
    closing_error: float = 0.0
    home_edge: float | None = None

    def __post_init__(self) -> None:
        for name in ("margin", "early_error", "closing_error"):
            check_range(name, getattr(self, name), 0, 0.3)
        if self.home_edge is not None:
            check_range("home_edge", self.home_edge, 0, 0.5)


BOOKMAKERS = (
    Bookmaker(PINNACLE, margin=0.025, early_error=0.05, closing_error=0.02),
    Bookmaker("bet365", margin=0.05, early_error=0.07, closing_error=0.04),
    Bookmaker("bwin", margin=0.06, early_error=0.08, closing_error=0.05),
)


def quote(
    bookmakers: Sequence[Bookmaker],
    matches: pl.DataFrame,
    truth: Forecast,
    seed: np.random.SeedSequence,
) -> pl.DataFrame:
    """Early and closing 1X2, total and handicap books. All follow the first one's handicap."""
    rng = np.random.default_rng(seed)
    books = [PRICES.to_frame()]
    moments = pl.Series(collected_at(matches["date"])).cast(MOMENT), matches["kickoff"]
    for closing, known_at in zip((False, True), moments, strict=True):
        handicap = None
        for bookmaker in bookmakers:
            error = bookmaker.closing_error if closing else bookmaker.early_error
            home, away = truth.rates * np.exp(error * rng.standard_normal(truth.rates.shape))
            view = Forecast.from_rates(home, away, truth.shape[0])
            handicap = view.fair_handicap() if handicap is None else handicap
            results, total, covers = _odds(view, handicap, bookmaker.margin)
            if bookmaker.home_edge is not None and not closing:
                results = _plant(results, (1 + bookmaker.home_edge) / truth.outcomes()[:, 0])
            for market, line, odds in (
                ("1x2", None, results),
                ("total", GOAL_LINE, total),
                ("handicap", pl.Series(handicap), covers),
            ):
                book: dict[str, pl.Series | pl.Expr] = {
                    "match_id": matches["match_id"],
                    "bookmaker": pl.lit(bookmaker.name),
                    "market": pl.lit(market, MARKET),
                    "line": pl.lit(line, pl.Float64),
                    "odds_1": pl.Series(odds[:, 0]),
                    "odds_x": pl.Series(odds[:, 1]) if line is None else pl.lit(None, pl.Float64),
                    "odds_2": pl.Series(odds[:, -1]),
                    "closing": pl.lit(closing),
                    "known_at": known_at,
                }
                books.append(pl.DataFrame().select(**book))
    return _on_offer(pl.concat(books, rechunk=True), matches)


def _odds(view: Forecast, handicap: Floats, margin: float) -> tuple[Floats, Floats, Floats]:
    markets = [*map(Result, OUTCOMES), Total("over", GOAL_LINE), AsianHandicap("home", handicap)]
    fair = view.probabilities(markets)
    two_way = add_margin(np.stack([fair[:, 3:], 1 - fair[:, 3:]], axis=-1), margin)
    return add_margin(fair[:, :3], margin), two_way[:, 0], two_way[:, 1]


def _plant(odds: Floats, home_odds: Floats) -> Floats:
    """Set the home price, and move the other two so that the margin stays."""
    implied = 1 / odds
    rest = implied[:, 1:]
    rest = rest * ((implied.sum(1) - 1 / home_odds) / rest.sum(1))[:, None]
    return np.column_stack([home_odds, 1 / rest])


def _on_offer(prices: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    """Of the matches still to come, only the next round has prices, and none has closed."""
    played = matches["status"] == "played"
    if played.all():
        return prices
    next_round = matches["round"] == matches["round"].filter(~played)[0]
    at = prices["match_id"]
    return prices.filter(played.gather(at) | (next_round.gather(at) & ~prices["closing"]))
