"""A bet's fair price by the sharp book: at a moment, or at the close for its CLV."""

from collections.abc import Callable
from datetime import timedelta
from functools import cache

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.betting.books import Books, main_books, other_books
from scoreline.betting.offers import edge, odds_paying
from scoreline.betting.selections import (
    MAIN,
    MAY_PUSH,
    Selection,
    distinct_selections,
    group_markets,
)
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.labels import distinct_rows
from scoreline.history.results import figures_frame
from scoreline.history.schema import BOOK, MOMENT
from scoreline.markets.catalogue import GOALS, MarketName
from scoreline.odds import with_fair
from scoreline.odds.agreement import logit, moved
from scoreline.odds.books import sharpest, sharpest_at
from scoreline.odds.implied import implied_forecast
from scoreline.odds.picks import Picks, expected_shares

GRID = "our grid"  # stands for a bookmaker, where no book prices a bet's own market
# The source of a bet that has no fair price, and of one that has it from the grid.
_SOURCES = pl.DataFrame(
    [(None, None, None), (GRID, None, None)],
    {"bookmaker": pl.String, "known_at": MOMENT, "closing": pl.Boolean},
    orient="row",
)


class FairBooks:
    """The sharp book of each market for each value of `key`, with its margin removed.

    `choose` picks those books from a frame of books, and is told whether they are of the three
    main markets. The books of those three fix a scoreline grid.
    """

    def __init__(
        self, history: History, key: str, choose: Callable[[pl.DataFrame, bool], pl.DataFrame]
    ) -> None:
        self.history, self.key, self._choose = history, key, choose
        self.main = choose(history.prices, True)
        self._implied: tuple[Ints, Ints, Forecast] | None = None  # keys asked, keys found
        self._books = cache(self._chosen_books)

    @classmethod
    def closing(cls, history: History, matches: pl.Series) -> "FairBooks":
        """By `match_id`. Outside the main markets, any bookmaker's close will do."""
        wanted = pl.col("match_id").is_in(matches.unique().implode())
        return cls(
            history, "match_id", lambda all_, main: sharpest(all_, True, not main, False, wanted)
        )

    @classmethod
    def at(
        cls, history: History, moments: pl.DataFrame, max_age: float, others: bool = False
    ) -> "FairBooks":
        """By `row`: a position in a frame with `match_id` and `moment`. `max_age` is in hours."""
        fresh = pl.col("moment") - pl.col("known_at") <= timedelta(hours=max_age)
        return cls(history, "row", lambda all_, _: sharpest_at(all_, moments, others).filter(fresh))

    def grids(self, keys: Ints) -> tuple[Ints, Forecast]:
        """Each key's row in a forecast that agrees with its books, or −1 if they fix no rates."""
        if self._implied is None or (_find(self._implied[0], keys) < 0).any():
            asked = np.flatnonzero(np.bincount(keys))
            books = self.main.filter(_find(asked, self.main[self.key].to_numpy()) >= 0)
            self._implied = asked, *implied_forecast(with_fair(books), self.key)
        return _find(self._implied[1], keys), self._implied[2]

    def shares(self, bets: pl.DataFrame, *, pushes: bool = True) -> pl.DataFrame:
        """For each bet, the shares `won` and `lost`, and the book and `line` that they rest on.

        At the book's own line the fair odds are exactly the book's. At another line, the grid
        says how far the log odds move from there. All are null where no book says anything.
        Without `pushes`, only the ratio of `won` to `lost` is right, which takes less work.
        """
        chance, quoted = np.full((2, bets.height), np.nan)
        line, keys = bets["line"].to_numpy(), bets[self.key].to_numpy()
        sources, source = [_SOURCES], np.zeros(bets.height, np.int64)
        by_grid = np.zeros(bets.height, bool)
        selections, which = distinct_selections(bets)
        for name, at in group_markets(selections, which).items():
            by_grid[at] = name.of == GOALS and name not in MAIN
            if (books := self._books(name)) is None:
                continue
            places = {selection: n for n, selection in enumerate(books.selections)}
            column = np.array([places.get(one.selection, -1) for one in selections])[which[at]]
            book = _nearest(books.frame, self.key, keys[at], line[at] * books.signs[column])
            at, column, book = (x[(book >= 0) & (column >= 0)] for x in (at, column, book))
            chance[at] = books.fair[book, column]
            quoted[at] = books.frame["line"].to_numpy()[book] * books.signs[column] + 0.0
            source[at] = book + sum(frame.height for frame in sources)
            sources.append(books.frame.select(_SOURCES.columns))
        by_grid &= source == 0

        other_line = np.isfinite(quoted) & (line != quoted)
        may_push = pushes and bets.select(MAY_PUSH).to_series().to_numpy()
        at_risk = np.ones(bets.height)  # the share of a stake that is not returned
        if (at := np.flatnonzero(other_line | by_grid | (may_push & np.isfinite(chance)))).size:
            rows, forecast = self.grids(keys[at])
            rows[np.array([one.of != GOALS for one in selections])[which[at]]] = -1
            chance[at[(rows < 0) & other_line[at]]] = np.nan
            at, rows = at[rows >= 0], rows[rows >= 0]
            far = at[other_line[at]]
            # One pass over the grids prices each bet, and then those in `far` at the book's line.
            won, lost = _grid_shares(
                forecast,
                np.append(rows, rows[other_line[at]]),
                selections,
                np.append(which[at], which[far]),
                np.append(line[at], quoted[far]),
            )
            at_risk[at] = (won + lost)[: len(at)]
            own, at_quoted = np.split(won / (won + lost), [len(at)])
            chance[at] = np.where(by_grid[at], own, chance[at])
            chance[far] = moved(chance[far], logit(own[other_line[at]]) - logit(at_quoted))
        won, lost = chance * at_risk, (1 - chance) * at_risk
        won, lost = np.where(bets["lay"].to_numpy(), [lost, won], [won, lost])
        source[by_grid] = 1
        source[np.isnan(won)], quoted[np.isnan(won)] = 0, np.nan
        numbers = figures_frame({"line": quoted, "won": won, "lost": lost})
        return pl.concat(sources, rechunk=True)[source].hstack(numbers)

    def _chosen_books(self, name: MarketName) -> Books | None:
        """The chosen books of a market, with the other lines that were quoted beside each."""
        if name in MAIN:
            return main_books(name, self.main)
        quotes = self.history.other_quotes.filter(**name._asdict(), lay=False)
        if quotes.is_empty():
            return None
        books = other_books(name, False, quotes)
        whole = books.frame.filter(np.isfinite(books.margin))
        if whole.is_empty():
            return None
        same = [column for column in BOOK if column != "line"]
        chosen = self._choose(whole, False).select(*dict.fromkeys([self.key, *same]))
        return books.having(chosen.join(whole, on=same, maintain_order="left_right"))


