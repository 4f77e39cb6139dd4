"""Prices tied to their matches and moments, without those that cannot be true."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, time

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.history.facts import NEVER
from scoreline.history.findings import Finding, Kind
from scoreline.history.schema import BOOK, MOMENT, ODDS, PINNACLE, PRICES, QUOTE, QUOTES, conform
from scoreline.sources.batch import RAW_PRICES, RAW_QUOTES, Batch
from scoreline.sources.home_away import swap_books, swap_quotes
from scoreline.sources.joining import bad_prices
from scoreline.sources.joining.expressions import SPAN
from scoreline.sources.joining.timing import latest_kickoff
from scoreline.sources.readers import football_data


def join_prices(
    rows: pl.DataFrame, batches: Sequence[Batch], findings: list[Finding]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The books and the other quotes.

    `rows` are the `price_facts` of the batches' matches, in order. A match's prices depend on
    its own rows only, so a store can join some seasons again and keep the others.
    """
    books, quotes = PRICES.to_frame(), QUOTES.to_frame()
    if any(batch.prices.height for batch in batches):
        stack = _Stack(rows, batches, [batch.prices for batch in batches], RAW_PRICES)
        books = stack.dated(swap_books, PRICES)
        odds, published = [books[n].to_numpy() for n in ODDS], stack.facts["published"][stack.at]
        fault = stack.with_late(bad_prices.book_faults(books, odds, published))
        stale = np.flatnonzero(stack.facts["stale"][stack.at])
        fault[stale[(books["bookmaker"].gather(stale) == PINNACLE).to_numpy()]] = bad_prices.STALE
        fault[bad_prices.strays(books, odds, fault)] = bad_prices.STRAY
        del odds
        findings += stack.findings(fault)
        books = stack.without_repeats(books, fault == 0, BOOK)
    if any(batch.quotes.height for batch in batches):
        stack = _Stack(rows, batches, [batch.quotes for batch in batches], RAW_QUOTES)
        quotes = stack.dated(swap_quotes, QUOTES)
        fault = stack.with_late(bad_prices.quote_faults(quotes))
        findings += stack.findings(fault)
        quotes = stack.without_repeats(quotes, fault == 0, QUOTE)
    return books, quotes


