"""A backtest of corners or cards: its scores, beside the league average and any closing prices."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.evaluation.baselines import CLOSING, LEAGUE_AVERAGE
from scoreline.evaluation.counted import league_average
from scoreline.evaluation.grid_scores import FIGURES, summed
from scoreline.evaluation.halves import closing_book
from scoreline.evaluation.schedule import micros
from scoreline.evaluation.scorecard import Backtest, Close, Events
from scoreline.forecast import Forecast
from scoreline.history.counts import MAIN_LINE, usual_lines
from scoreline.history.results import figures_frame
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
    def matches(self) -> pl.DataFrame:
        """The matches forecast, each with its `moment` and the close at the main line."""
        bookmaker, fair = self._close(MarketName(self.of, FULL_TIME, "total"), MAIN_LINE[self.of])
        closing_over = pl.Series(fair[0], nan_to_null=True)
        return self.played.with_columns(bookmaker=bookmaker, closing_over=closing_over)

    @cached_property
    def losses(self) -> dict[str, pl.DataFrame]:
        """For each model and baseline, its chances and scores in the order of `matches`."""
        usual = league_average(self.of, self._history, self.played, micros(self.played["moment"]))
        main = next(n for n, line in usual_lines(self.of).items() if line == MAIN_LINE[self.of])
        found = {
            name: self._chances(forecast) | _grid_scores(forecast, self._counts)
            for name, forecast in (self.predictions | {LEAGUE_AVERAGE: usual}).items()
        }
        unknown = dict.fromkeys(found[LEAGUE_AVERAGE], np.full(self.played.height, np.nan))
        found[CLOSING] = unknown | {main: self.matches["closing_over"].to_numpy()}
        over = self._counts.sum(axis=0) > MAIN_LINE[self.of]
        for own in found.values():
            own["log_loss"] = negative_log(np.where(over, own[main], 1 - own[main]))
            own["brier"] = (own[main] - over) ** 2
        return {name: figures_frame(own) for name, own in found.items()}

    @property
    def _events(self) -> Events:
        lines = usual_lines(self.of).items()
        return {column: (f"over {line}", Total("over", line)) for column, line in lines}

    def _closes(self) -> Iterator[Close]:
        for name, line in self._books:
            kind, (bookmakers, fair) = name.type, self._close(name, line)
            bets = [kind.market(s, line and line * kind.sign(s)) for s in kind.selections]
            won = np.array([bet.payoff(*self._counts)[0] for bet in bets])
            chances = {model: own.probabilities(bets).T for model, own in self.predictions.items()}
            chances[CLOSING] = fair
            losses = {model: (won * negative_log(p)).sum(axis=0) for model, p in chances.items()}
            yield name.market if line is None else f"{name.market} {line:g}", losses, bookmakers

    @property
    def _comparisons(self) -> int:
        return len(self.models) * max(len(self._books), 1)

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


def _grid_scores(forecast: Forecast, counts: Ints) -> dict[str, Floats]:
    """The ranked probability scores of the total and the margin, and the exact pair's log loss."""
    figures = np.empty((len(forecast), len(FIGURES)))
    deque(summed(forecast, counts, figures), maxlen=0)
    found = dict(zip(FIGURES, figures.T, strict=True))
    return {name: found[name] for name in SCORES[2:4]} | {SCORES[4]: negative_log(found["p_score"])}