def sharp_forecast(history: History, asked: pl.DataFrame, max_age: float) -> tuple[Bools, Forecast]:
    """Which matches have fresh sharp books at their `moment`, and the forecast that those imply."""
    rows, forecast = FairBooks.at(history, asked, max_age).grids(np.arange(asked.height))
    return rows >= 0, forecast


def with_close(bets: pl.DataFrame, history: History) -> pl.DataFrame:
    """Bets with `clv`: their expected return if the close, by the power method, is right.

    It is null where there is no close from after the bet's `moment`.
    """
    close = FairBooks.closing(history, bets["match_id"]).shares(bets)
    won, lost = pl.lit(close["won"]), pl.lit(close["lost"])
    later = (pl.lit(close["known_at"]) > pl.col("moment")).fill_null(True)
    figures = {
        "close_bookmaker": pl.lit(close["bookmaker"]),
        "close_line": pl.lit(close["line"]),
        "close_odds": odds_paying(lost / won),
        "clv": edge(won, lost),
    }
    return bets.with_columns(pl.when(later).then(x).alias(name) for name, x in figures.items())


def _grid_shares(
    forecast: Forecast, rows: Ints, selections: list[Selection], which: Ints, lines: Floats
) -> tuple[Floats, Floats]:
    """A backer's expected shares for each of `selections[which]`, at the given lines."""
    asked = figures_frame({"line": lines}).insert_column(0, pl.Series("which", which))
    kinds, kind = distinct_rows(asked)
    markets = [selections[n]._replace(line=line).to_market() for n, line in kinds.rows()]
    return expected_shares(forecast, Picks(rows, kind, markets, np.zeros(len(rows), bool)))


def _nearest(books: pl.DataFrame, key: str, keys: Ints, lines: Floats) -> Ints:
    """For each key and line, that key's book at the nearest line, or −1."""
    held = books[key].to_numpy()
    if np.bincount(held).max(initial=0) <= 1:
        return _find(held, keys)
    asked = pl.DataFrame({key: keys, "wanted": lines}).with_row_index("at")
    pairs = asked.join(books.select(key, "line").with_row_index("book"), on=key)
    pairs = pairs.sort("at", (pl.col("line") - pl.col("wanted")).abs(), "line")
    pairs = pairs.filter(pl.col("at").is_first_distinct())
    found = np.full(len(keys), -1)
    found[pairs["at"].to_numpy()] = pairs["book"].to_numpy()
    return found


def _find(held: Ints, asked: Ints) -> Ints:
    """Each asked number's position among distinct ones, or −1."""
    position = np.full(max(held.max(initial=0), asked.max(initial=0)) + 1, -1)
    position[held] = np.arange(len(held))
    return position[asked]
