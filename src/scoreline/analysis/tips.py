"""Why a priced offer is no bet, and the stakes of those that are."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from scoreline.auditing.checklist import Checklist
from scoreline.auditing.edge import lacks_edge, markets
from scoreline.betting.bankroll import affordable
from scoreline.betting.ledger import settling, storage
from scoreline.betting.period import OFFER
from scoreline.betting.pricing import PricedOffers
from scoreline.betting.selections import MARKET_NAME
from scoreline.betting.settlement import LONGEST_DELAY, stake_risking
from scoreline.betting.stakes import Flat, exchange_shares
from scoreline.betting.strategy import Strategy
from scoreline.history import History
from scoreline.models.base import Model
from scoreline.models.blend import Blend
from scoreline.odds import books_at
from scoreline.store.store import Store

DOUBTFUL, CIRCULAR = "price disagrees with the market", "circular: the forecast rests on this price"
_LEAST_TESTED = 20  # bets in a league, and at a bookmaker
_SELECTION = ("match_id", "of", "period", "market", "selection", "lay")


def reasons(strategy: Strategy, stale_leagues: list[str]) -> Iterator[pl.Expr]:
    """Why a row is no tip, whatever the verdict. The first that applies is given."""
    small = (pl.col("edge") < strategy.threshold) | (pl.col("edge") <= 0)
    causes = {
        DOUBTFUL: pl.col("doubtful"),
        "stale price": pl.col("stale"),
        "outlying price": pl.col("outlying"),
        CIRCULAR: pl.col("circular") & small.fill_null(True),
        "no fresh sharp price to compare": pl.col("edge").is_null(),
        "edge too small": small,
        "odds too long": pl.col("odds") > strategy.max_odds,
        "no recent results": pl.col("competition").is_in(stale_leagues),
    }
    return (pl.when(applies).then(pl.lit(cause)) for cause, applies in causes.items())


def circular(offers: pl.DataFrame, history: History, model: Model | str) -> pl.Series:
    """Whether each offer is from the bookmaker whose book the forecast rests on."""
    if not isinstance(model, str | Blend) or offers.is_empty():
        return pl.repeat(False, offers.height, eager=True)
    sources = books_at(history, offers, others=isinstance(model, Blend))
    sources = sources.with_columns(pl.col("market").cast(pl.String))
    own = offers.select("bookmaker", market=MARKET_NAME).with_row_index("row")
    rows = own.join(sources, on=["row", "market", "bookmaker"], how="semi")["row"]
    return own["row"].is_in(rows.implode())


def untested(verdict: Checklist) -> pl.Expr:
    """A GO does not cover a league, market or bookmaker in which the test showed no edge."""
    tested_markets, trials = markets(verdict.bets).items(), verdict.standing.trials
    shown = {"market": [str(m) for m, bets in tested_markets if not lacks_edge(bets, trials)]}
    for column in ("competition", "bookmaker"):
        tested = verdict.bets.by(column).filter(pl.col("bets") >= _LEAST_TESTED, pl.col("clv") > 0)
        shown[column] = tested[column].to_list()
    return pl.coalesce(
        pl.when(~(MARKET_NAME if column == "market" else pl.col(column)).is_in(shown[column])).then(
            pl.lit(f"no edge shown for this {column}")
        )
        for column in ("competition", "market", "bookmaker")
    )


def open_bets(store: Store, known: History, now: datetime) -> pl.DataFrame:
    """The open real bets. One whose match was days ago is taken as paid."""
    due = pl.col("date") >= (now - LONGEST_DELAY - timedelta(days=1)).date()
    bets = settling.located(storage.read(store), known.as_of(now), store).bets
    return bets.filter(~pl.col("paper"), due, outcome="open")


def staked(
    rows: pl.DataFrame,
    priced: PricedOffers,
    strategy: Strategy,
    known: History,
    bankroll: float,
    placed: pl.DataFrame,
) -> pl.DataFrame:
    """Rows with a `stake` where they have no `reason` against them. `placed` are the open bets."""
    rows = rows.with_row_index("at")
    reason, stake = rows["reason"].to_numpy().copy(), np.full(rows.height, np.nan)
    tips = rows.filter(pl.col("reason").is_null())
    if strategy.rule is not None and tips.height:
        reason[tips["at"]] = "refused by the rule"
        tips = tips.filter(strategy.allows(known, tips.select(OFFER)))
    reason[tips["at"]] = "covered by other bets"
    tips = tips.sort("edge", "line").unique(_SELECTION, keep="last").sort("match_id", "place")
    backed = tips.join(placed, on=_SELECTION, how="semi")["at"]
    new = ~tips["at"].is_in(backed.implode()).to_numpy()
    at_risk, shares = float(placed["liability"].sum()) / bankroll, np.zeros(tips.height)
    if isinstance(strategy.stakes, Flat):
        shares[new], most = affordable(strategy.stakes.share, int(new.sum()), 1 - at_risk), 1.0
    else:
        most = strategy.stakes.total
        if new.any():
            # Tips that are backed stay in the solution, so that they still cover the others.
            others = placed.join(tips, on=_SELECTION, how="anti")["liability"].sum()
            solved = exchange_shares(
                strategy.stakes, priced.returns(tips), float(others) / bankroll
            )
            shares = solved * new
            shares *= np.clip((most - at_risk) / max(shares.sum(), 1e-300), 0, 1)
    if at_risk + shares.sum() > most - 1e-6 or isinstance(strategy.stakes, Flat):
        reason[tips.filter(shares <= 0)["at"]] = "the cap on open bets is reached"
    qualifying = rows.filter(pl.col("reason").is_null())
    reason[qualifying.join(placed, on=_SELECTION, how="semi")["at"]] = "already backed"
    at = tips["at"].to_numpy()[shares > 0]
    reason[at], stake[at] = None, bankroll * shares[shares > 0]
    return rows.with_columns(
        reason=pl.Series(reason.tolist(), dtype=pl.String),
        liability=pl.Series(stake, nan_to_null=True),
    ).with_columns(stake=stake_risking(pl.col("liability")))
