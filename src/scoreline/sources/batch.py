"""What every reader produces: one file's matches and prices, in that file's own names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, TypeAlias

import polars as pl

from scoreline.errors import DataError, SettingError
from scoreline.history.schema import (
    KIND,
    MATCHES,
    PRICES,
    QUOTES,
)
from scoreline.sources.sheets.zones import zone_name

DateOrder: TypeAlias = Literal["dmy", "mdy"]

EVERY_PRICE = ("odds", "prices")  # the words that declare all of a table's prices pre-match
OWN_TABLE = "table"  # the source of what no reader recognises
_FROM_THE_JOIN = ("match_id", "listed_at", "xg_source", "known_at")

# A null is something that the file does not say. Further columns are the user's match context.
RAW_MATCHES = pl.Schema(
    {
        "row": pl.UInt32(),  # where the match stands in its file; unique there
        # A status of "scheduled" here means that the file calls the match postponed.
        **{name: dtype for name, dtype in MATCHES.items() if name not in _FROM_THE_JOIN},
        "local_minute": pl.Int16(),  # kick-off by the ground's clock, in minutes after midnight
        "home_kind": KIND,  # null where only the names of the team and competition can tell
        "away_kind": KIND,
        "venue_country": pl.String(),  # where the match is played, if not in `country`
        "timezone": pl.String(),  # the IANA zone of `date` and `local_minute`
    }
)


def _raw(prices: pl.Schema) -> pl.Schema:
    """A price's `known_at` is null where it follows from the kick-off."""
    return pl.Schema(
        {
            "row": pl.UInt32(),  # the row of the match
            **{name: dtype for name, dtype in prices.items() if name != "match_id"},
            "pre_match": pl.Boolean(),  # whether a price with no moment is declared an early one
            "local": pl.Boolean(),  # whether `known_at` is the clock at the ground, written as UTC
        }
    )


RAW_PRICES, RAW_QUOTES = _raw(PRICES), _raw(QUOTES)


@cache
def no_quotes() -> pl.DataFrame:
    return RAW_QUOTES.to_frame()


@cache
def no_prices() -> pl.DataFrame:
    return RAW_PRICES.to_frame()


@dataclass(frozen=True)
class Batch:
    """One file, sheet or frame, parsed. A frame may leave out the columns that are all null."""

    name: str
    source: str
    matches: pl.DataFrame
    prices: pl.DataFrame = field(default_factory=no_prices)
    columns: tuple[str, ...] = ()
    set_aside: Mapping[str, int] = field(default_factory=dict)  # counts, by cause
    quotes: pl.DataFrame = field(default_factory=no_quotes)
    readings: Mapping[str, str] = field(default_factory=dict)  # what each header was read as

    def unpriced(self) -> "Batch":
        return replace(self, prices=no_prices(), quotes=no_quotes())


@dataclass(frozen=True)
class Options:
    """What a user has said about the files."""

    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    prices: bool = True
    timezone: str | None = None  # of times that state no zone
    pre_match: tuple[str, ...] = ()  # headers known before kick-off; "odds" for undated prices
    ignore: tuple[str, ...] = ()  # headers not to read

    @classmethod
    def of(
        cls,
        columns: Mapping[str, str] | None = None,
        date_order: DateOrder | None = None,
        timezone: str | None = None,
        pre_match: str | Iterable[str] | None = None,
        ignore: str | Iterable[str] | None = None,
    ) -> "Options":
        """From the keywords of `scoreline.read`, checked."""
        if date_order not in (None, "dmy", "mdy"):
            raise SettingError(f"The date order is dmy or mdy, not {date_order!r}.")
        try:
            zone = zone_name(timezone) if timezone else None
        except ValueError as error:
            raise SettingError(f"The time zone is {timezone!r}, {error}.") from None
        early, ignored = (
            (given,) if isinstance(given, str) else tuple(given or ())
            for given in (pre_match, ignore)
        )
        return cls(columns or {}, date_order, True, zone, early, ignored)


class NoMatchesError(DataError):
    """A file that holds no matches. In a folder or an archive it is skipped, with a note."""

    @property
    def skipped(self) -> str:
        return f"Skipped: {str(self).split(' Its headers are')[0]}"
