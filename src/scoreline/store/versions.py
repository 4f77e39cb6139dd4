"""What an old version of a file still gives, once a new version has been imported."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import polars as pl

from scoreline.history.schema import LISTING, OUTCOME, SELECTION, conform
from scoreline.sources import Batch
from scoreline.sources.batch import RAW_MATCHES, RAW_PRICES, RAW_QUOTES

_GOALS = ["home_goals", "away_goals"]
_SCORE = {*_GOALS, "status", "home_awarded", "away_awarded", "winner"}
_OFFER = [*LISTING, "bookmaker", *SELECTION, "lay", "closing", "known_at"]
_UNDATED = "_undated_prices"  # blanked like a column


@dataclass(frozen=True)
class Remainder:
    """The rows of a batch that still count, and by column those whose value does not."""

    rows: list[int]
    blanked: dict[str, list[int]] = field(default_factory=dict)

    def of(self, batch: Batch) -> Batch:
        row = pl.col("row")
        matches = batch.matches.filter(row.is_in(self.rows)).with_columns(
            pl.when(~row.is_in(rows)).then(name).alias(name)
            for name, rows in self.blanked.items()
            if name != _UNDATED
        )
        withdrawn = row.is_in(self.blanked.get(_UNDATED, [])) & pl.col("known_at").is_null()
        prices, quotes = (
            conform(frame, schema).filter(row.is_in(self.rows), ~withdrawn)
            for frame, schema in ((batch.prices, RAW_PRICES), (batch.quotes, RAW_QUOTES))
        )
        return replace(batch, matches=matches, prices=prices, quotes=quotes, set_aside={})


def remainder(whole: Batch, earlier: Remainder | None, new: Batch, misread: bool) -> Remainder:
    """What is left of an old version, of which `earlier` was left before `new`.

    Of a match that both list, the old gives only dated prices and columns that are gone.
    """
    old = earlier.of(whole) if earlier else whole
    columns_gone = not misread and not set(old.columns) <= set(new.columns)
    lost = _filled(old) - _filled(new) if columns_gone else set()
    lost = lost | _SCORE if "home_goals" in lost else lost - _SCORE
    before, after = (conform(batch.matches, RAW_MATCHES) for batch in (old, new))
    both = before.join(after.with_columns(_unplayed=_unplayed(lost)), on=LISTING)
    blanked: dict[str, Collection[int]] = {
        name: both.filter(pl.col(name).is_not_null(), _replaced(name, lost, after))["row"].to_list()
        for name in _filled(old)
    }
    blanked[_UNDATED] = [] if columns_gone else both["row"].to_list()
    if earlier:
        blanked |= {c: {*rows, *blanked.get(c, ())} for c, rows in earlier.blanked.items()}
    left = Remainder(before["row"].to_list(), {c: sorted(rows) for c, rows in blanked.items()})
    rest = left.of(whole)
    offers = _offers(rest).join(_offers(new), on=_OFFER, how="anti", nulls_equal=True)
    priced = set(offers["row"])
    stated = (rest.matches.drop_nulls(name)["row"] for name in lost & _filled(old))
    gone = set(both["row"]) - priced - {row for rows in stated for row in rows}
    gone |= _withdrawn(before, after, whole, priced)
    rows = [row for row in left.rows if row not in gone]
    kept = {name: sorted(set(some) - gone) for name, some in left.blanked.items()}
    return Remainder(rows, {name: some for name, some in kept.items() if some})


def is_misread(old: Batch, new: Batch, same_bytes: bool) -> bool:
    """Whether scores from older readers differ from a new reading's by more than corrections.

    Their errors were to take unplayed matches for 0-0, and one column for another.
    """
    before, after = (conform(batch.matches, RAW_MATCHES) for batch in (old, new))
    both = before.drop_nulls(_GOALS).join(after, on=LISTING)
    differ = both.filter(
        pl.any_horizontal(pl.col(c).ne_missing(pl.col(f"{c}_right")) for c in _GOALS)
    )
    if same_bytes:
        return not differ.is_empty()
    goalless = differ.filter(home_goals=0, away_goals=0)
    return not goalless.is_empty() or differ.height > max(1, both.height / 2)


def _filled(batch: Batch) -> set[str]:
    return {column.name for column in batch.matches if column.count()} - {*LISTING, "row"}


def _unplayed(lost: set[str]) -> pl.Expr:
    """Whether a new row says that its match has no result."""
    unscored = pl.col("home_goals").is_null() & pl.col("home_awarded").is_null()
    return unscored & (pl.col("status").is_not_null() | ("home_goals" not in lost))


def _replaced(name: str, lost: set[str], after: pl.DataFrame) -> pl.Expr:
    """Where an old value no longer counts. One that places the row stays, unless blanked."""
    if name in OUTCOME:
        return pl.col("_unplayed") | (name not in lost)
    blank = pl.col(f"{name}_right").is_null() if name in after else pl.lit(True)
    return blank & (name not in lost)


def _withdrawn(
    before: pl.DataFrame, after: pl.DataFrame, whole: Batch, priced: set[int]
) -> set[int]:
    """The old rows that the new version leaves out on purpose.

    A name is often reused for other matches: next week's fixtures, or next season's file. So a
    missing row is withdrawn only where the new version has most of the old and spans its date.
    """
    if len(whole.matches.join(after, on=LISTING, how="semi")) * 2 <= whole.matches.height:
        return set()
    missing = before.join(after, on=LISTING, how="anti")
    spanned = missing["date"].is_between(after["date"].min(), after["date"].max())
    # The prices once offered on a fixture stay true, even if it was then put off.
    offered = missing["home_goals"].is_null() & missing["row"].is_in(priced)
    added = after.join(before, on=LISTING, how="anti")
    redated = missing.join(added, on=["home", "away", *_GOALS], how="semi")
    return {*missing["row"].filter(spanned & ~offered), *redated["row"]}


def _offers(batch: Batch) -> pl.DataFrame:
    """What tells each book and quote from the others, with its row."""
    books = conform(batch.prices, RAW_PRICES).cast({"market": pl.String})
    offers = pl.concat(
        conform(one, RAW_QUOTES).select(*RAW_QUOTES) for one in (books, batch.quotes)
    )
    return offers.join(batch.matches.select("row", *LISTING), on="row")