class _Stack:
    """The batches' books, or their quotes. `at` is the position of each one's match in `rows`."""

    def __init__(
        self,
        rows: pl.DataFrame,
        batches: Sequence[Batch],
        frames: Sequence[pl.DataFrame],
        schema: pl.Schema,
    ) -> None:
        priced = [n for n, frame in enumerate(frames) if frame.height]
        starts = np.cumsum([0, *(batch.matches.height for batch in batches)])
        stacked = pl.concat([frames[n] for n in priced], how="diagonal_relaxed", rechunk=False)
        self.rows, self.raw = rows, conform(stacked, schema)
        self.facts = {
            c.name: c.to_physical().to_numpy() for c in rows.drop("competition", "season")
        }
        self.at = np.concatenate([starts[n] + _positions(batches[n], frames[n]) for n in priced])
        self.late, self.undated = self.at[:0], np.zeros(len(self.at), dtype=bool)

    def dated(
        self, swap: Callable[[pl.DataFrame, pl.Series], pl.DataFrame], schema: pl.Schema
    ) -> pl.DataFrame:
        """The prices with their match and their moment."""
        raw, facts, at = self.raw, self.facts, self.at
        if self.rows["_swapped"].any():
            raw = swap(raw, self.rows["_swapped"].gather(at))
        closing = raw["closing"].fill_null(False).to_numpy()
        known_at = raw["known_at"].to_physical().fill_null(NEVER).to_numpy(writable=True)
        dated = known_at != NEVER
        if raw["local"].any():
            local = dated & raw["local"].fill_null(False).to_numpy()
            known_at[local] -= facts["offset"][at[local]]
        after = np.flatnonzero(dated & ~closing & (known_at > facts["kickoff"][at]))
        self.late = after[~facts["timetabled"][at[after]]]
        if (bare := ~dated & ~closing).any():
            declared = raw["pre_match"].fill_null(False).to_numpy()
            self.undated = bare & facts["finished"][at] & ~declared
            early = bare & ~self.undated
            known_at[early] = facts["morning"][at[early]]
        np.minimum(known_at, facts["latest"][at], out=known_at)
        moments = pl.Series("known_at", known_at).cast(MOMENT)
        new = {name: raw[name].fill_null(False) for name in ("closing", "lay") if name in schema}
        new |= {"match_id": pl.Series(facts["match_id"][at]), "known_at": moments}
        # Built from columns, as `with_columns` would copy them all into one piece.
        return pl.DataFrame({name: new[name] if name in new else raw[name] for name in schema})

    def with_late(self, fault: Ints) -> Ints:
        fault[self.late[fault[self.late] == 0]] = bad_prices.LATE
        return fault

    def findings(self, fault: Ints) -> list[Finding]:
        """A finding for each cause in each season."""
        faulty = np.flatnonzero(fault)
        found = self._by_season("undated-price", "undated prices", self.undated & (fault == 0))
        for code, cause in bad_prices.CAUSES.items():
            found += self._by_season("bad-price", cause, faulty[fault[faulty] == code])
        return found

    def _by_season(self, kind: Kind, text: str, which: Ints | Bools) -> list[Finding]:
        if not len(at := self.at[which]):
            return []
        seasons = self.rows.select("competition", "season", "date")[at]
        seasons = seasons.group_by("competition", "season").agg(**SPAN, count=pl.len())
        return [
            Finding(kind, text, (name,), (), first, last, count)
            for name, _, first, last, count in seasons.sort("competition", "season").rows()
        ]

    def without_repeats(
        self, prices: pl.DataFrame, keep: Bools, key: Sequence[str]
    ) -> pl.DataFrame:
        """The prices to keep. Of one that several files give, that is the last file's."""
        ids, at = self.facts["match_id"], self.at
        priced = np.zeros(len(ids), dtype=bool)
        priced[at] = True
        repeated = np.bincount(ids[priced], minlength=len(ids))[ids] > 1
        if repeated.any():
            again = np.flatnonzero(repeated[at] & keep)
            books = prices[again].with_columns(self.rows["_batch"].gather(at[again]))
            last = pl.col("_batch") == pl.col("_batch").max().over(key)
            keep[again] = books.select(last & pl.struct(pl.all()).is_first_distinct()).to_series()
        return prices.filter(pl.Series(keep))


def price_facts(rows: pl.DataFrame) -> pl.DataFrame:
    """All that the join of prices needs to know of each row."""
    timetabled = pl.col("_source") == football_data.SOURCE
    published = timetabled & pl.col("_known")
    today = datetime.combine(datetime.now(UTC), time(), UTC)
    return rows.select(
        *("_batch", "row", "_swapped", "competition", "season", "date"),
        pl.col("match_id").fill_null(0),  # a shoot-out with no result is no match
        kickoff=pl.coalesce("kickoff", latest_kickoff()),
        latest=latest_kickoff(),
        offset="_offset",
        # An early price with no moment is that of the match day. It cannot be from the future.
        morning=pl.min_horizontal(pl.col("date").cast(MOMENT), pl.lit(today, MOMENT), "kickoff"),
        finished=pl.col("_finished").fill_null(True),
        timetabled=timetabled,
        published=published,
        stale=published & (pl.col("date") >= bad_prices.PINNACLE_STALE_FROM),
    )


def _positions(batch: Batch, prices: pl.DataFrame) -> Ints:
    rows = batch.matches.get_column("row").to_numpy()
    lookup = np.zeros(rows.max() + 1, dtype=np.int64)
    lookup[rows] = np.arange(len(rows))
    return lookup.take(prices.get_column("row").to_numpy())
