"""The outcome and CLV of recorded accumulators, from those of their legs."""

import polars as pl

from scoreline.betting.settlement import OUTCOMES

_OUTCOME = pl.col("outcome")
_SHARE = _OUTCOME.replace_strict(OUTCOMES | {"void": 0.0}, default=None, return_dtype=pl.Float64)
# What a settled leg multiplies the money by. Null if it is open, or needs odds that are unknown.
MULTIPLE = 1 + pl.when(_SHARE > 0).then(_SHARE * (pl.col("odds") - 1)).otherwise(_SHARE)


def settle(bets: pl.DataFrame, legs: pl.DataFrame) -> pl.DataFrame:
    """Accumulators with `outcome`, `gain` and `settled_at`, from their settled legs.

    One stays open if what it pays depends on a leg's odds that are not known.
    """
    lost, halves = _OUTCOME == "lost", _OUTCOME.is_in(["half won", "half lost"])
    each = legs.group_by("id").agg(
        _lost=lost.any(),
        _won=(_OUTCOME == "won").all(),
        _void=(_OUTCOME == "void").all(),
        _halves=halves.any(),
        _paid=_product(MULTIPLE),
        _lost_at=pl.col("settled_at").filter(lost).min(),
        _last_at=pl.col("settled_at").max(),
        began=pl.col("began").min(),
    )
    paid = pl.when("_lost").then(0.0).when("_won").then("odds").otherwise("_paid")
    names = {
        "open": paid.is_null(),
        "void": pl.col("_void"),
        "lost": paid == 0,
        "push": paid == 1,
        "part lost": paid < 1,
        "part won": pl.col("_halves"),
    }
    outcome = pl.coalesce(*(pl.when(so).then(pl.lit(n)) for n, so in names.items()), pl.lit("won"))
    bets = bets.join(each, on="id", maintain_order="left").with_columns(
        outcome=outcome,
        gain=paid - 1,
        settled_at=pl.when(paid.is_not_null()).then(pl.coalesce("_lost_at", "_last_at")),
    )
    return bets.drop("^_.*$")


def with_close(bets: pl.DataFrame, legs: pl.DataFrame) -> pl.DataFrame:
    """Accumulators with `clv`, from the shares that each leg's close expects `won` and `lost`.

    A void leg drops out. Every other leg needs a close.
    """
    won, lost, void = pl.col("won"), pl.col("lost"), _OUTCOME == "void"
    book = pl.col("bookmaker").filter(~void)
    each = legs.group_by("id").agg(
        _worth=_product(pl.when(void).then(1.0).otherwise(1 + won * (pl.col("odds") - 1) - lost)),
        # Where no stake can be returned, the total odds are enough.
        _chance=_product(pl.when(~void, (won + lost - 1).abs() < 1e-9).then(won)),
        close_odds=_product(pl.when(void).then(1.0).otherwise(1 + lost / won)),
        close_bookmaker=book.unique().sort().str.join(" and "),
    )
    clv = pl.coalesce(pl.col("_chance") * pl.col("odds"), "_worth") - 1
    bets = bets.join(each, on="id", maintain_order="left")
    bets = bets.with_columns(clv=pl.when(_OUTCOME != "void").then(clv))
    closed = pl.when(pl.col("clv").is_not_null()).then(pl.col("close_odds", "close_bookmaker"))
    return bets.with_columns(closed).drop("_worth", "_chance")


def _product(factors: pl.Expr) -> pl.Expr:
    return pl.when(factors.is_not_null().all()).then(factors.product())
