"""The frames that all the moments of one history share."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import cached_property

import polars as pl

from scoreline.arrays import Ints
from scoreline.history.moments import LONG_RESULT_DELAY
from scoreline.history.results import Results
from scoreline.history.schema import (
    BOOK,
    MOMENT,
    OUTCOME,
    PAIRING,
    PRICES,
    QUOTE,
    QUOTES,
    SUPERSEDED,
    conform,
)

Prices = pl.DataFrame | Callable[[], pl.DataFrame] | None
NEVER = 2**62
_LATEST_END = timedelta(hours=16)  # after midnight UTC, of a match of the day before


def _loaded(prices: Prices, schema: pl.Schema) -> pl.DataFrame:
    frame = prices() if callable(prices) else prices
    return schema.to_frame() if frame is None else conform(frame, schema)


def _with_odds(prices: pl.DataFrame, old: pl.DataFrame, key: Sequence[str]) -> pl.DataFrame:
    """Books or quotes, with the first odds that `old` has for each."""
    if old.is_empty():
        return prices
    old = old.select(prices.columns).cast(prices.schema).unique(key, keep="first")
    both = prices.join(old, on=key, how="left", nulls_equal=True, maintain_order="left")
    odds = (
        pl.coalesce(f"{name}_right", name).alias(name) for name in prices.columns if name not in key
    )
    return both.with_columns(odds).select(prices.columns)


class Facts:
    def __init__(
        self, matches: pl.DataFrame, prices: Prices, quotes: Prices, superseded: pl.DataFrame | None
    ) -> None:
        self.matches = matches
        self._prices, self._quotes = prices, quotes
        self.superseded = None
        self.corrections: list[datetime] = []
        if superseded is not None and superseded.height:
            self.superseded = conform(superseded, SUPERSEDED).sort("replaced_at")
            self.corrections = self.superseded["replaced_at"].unique().sort().to_list()
        self._earlier: dict[int, Facts] = {}

    @cached_property
    def prices(self) -> pl.DataFrame:
        return _loaded(self._prices, PRICES)

    @cached_property
    def other_quotes(self) -> pl.DataFrame:
        return _loaded(self._quotes, QUOTES)

    @cached_property
    def results(self) -> Results:
        return Results.of(self.matches)

    @cached_property
    def timetable(self) -> tuple[Ints, Ints, pl.DataFrame]:
        """From when and until when each match is a fixture, and its pairing."""
        listed, known = (pl.col(name).to_physical() for name in ("listed_at", "known_at"))
        span = self.matches.select(
            pl.min_horizontal(listed.fill_null(-NEVER), known),
            pl.when(pl.col("status") != "scheduled").then(known).otherwise(NEVER),
        )
        return span[:, 0].to_numpy(), span[:, 1].to_numpy(), self.matches.select(*PAIRING)

    def before_corrections(self, moment: datetime) -> "Facts":
        """These facts, with every correction made after the moment undone."""
        made = bisect_right(self.corrections, moment)
        if self.superseded is None or made == len(self.corrections):
            return self
        if made not in self._earlier:
            later = pl.col("replaced_at") > moment
            undone, priced = self.superseded.filter(later), pl.col("bookmaker").is_not_null()
            old = undone.filter(~priced).unique("match_id", keep="first")
            matches = self.matches.update(
                old.select("match_id", *OUTCOME),
                on="match_id",
                include_nulls=True,
                maintain_order="left",
            )
            books = undone.filter(priced, pl.col("selection").is_null())
            self._earlier = {
                made: Facts(
                    matches,
                    lambda: _with_odds(self.prices, books, BOOK),
                    lambda: _with_odds(self.other_quotes, undone.drop_nulls("selection"), QUOTE),
                    self.superseded.filter(~later),
                )
            }
        return self._earlier[made]

    @cached_property
    def _overnight(self) -> dict[datetime, pl.DataFrame]:
        """For each midnight, the day's matches that count as later only for lack of a time."""
        midnight = pl.col("date").cast(MOMENT) + timedelta(days=1)
        known_at = pl.col("known_at")
        exact = (known_at <= pl.col("kickoff") + LONG_RESULT_DELAY).fill_null(False)
        late = known_at.is_between(midnight, midnight + _LATEST_END, closed="right") & ~exact
        found = self.matches.select("match_id", "known_at", day=pl.when(late).then(midnight))
        return {
            day: part
            for (day,), part in found.drop_nulls().partition_by("day", as_dict=True).items()
        }

    def with_day_before(self, midnight: datetime, limit: datetime | None) -> "Facts":
        """These facts, with the day before's known at midnight, unless known after `limit`."""
        if (late := self._overnight.get(midnight)) is None:
            return self
        late = late if limit is None else late.filter(pl.col("known_at") <= limit)
        own = pl.col("match_id").is_in(late["match_id"].implode()) & (pl.col("known_at") > midnight)
        known_at = pl.when(own).then(midnight).otherwise("known_at").alias("known_at")
        drawn = pl.when(pl.col("listed_at").is_in(late["known_at"].implode())).then(midnight)
        return Facts(
            self.matches.with_columns(known_at, listed_at=drawn.otherwise("listed_at")),
            lambda: self.prices.with_columns(known_at),
            lambda: self.other_quotes.with_columns(known_at),
            self.superseded,
        )
