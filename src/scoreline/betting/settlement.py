"""What bets paid, by the score after 90 minutes."""

from datetime import timedelta

import polars as pl

from scoreline.betting.offers import edge, winnings
from scoreline.betting.selections import score_columns, settled_shares
from scoreline.history import History
from scoreline.history.schema import MOMENT

# The share of the stake that wins, less the share that loses.
OUTCOMES = {"won": 1.0, "half won": 0.5, "push": 0.0, "half lost": -0.5, "lost": -1.0}
LONGEST_DELAY = timedelta(hours=48)  # bookmakers void a bet on a match that starts later
# An exchange nets the bets that share these, with a handicap's line as the home side's.
NETTED = ("match_id", "of", "period", "market", "line", "bookmaker")
_ON_MARGIN = ("1x2", "double-chance", "draw-no-bet", "handicap", "european-handicap")
HOME_LINE = pl.col("line") * pl.when(pl.col("selection") == "away").then(-1).otherwise(1) + 0.0


def settle(bets: pl.DataFrame, history: History) -> pl.DataFrame:
    """Bets with the score, `outcome`, `settled_at`, and `gain`: the profit on a stake of one.

    `due_on` is the day, and `due_at` the kick-off or null, for which each bet's match was listed
    when the bet was made. A bet is void if the match was put off by over 48 hours, cancelled, or
    awarded without being played. With no result it is open.
    """
    scores = score_columns(bets)
    facts = history.matches.select(
        "match_id", *scores, "status",
        _on="date", _at="kickoff", settled_at="known_at",
    )  # fmt: skip
    bets = bets.join(facts, on="match_id", how="left", maintain_order="left")
    # Any draw settles a bet on the margin alike. Other bets wait for the score.
    drawn = (pl.col("status") == "drawn") & (pl.col("period") == "full-time")
    drawn &= pl.col("market").is_in(_ON_MARGIN)
    level = bets.with_columns(
        pl.when(drawn).then(0).otherwise(name).alias(name) for name in ("home_goals", "away_goals")
    )
    won, lost = (pl.lit(pl.Series(share, nan_to_null=True)) for share in settled_shares(level))
    delay = pl.coalesce(pl.col("_at") - pl.col("due_at"), pl.col("_on") - pl.col("due_on"))
    postponed = (delay > LONGEST_DELAY).fill_null(False)
    void = postponed | (
        pl.col("status").is_in(["cancelled", "awarded"]) & pl.col("home_goals").is_null()
    )
    names = {share: name for name, share in OUTCOMES.items()}
    outcome = (won - lost).replace_strict(names, default="open", return_dtype=pl.String)
    gain = pl.when(void).then(0.0).otherwise(edge(won, lost))
    voided_at = pl.coalesce("due_at", pl.col("due_on").cast(MOMENT)) + LONGEST_DELAY
    return bets.with_columns(
        pl.when(~postponed).then(pl.col(scores)),
        outcome=pl.when(void).then(pl.lit("void")).otherwise(outcome),
        gain=gain,
        settled_at=pl.when(postponed).then(voided_at).when(gain.is_not_null()).then("settled_at"),
    ).drop("status", "_on", "_at", "due_on", "due_at")


def liability() -> pl.Expr:
    """What a bet can lose: a backer's stake, or what a layer pays out."""
    return pl.col("stake") * pl.when("lay").then(pl.col("odds") - 1).otherwise(1)


def stake_risking(amount: pl.Expr) -> pl.Expr:
    """The stake whose `liability` is an amount."""
    return amount * pl.when("lay").then(winnings()).otherwise(1)


def with_profit(bets: pl.DataFrame) -> pl.DataFrame:
    """Settled bets with `profit`. An exchange takes its commission on a market's net winnings.

    Where losing bets offset winning ones, the winners get that commission back, in `gain` too.
    """
    bets = bets.with_columns(profit=pl.col("gain") * pl.col("liability"))
    if not len(at := (bets["commission"] > 0).arg_true()):
        return bets
    profit, fee = pl.col("profit"), pl.col("commission")
    market = [
        *(HOME_LINE if name == "line" else name for name in NETTED),
        *{"paper"} & set(bets.columns),
    ]
    by_result = pl.col("outcome").is_in(OUTCOMES)
    gross = pl.when(by_result).then(profit / pl.when(profit > 0).then(1 - fee).otherwise(1))
    won, lost = (side.clip(0).sum().over(market) for side in (gross, -gross))
    refund = pl.when(gross > 0).then(fee * gross * (lost / won).clip(0, 1)).otherwise(0)
    net = profit + refund
    used = {*NETTED, "paper", "selection", "outcome", "commission", "liability", "profit"}
    charged = bets.select(*used.intersection(bets.columns))[at].select(
        net, gain=net / pl.col("liability")
    )
    return bets.with_columns(bets[column.name].scatter(at, column) for column in charged)
