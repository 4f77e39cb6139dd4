"""Bets and their figures, laid out for people."""

from typing import TYPE_CHECKING

import polars as pl

from scoreline.display.figures import printable
from scoreline.report.text.tables import render

if TYPE_CHECKING:
    from scoreline.analysis.arbitrage import Arbitrage
    from scoreline.analysis.value import Value
    from scoreline.betting.hedging import Hedge
    from scoreline.betting.record import Record


def bets_table(bets: pl.DataFrame, *columns: str) -> str:
    """`match` and `bet` may be among the columns."""
    from scoreline.betting.selections import BET, label

    names = [label(*row) for row in bets.select(*BET).rows()]
    shown = bets.with_columns(bet=pl.Series(names, dtype=pl.String))
    if "home" in shown.columns:
        shown = shown.with_columns(match=pl.col("home") + " v " + pl.col("away"))
    if "leg" in shown.columns:
        shown = shown.with_columns(
            id=pl.when(pl.col("leg").is_null()).then("id"),
            match=pl.coalesce(pl.format("  {}. {}", "leg", "match"), "match"),
        )
    if "late" in shown.columns:
        late = pl.when("late").then(pl.lit(" (entered late)")).otherwise(pl.lit(""))
        shown = shown.with_columns(pl.col("outcome") + late)
    return render(shown.select(columns))


def record_table(bets: pl.DataFrame, legs: pl.DataFrame, *columns: str) -> str:
    """Recorded bets, each accumulator with its legs under it."""
    legs = legs.filter(pl.col("id").is_in(bets["id"].implode()))
    if "late" in bets.columns:
        legs = legs.with_columns(late=False)
    return bets_table(pl.concat([bets, legs], how="diagonal").sort("id", "leg"), *columns)


def value_text(found: "Value", threshold: float, every: bool) -> str:
    """The bets first. Then each match's best selection and those over the threshold, or `every`."""
    edge, rows = pl.col("edge").fill_null(-1), found.rows
    if not every:
        rows = rows.filter((edge == edge.max().over("date", "home", "away")) | (edge >= threshold))
    prices = ("ref", "date", "match", "bet", "fair_odds", "odds", "bookmaker", "edge")

    def table(part: pl.DataFrame, *ending: str) -> str:
        limits = ["lowest_odds", *["highest_odds"] * bool(part["lay"].any())]
        return bets_table(part, *prices, *limits, *ending)

    parts = [printable(f"{found.headline}\nNext: {found.next_step}")]
    if (tips := found.tips).height:
        parts.append(table(tips, "stake", *["liability"] * bool(tips["lay"].any()), "verdict"))
    if (others := rows.filter(pl.col("stake").is_null())).height:
        parts += [*["Other prices"] * bool(tips.height), table(others, "verdict", "reason")]
    return "\n\n".join(parts)


def hedge_text(rows: pl.DataFrame, found: "Hedge | None", fair: float | None, paid: float) -> str:
    parts, lines = [], []
    if found is None:
        lines.append("There is no price to hedge at. Give one with --offer.")
    else:
        if rows.height:
            shown = rows.select("bet", "bookmaker", "odds", "commission", "stake", "liability")
            parts.append(render(shown, {"commission": ".1%"}))
        lines.append(f"Unhedged       from {found.worst:+,.2f} to {found.best:+,.2f}")
        lines.append(f"Hedged         {found.headline}")
    if fair is not None:
        lines.append(f"Fair cash-out  {fair:,.2f}, a profit of {fair - paid:+,.2f}")
    return "\n\n".join([*parts, "\n".join(lines)])


def arbitrage_text(found: "Arbitrage") -> str:
    parts = [found.headline]
    for rows in found.rows.partition_by("id"):
        set_ = rows.row(0, named=True)
        title = "{date} {home} v {away}: a profit of {profit:,.2f} ({return:.2%})".format(**set_)
        if set_["most"] - set_["profit"] >= 0.01:
            title += f", and up to {set_['most']:,.2f}"
        table = bets_table(rows, "bet", "bookmaker", "odds", "stake", "liability", "priced_at")
        parts.append(f"{printable(title)}\n{table}")
    return "\n\n".join(parts)


def record_text(record: "Record", by: str | None = None) -> str:
    parts = [printable("\n".join(record.lines()))]
    if by and record.settled.height:
        parts.append(render(record.by(by).drop("staked", "profit")))
    return "\n\n".join(parts)
