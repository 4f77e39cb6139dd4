"""The recorded bets that are open on one match."""

from datetime import timedelta

import polars as pl

from scoreline.betting.ledger.accumulators import MULTIPLE
from scoreline.betting.ledger.storage import BetTables
from scoreline.betting.moments import present
from scoreline.betting.positions import TERMS
from scoreline.betting.selections import MAY_PUSH
from scoreline.errors import SettingError
from scoreline.history import History


def open_on(
    found: BetTables, history: History, home: str, away: str, of: str, paper: bool
) -> pl.DataFrame:
    """Located bets, with `banked`. An accumulator counts once this is its only open leg."""
    bets = found.bets.filter(outcome="open", paper=paper)
    match_id = _next_match(bets, found.legs, history, home, away)
    singles = bets.filter(match_id=match_id, of=of).select("id", *TERMS, "stake", banked=0.0)
    if found.legs.is_empty():
        return singles
    here = (pl.col("match_id") == match_id) & (pl.col("of") == of) & (pl.col("outcome") == "open")
    legs = found.legs.with_columns(here=here, multiple=pl.when(here).then(1.0).otherwise(MULTIPLE))
    legs = legs.join(bets.select("id", "stake", "bookmaker", "commission", total="odds"), on="id")
    won = (pl.col("here") | (pl.col("outcome") == "won")).all().over("id")
    known = pl.col("multiple", "odds").is_not_null().all().over("id")
    legs = legs.with_columns(
        rolled=pl.when(pl.all_horizontal(known)).then(pl.col("multiple").product().over("id")),
        # With the total odds alone, a last leg that wins or loses outright is a single at those.
        whole=won & ~MAY_PUSH,
    ).filter("here")
    for number in legs.filter(pl.col("rolled").is_null(), ~pl.col("whole"))["id"][:1]:
        raise SettingError(
            f"What accumulator {number} pays on this match depends on another open leg, or on "
            "odds that were not recorded. Name the bets to hedge yourself."
        )
    stake = pl.col("stake") * pl.col("rolled").fill_null(1)
    legs = legs.with_columns(
        odds=pl.when(pl.col("rolled").is_null()).then("total").otherwise("odds"),
        stake=stake,
        banked=stake - pl.col("stake"),
    )
    return pl.concat([singles, legs.select(singles.columns)]).sort("id")


def _next_match(
    bets: pl.DataFrame, legs: pl.DataFrame, history: History, home: str, away: str
) -> int:
    """The pair's match that has open bets, or −1. The data need not list it."""
    rows = [bets]
    if legs.height:
        rows.append(legs.join(bets, on="id", how="semi").filter(outcome="open"))
    listed = history.matches.filter(home=home, away=away)["match_id"].implode()
    pair = pl.col("match_id").is_in(listed) | ((pl.col("home") == home) & (pl.col("away") == away))
    theirs = pl.concat(part.filter(pair).select("date", "match_id") for part in rows)
    past = pl.col("date") < (present(history) - timedelta(days=1)).date()
    return int(next(iter(theirs.sort(past, "date")["match_id"]), -1))
