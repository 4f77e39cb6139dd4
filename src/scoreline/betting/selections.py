"""Offers and bets as rows: `of`, `period`, `market`, `selection`, `line` and `lay`.

A row's line is its selection's own: an away side that gives a goal has −1.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.history.counts import OTHER_COUNTS
from scoreline.history.schema import SELECTION
from scoreline.markets import Market
from scoreline.markets.catalogue import AND, FULL_TIME, GOALS, MarketName, MarketType, market_type
from scoreline.odds.picks import Picks

BET = pl.Schema(
    {name: SELECTION[name] for name in (*MarketName._fields, "selection", "line")}
    | {"lay": pl.Boolean()}
)
MAIN = tuple(MarketName(GOALS, FULL_TIME, market) for market in ("1x2", "total", "handicap"))
_IS_MAIN = (
    (pl.col("of") == GOALS)
    & (pl.col("period") == FULL_TIME)
    & pl.col("market").is_in([name.market for name in MAIN])
)
# Whether some score returns the stake, or half of it.
MAY_PUSH = (pl.col("line").fill_null(0.5) % 1 != 0.5) | (pl.col("market") == "draw-no-bet")
_HALF_TIME = "half_time"
# As `str(MarketName)`.
_NAMED_LEGS = pl.coalesce(
    *(
        pl.when(of=of).then(
            pl.col("market").str.replace_all(f"^|{AND}", "${0}" + of.replace("_", "-") + " ")
        )
        for of in OTHER_COUNTS
    ),
    "market",
)
MARKET_NAME = pl.concat_str(
    pl.when(pl.col("period") != FULL_TIME).then("period"),
    _NAMED_LEGS,
    separator=" ",
    ignore_nulls=True,
)


class Selection(NamedTuple):
    """What a bet is on."""

    of: str
    period: str
    market: str
    selection: str
    line: float | None

    @property
    def name(self) -> MarketName:
        return MarketName(self.of, self.period, self.market)

    def to_market(self) -> Market:
        return _build(market_type(self.market), self.selection, self.line, self.period)


_build = lru_cache(maxsize=4096)(MarketType.market)


def label(of: str, period: str, market: str, selection: str, line: float | None, lay: bool) -> str:
    """As in "home -0.25", "lay draw" or "first-half corners over 4.5"."""
    name = MarketName(of, period, market)
    main = name._replace(of=GOALS, period=FULL_TIME) in MAIN
    words = str(name).removesuffix(market) if main else f"{name} "
    sign = "+" if line and name.type.line == "handicap" else ""
    at = "" if line is None else f" {line:{sign}g}"
    return f"{'lay ' * lay}{words}{selection}{at}"


def distinct_selections(rows: pl.DataFrame) -> tuple[list[Selection], Ints]:
    """The selections among some rows, and each row's position among them."""
    # There are few, so their hashes tell them apart, in a quarter of `distinct_rows`'s time.
    hashes = (rows := rows.select(Selection._fields)).hash_rows()
    first = hashes.arg_unique()
    which = hashes.replace_strict(
        hashes.gather(first), np.arange(len(first)), return_dtype=pl.Int64
    )
    return [*map(Selection._make, rows[first].rows())], which.to_numpy()


def group_markets(selections: list[Selection], which: Ints) -> dict[MarketName, Ints]:
    """As `by_market`, from the result of `distinct_selections`."""
    names = sorted({selection.name for selection in selections}, key=lambda name: name.order)
    market = np.array([names.index(selection.name) for selection in selections], np.int64)[which]
    return {name: np.flatnonzero(market == n) for n, name in enumerate(names)}


def by_market(rows: pl.DataFrame) -> dict[MarketName, Ints]:
    """Each market among some rows, in the order of markets, with the positions of its rows."""
    return group_markets(*distinct_selections(rows))


def picks(bets: pl.DataFrame, rows: Ints) -> Picks:
    """Bets on the given rows of a forecast."""
    selections, which = distinct_selections(bets)
    markets = [selection.to_market() for selection in selections]
    return Picks(rows.astype(np.int64), which, markets, bets["lay"].to_numpy())


def score_columns(bets: pl.DataFrame) -> list[str]:
    """The columns of a history's matches that settle some bets. The goals are always among them."""
    counted = [*dict.fromkeys([GOALS, *bets["of"].unique().sort()])]
    counted += [_HALF_TIME] * (not bets.select(_IS_MAIN.all()).item())
    return [f"{side}_{of}" for of in counted for side in ("home", "away")]


def settled_shares(bets: pl.DataFrame) -> tuple[Floats, Floats]:
    """The shares won and lost, from the bets' `score_columns`. NaN where those are not known."""
    shares = np.full((2, bets.height), np.nan)
    selections, which = distinct_selections(bets)
    order = np.argsort(which.astype(np.min_scalar_type(len(selections))), kind="stable")
    parts = np.split(order, np.bincount(which).cumsum())
    scores = {
        of: np.array([bets[f"{side}_{of}"].to_numpy() for side in ("home", "away")], np.float64)
        for of in (GOALS, *OTHER_COUNTS, _HALF_TIME)
        if f"home_{of}" in bets
    }
    for selection, at in zip(selections, parts, strict=False):
        halves = selection.of == GOALS and _HALF_TIME in scores
        half_time = tuple(scores[_HALF_TIME][:, at]) if halves else None
        shares[:, at] = selection.to_market().shares(tuple(scores[selection.of][:, at]), half_time)
    won, lost = np.where(bets["lay"].to_numpy(), shares[::-1], shares)
    return won, lost
