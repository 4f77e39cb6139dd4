"""Recorded bets tied to a history's matches, and settled by its results or by hand."""

import re
from datetime import timedelta

import polars as pl

from scoreline.betting.fair import FairBooks, with_close
from scoreline.betting.ledger import accumulators
from scoreline.betting.ledger.storage import IS_ACCUMULATOR, BetTables
from scoreline.betting.moments import DAY_END, KICKOFF
from scoreline.betting.offers import edge
from scoreline.betting.settlement import OUTCOMES, liability, settle, with_profit
from scoreline.errors import SettingError
from scoreline.history import History
from scoreline.history.schema import MOMENT
from scoreline.store.store import Store

CASHED_OUT = "cashed out"
_BEGAN = pl.min_horizontal(KICKOFF, "settled_at")
_MISDATED = timedelta(days=3)
INNER = ("at", "kickoff", "imported", "began", "overridden_at", "override", "paid")


def match_ids(rows: pl.DataFrame, history: History, store: Store) -> pl.Series:
    """Each row's match, or null.

    A match that the data never listed may be a cup tie, so the pair's other meetings will not do.
    """
    if rows.is_empty():
        return pl.Series("match_id", dtype=pl.UInt32)
    found = store.locate(rows, history).cast(pl.UInt32).alias("match_id")
    if not rows["competition"].has_nulls():
        return found
    played = found.to_frame().join(
        history.matches.select("match_id", "date"), on="match_id", how="left", maintain_order="left"
    )
    other = rows["competition"].is_null() & ((played["date"] - rows["date"]).abs() > _MISDATED)
    return found.set(other.fill_null(False), None)


def located(tables: BetTables, history: History, store: Store) -> BetTables:
    """The bets placed by the history's moment, and their legs, with `outcome` and `gain`."""
    if history.moment is not None:
        placed = pl.min_horizontal("placed_at", KICKOFF)
        tables = tables.having(tables.bets.filter(placed <= history.moment))
    bets, legs = tables.bets.with_columns(liability=liability()), tables.legs
    overrides = tables.overrides.unique(["id", "leg"], keep="last", maintain_order=True)
    if legs.is_empty():
        bets = _by_results(bets, history, store)
    else:
        # A leg's outcome does not depend on its odds, which may be unknown.
        legs = legs.with_columns(own="odds", odds=2.0, lay=False, commission=0.0, liability=1.0)
        legs = _with_overrides(_by_results(legs, history, store), overrides, history)
        legs = legs.with_columns(odds="own").drop("own", "commission", "liability", "gain")
        parts = (
            _by_results(bets.filter(~IS_ACCUMULATOR), history, store),
            accumulators.settle(bets.filter(IS_ACCUMULATOR), legs),
        )
        bets = pl.concat(parts, how="diagonal").sort("id")
    bets = _with_overrides(bets, overrides.filter(leg=0).drop("leg"), history)
    bets = bets.with_columns(late=pl.col("paper") & (pl.col("at") > pl.col("began")))
    return BetTables(bets, legs, tables.overrides)


def checked_outcome(typed: str) -> str | None:
    """An outcome that a user sets by hand. None for "auto", which withdraws an earlier one."""
    outcome = re.sub(r"[\s_-]+", " ", typed.strip().lower())
    if outcome not in (*OUTCOMES, "void", "auto"):
        raise SettingError(
            f"{typed!r} is not an outcome. Use one of: {', '.join(OUTCOMES)}, void; "
            "or auto, to settle it from the results again."
        )
    return None if outcome == "auto" else outcome


def with_profits(bets: pl.DataFrame) -> pl.DataFrame:
    """Located bets with `profit`. One that was entered by hand is final."""
    paid = pl.col("paid")
    return with_profit(bets).with_columns(
        profit=pl.coalesce(paid, "profit"), gain=pl.coalesce(paid / pl.col("liability"), "gain")
    )


def with_clv(found: BetTables, history: History) -> pl.DataFrame:
    """Located bets with their close. Any close of its match counts, however early."""
    bets = found.bets.with_columns(moment=pl.lit(0).cast(MOMENT))
    if found.legs.is_empty():
        return with_close(bets, history).drop("moment")
    close = FairBooks.closing(history, found.legs["match_id"]).shares(found.legs)
    legs = found.legs.hstack(close.select("won", "lost", "bookmaker"))
    parts = (
        with_close(bets.filter(~IS_ACCUMULATOR), history),
        accumulators.with_close(bets.filter(IS_ACCUMULATOR), legs),
    )
    return pl.concat(parts, how="diagonal").sort("id").drop("moment")


def without_clv(bets: pl.DataFrame) -> pl.DataFrame:
    figures = dict.fromkeys(("close_line", "close_odds", "clv"), pl.lit(None, pl.Float64))
    return bets.with_columns(close_bookmaker=pl.lit(None, pl.String), **figures)


def _by_results(rows: pl.DataFrame, history: History, store: Store) -> pl.DataFrame:
    ids = match_ids(rows, history, store)
    if ids.has_nulls():  # a match that the history lacks gets a number of its own
        unused = int(history.matches["match_id"].to_numpy().max(initial=0)) + 1
        own = rows.select(pl.struct("date", "home", "away").rank("dense")).to_series()
        ids = ids.fill_null(own + unused).cast(pl.UInt32)
    rows = rows.with_columns(match_id=ids, due_on="date", due_at="kickoff")
    return settle(rows, history).with_columns(began=_BEGAN)


def _with_overrides(rows: pl.DataFrame, overrides: pl.DataFrame, history: History) -> pl.DataFrame:
    keys = [key for key in ("id", "leg") if key in overrides]
    rows = rows.join(overrides, on=keys, how="left", maintain_order="left")
    if overrides.is_empty():
        return rows
    share = pl.col("override").replace_strict(OUTCOMES, default=0.0, return_dtype=pl.Float64)
    gain = edge(share.clip(0), (-share).clip(0))
    overridden = pl.col("override").is_not_null()
    if history.moment is not None:  # made by then, or about a match that had ended
        overridden &= pl.min_horizontal("overridden_at", DAY_END) <= history.moment
    paid = pl.coalesce(pl.col("paid") / pl.col("liability"), gain)
    return rows.with_columns(
        outcome=pl.when(overridden).then("override").otherwise("outcome"),
        gain=pl.when(overridden).then(paid).otherwise("gain"),
        settled_at=pl.when(overridden).then("overridden_at").otherwise("settled_at"),
        paid=pl.when(overridden).then("paid"),
    )
