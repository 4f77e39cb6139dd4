"""A history's prices as books: a row for each bookmaker's prices on one market at one moment."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.betting.selections import BET, MAIN
from scoreline.betting.strategy import Strategy
from scoreline.history import History
from scoreline.history.quotes import SELECTIONS
from scoreline.history.schema import BOOK, ODDS
from scoreline.markets.catalogue import FULL_TIME, GOALS, MarketName, is_known
from scoreline.odds import remove_margin


@dataclass(frozen=True, eq=False)
class Books:
    """The books of one market. `frame` has a row for each, with its odds in `columns`."""

    name: MarketName
    lay: bool
    selections: tuple[str, ...]
    columns: tuple[str, ...]
    frame: pl.DataFrame

    def having(self, frame: pl.DataFrame) -> "Books":
        return replace(self, frame=frame)

    @cached_property
    def odds(self) -> Floats:
        """[book, selection], NaN where there is no price."""
        return np.column_stack([self.frame[name].to_numpy() for name in self.columns])

    @cached_property
    def margin(self) -> Floats:
        """NaN for a book that lacks a selection, and in a market with no full list of them."""
        kind = self.name.type
        total = sum(1 / odds for odds in self.odds.T) / kind.winners
        return np.asarray(total - 1 if kind.selections else total * np.nan)

    @cached_property
    def fair(self) -> Floats:
        """[book, selection]: one over the fair odds by the power method. NaN with no margin."""
        fair, whole = np.full(self.odds.shape, np.nan), np.isfinite(self.margin)
        winners = self.name.type.winners
        fair[whole] = winners * remove_margin(winners * self.odds[whole], "power", strict=False)
        return fair

    @cached_property
    def signs(self) -> Floats:
        return np.array([self.name.type.sign(selection) for selection in self.selections])

    @property
    def settled_by_results(self) -> bool:
        """Whether a match's facts always settle it. A backtest of any other would be biased."""
        kind, (of, period, _) = self.name.type, self.name
        example = kind.market(self.selections[0], 0.5 if kind.line else None, period)
        return example.settles_from_scores and (of == GOALS or period == FULL_TIME)

    def bets(self, book: Ints, column: Ints) -> pl.DataFrame:
        """Some selections of some books, as rows in the columns of `BET`."""
        line = self.frame["line"].to_numpy()[book] * self.signs[column] + 0.0
        lines = pl.DataFrame(
            [
                pl.Series("selection", self.selections, pl.String).gather(column),
                pl.Series("line", line, pl.Float64, nan_to_null=True),
            ]
        )
        same = {**self.name._asdict(), "lay": self.lay}
        return lines.select(pl.lit(same[n], BET[n]).alias(n) if n in same else n for n in BET)


def early_books(
    history: History, matches: pl.DataFrame, strategy: Strategy, *which: pl.Expr
) -> list[Books]:
    """Some matches' books in a strategy's markets, except closing ones, in order of market."""
    which = (*which, ~pl.col("closing"), pl.col("match_id").is_in(matches["match_id"].implode()))
    prices = history.prices
    kept = prices.select(pl.all_horizontal(which)).to_series()
    found = [main_books(name, prices, kept) for name in MAIN if strategy.takes(name, False)]
    if not strategy.main_only:
        quotes = history.other_quotes.filter(*which)
        for (*parts, lay), rows in quotes.group_by(*MarketName._fields, "lay"):
            name = MarketName(*map(str, parts))
            if is_known(name.market) and strategy.takes(name, bool(lay)):
                found.append(other_books(name, bool(lay), rows))
    return sorted(found, key=lambda books: (books.name.order, books.lay))


def bookmakers(markets: Iterable[Books]) -> set[str]:
    return {name for books in markets for name in books.frame["bookmaker"].unique()}


def main_books(name: MarketName, prices: pl.DataFrame, *which: pl.Series) -> Books:
    """From rows of `History.prices`."""
    pairs = [(s, column) for s, column in zip(SELECTIONS[name.market], ODDS, strict=True) if s]
    selections, columns = zip(*pairs, strict=True)
    frame = prices.drop("market", *set(ODDS) - set(columns))
    return Books(
        name, False, selections, columns, frame.filter(*which, prices["market"] == name.market)
    )


def other_books(name: MarketName, lay: bool, quotes: pl.DataFrame) -> Books:
    """From one market's rows of `History.other_quotes`."""
    selections = name.type.selections or tuple(quotes["selection"].unique().sort())
    odds = {
        f"odds_{n}": pl.col("odds").filter(pl.col("selection") == selection).last()
        for n, selection in enumerate(selections, 1)
    }
    frame = quotes.group_by(BOOK, maintain_order=True).agg(**odds)
    return Books(name, lay, selections, tuple(odds), frame)
