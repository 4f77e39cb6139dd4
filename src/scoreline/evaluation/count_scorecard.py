"""A backtest of corners or cards: its scores, beside the league average and any closing prices."""

from collections import deque
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from scoreline import scoring
from scoreline.arrays import Floats, Ints
from scoreline.evaluation.baselines import CLOSING, LEAGUE_AVERAGE
from scoreline.evaluation.counted import league_average
from scoreline.evaluation.differences import difference
from scoreline.evaluation.grid_scores import FIGURES, summed
from scoreline.evaluation.halves import closing_book
from scoreline.evaluation.schedule import micros
from scoreline.evaluation.scorecard import Backtest, By
from scoreline.forecast import Forecast
from scoreline.history.counts import MAIN_LINE, count_of, usual_lines
from scoreline.history.results import figures_frame, pair
from scoreline.markets import Total
from scoreline.markets.catalogue import FULL_TIME, MarketName, is_known
from scoreline.scoring.rules import negative_log

SCORES = ("log_loss", "brier", "total_rps", "margin_rps", "score_log_loss")


class CountBacktest(Backtest):
    """`log_loss` and `brier` are those of the total at its main line: 9.5 corners or 3.5 cards."""

    baseline = LEAGUE_AVERAGE
    _scores = SCORES
    _brief = ("log_loss", "total_rps")

    @cached_property
    def of(self) -> str:
        return count_of(next(iter(self.models.values())))

    @cached_property
    def matches(self) -> pl.DataFrame:
        """The matches forecast, each with its `moment` and the close at the main line."""
        bookmaker, fair = self._close(MarketName(self.of, FULL_TIME, "total"), MAIN_LINE[self.of])
        closing_over = pl.Series(fair[0], nan_to_null=True)
        return self.played.with_columns(bookmaker=bookmaker, closing_over=closing_over)

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        """A row for each model and match, with its expected counts and the chances of the overs."""
        shown = ["date", "competition", "season", "home", "away"]
        shown += [f"home_{self.of}", f"away_{self.of}", "moment", "match_id"]
        frames = []
        for name, forecast in self.predictions.items():
            figures = {"home_rate": forecast.home_rate, "away_rate": forecast.away_rate}
            frame = self.played.select(pl.lit(name).alias("model"), *shown)
            frames.append(frame.with_columns(**figures, **self._overs(forecast)))
        return pl.concat(frames)

    @cached_property
    def losses(self) -> dict[str, pl.DataFrame]:
        """For each model and baseline, its chances and scores in the order of `matches`."""
        usual = league_average(self.of, self._history, self.played, micros(self.played["moment"]))
        main = next(n for n, line in usual_lines(self.of).items() if line == MAIN_LINE[self.of])
        found = {
            name: self._overs(forecast) | _grid_scores(forecast, self._counts)
            for name, forecast in (self.predictions | {LEAGUE_AVERAGE: usual}).items()
        }
        unknown = dict.fromkeys(found[LEAGUE_AVERAGE], np.full(self.played.height, np.nan))
        found[CLOSING] = unknown | {main: self.matches["closing_over"].to_numpy()}
        over = self._counts.sum(axis=0) > MAIN_LINE[self.of]
        for own in found.values():
            own["log_loss"] = negative_log(np.where(over, own[main], 1 - own[main]))
            own["brier"] = (own[main] - over) ** 2
        return {name: figures_frame(own) for name, own in found.items()}

    def against_close(self, by: By = None) -> pl.DataFrame:
        """Each model's log loss beside the close's, in each market and line that has one."""
        rows: list[dict[str, Any]] = []
        groups, books = [*self._groups(by)], self._books
        level = 1 - 0.05 / (len(groups) * len(self.models) * max(len(books), 1))
        for name, line in books:
            kind, (bookmakers, fair) = name.type, self._close(name, line)
            bets = [kind.market(s, line and line * kind.sign(s)) for s in kind.selections]
            won = np.array([bet.payoff(*self._counts)[0] for bet in bets])
            close = (won * negative_log(fair)).sum(axis=0)
            label = name.market if line is None else f"{name.market} {line:g}"
            for model, forecast in self.predictions.items():
                ours = (won * negative_log(forecast.probabilities(bets).T)).sum(axis=0)
                for key, at in groups:
                    if found := difference(ours[at], close[at], self._days[at], level):
                        whose = ", ".join(bookmakers[at].drop_nulls().unique().sort())
                        rows.append({"model": model, **key, "market": label, **found})
                        rows[-1]["bookmaker"] = whose
        names = {"score": "log_loss", "other": "closing_log_loss", "difference": "gap"}
        return pl.DataFrame(rows, infer_schema_length=None).rename(names, strict=False)

    def calibration(self, bins: int = 10) -> pl.DataFrame:
        """Forecast against observed rates of the over, at each usual line."""
        tables = []
        for name in [*self.models, CLOSING]:
            for column, line in usual_lines(self.of).items():
                chance = self._column(name, column)
                given = ~np.isnan(chance)
                over = self._counts.sum(axis=0)[given] > line
                table = scoring.calibration(chance[given], over.astype(np.float64), bins)
                labels = pl.lit(name).alias("model"), pl.lit(f"over {line}").alias("event")
                tables.append(table.select(*labels, pl.all()))
        return pl.concat(tables)

    @cached_property
    def _counts(self) -> Ints:
        return pair(self.played, self.of).astype(np.int64)

    @cached_property
    def _books(self) -> list[tuple[MarketName, float | None]]:
        """The markets and lines that have closing prices, and one winner."""
        ours = pl.col("match_id").is_in(self.played["match_id"].implode())
        quotes = self._history.other_quotes.filter(ours, "closing", of=self.of, period=FULL_TIME)
        pairs = quotes.select("market", "line").unique().sort("line").rows()
        books = [(MarketName(self.of, FULL_TIME, m), line) for m, line in pairs if is_known(m)]
        whole = [(n, line) for n, line in books if n.type.selections and n.type.winners == 1]
        return sorted(whole, key=lambda book: book[0].order)

    def _close(self, name: MarketName, line: float | None) -> tuple[pl.Series, Floats]:
        return closing_book(self._history, self.played, name, line)

    def _overs(self, forecast: Forecast) -> dict[str, Floats]:
        lines = usual_lines(self.of)
        chances = forecast.probabilities([Total("over", line) for line in lines.values()])
        return dict(zip(lines, chances.T, strict=True))


def _grid_scores(forecast: Forecast, counts: Ints) -> dict[str, Floats]:
    """The ranked probability scores of the total and the margin, and the exact pair's log loss."""
    figures = np.empty((len(forecast), len(FIGURES)))
    deque(summed(forecast, counts, figures), maxlen=0)
    found = dict(zip(FIGURES, figures.T, strict=True))
    return {name: found[name] for name in SCORES[2:4]} | {SCORES[4]: negative_log(found["p_score"])}
