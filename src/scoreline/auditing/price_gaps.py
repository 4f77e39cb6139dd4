"""Each bookmaker's fair probabilities beside those of the sharp book, then and at the close."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.betting.books import Books
from scoreline.betting.exchanges import is_exchange
from scoreline.betting.fair import FairBooks
from scoreline.betting.pricing import match_moments
from scoreline.betting.selections import picks, score_columns, settled_shares
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.odds.books import THIN
from scoreline.odds.picks import expected_shares

_LATER, _EARLIER = 12, 72  # hours: what counts as the same moment
_OFTEN_USED = 0.2
_FACTS = ("date", "competition", "season", "home", "away")


@dataclass(frozen=True, eq=False)
class Compared:
    """One bookmaker's whole books on one market, by league and date. Arrays are [book, selection].

    A probability leaves pushes out, and is NaN where there is no sharp book.
    """

    bookmaker: str
    books: Books
    sharp: FairBooks  # of the same moment, by `row`
    closes: FairBooks
    model: Callable[[pl.DataFrame], Forecast] | None = None  # forecasts rows of `frame`

    @property
    def frame(self) -> pl.DataFrame:
        return self.books.frame

    @property
    def own(self) -> Floats:
        return self.books.fair

    @cached_property
    def line(self) -> Floats:
        return self.frame["line"].to_numpy()

    @cached_property
    def then(self) -> Floats:
        return self._chances(self.sharp)

    @cached_property
    def close(self) -> Floats:
        return self._chances(self.closes)

    @cached_property
    def reference(self) -> Floats:
        """The sharp book of the same moment, or else the close; or the model, where one is set."""
        if self.model is None:
            missing = np.isnan(self.then)
            return np.where(missing, self.close, self.then) if missing.any() else self.then
        rows = np.arange(self._bets.height) // len(self.books.selections)
        won, lost = expected_shares(self.model(self.frame), picks(self._bets, rows))
        return (won / (won + lost)).reshape(self.own.shape)

    @cached_property
    def results(self) -> tuple[Floats, Floats]:
        """The shares of a stake that won and lost."""
        facts = self.sharp.history.matches.select("match_id", *score_columns(self._bets))
        won, lost = settled_shares(self._bets.join(facts, on="match_id", maintain_order="left"))
        return won.reshape(self.own.shape), lost.reshape(self.own.shape)

    def at_lines(self, line: Floats) -> "Compared":
        return replace(self, books=self.books.having(self.frame.with_columns(line=line)))

    def only(self, rows: Ints) -> "Compared":
        return replace(self, books=self.books.having(self.frame[rows]))

    @cached_property
    def _bets(self) -> pl.DataFrame:
        """A backer's bet on each selection of each book."""
        book, column = np.indices(self.own.shape).reshape(2, -1)
        bets = self.books.bets(book, column).with_columns(lay=False)
        return self.frame.select("match_id", "row")[book].hstack(bets)

    def _chances(self, fair: FairBooks) -> Floats:
        own = (pl.col("bookmaker") == self.bookmaker) & ~pl.col("closing").fill_null(False)
        chance = pl.when(~own).then(pl.col("won") / (pl.col("won") + pl.col("lost")))
        found = fair.shares(self._bets, pushes=False).select(chance).to_series()
        return found.to_numpy().reshape(self.own.shape)


def compare(
    history: History, markets: Sequence[Books], reach: Collection[str]
) -> Iterator[Compared]:
    """Some early books of the usable bookmakers, and of those that serve as the sharp one."""
    if not (markets := [books for books in markets if books.frame.height]):
        return
    times = pl.concat(books.frame.select("match_id", moment="known_at") for books in markets)
    asked, row = match_moments(times, history.matches.select("match_id"))
    later = asked.with_columns(pl.col("moment") + timedelta(hours=_LATER))
    sharp = FairBooks.at(history, later, _LATER + _EARLIER)
    closes = FairBooks.closing(history, asked["match_id"])
    shares = sharp.main["bookmaker"].value_counts(normalize=True).rows()
    names = {*reach, *(name for name, share in shares if share >= _OFTEN_USED)}
    thin = pl.col("bookmaker").is_in([*filter(is_exchange, names)]) & (
        pl.col("margin").abs() > THIN
    )
    rows = np.split(row, np.cumsum([books.frame.height for books in markets]))
    for books, at in zip(markets, rows, strict=False):
        frame = (
            books.frame.with_columns(row=at, margin=books.margin)
            .filter(pl.col("bookmaker").is_in(names), pl.col("margin").is_not_nan(), ~thin)
            .join(
                history.matches.select("match_id", *_FACTS, coming=pl.col("status") == "scheduled"),
                on="match_id",
            )
            .sort("bookmaker", "competition", "date", "match_id", "known_at", "line")
        )
        for (name,), part in frame.group_by("bookmaker", maintain_order=True):
            yield Compared(str(name), books.having(part), sharp, closes)


def gaps(own: Floats, other: Floats) -> Floats:
    """For each book, the largest difference between two sets of probabilities."""
    return np.asarray(np.abs(own - other).max(axis=1))
