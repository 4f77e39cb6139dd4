"""The odds calculator's answer, as text."""

import polars as pl

from scoreline.report.text import tables


def prices_text(frame: pl.DataFrame) -> str:
    shares = dict.fromkeys(("implied", "probability"), "{:.2%}".format)
    prices = dict.fromkeys(("decimal", "fair_odds", "odds_with_margin"), ",.3f")
    return tables.render(
        frame, {"american": "+.0f", "line": "g", "margin": ".2%", **shares, **prices}
    )


def calculation_text(frame: pl.DataFrame) -> str:
    parts = []
    for (method,), rows in frame.group_by("method", maintain_order=True):
        hidden = ["method", "home_rate", "away_rate", "rho", "miss"]
        hidden += ["market", "line"] if rows["line"].is_null().all() else []
        shown = rows.with_columns(pl.when(pl.col("market").is_first_distinct()).then("margin"))
        table = prices_text(shown.drop(hidden, strict=False))
        text = f"Margin removed by the {method} method\n\n{table}"
        if "miss" in rows:
            home, away, rho, miss = rows.select("home_rate", "away_rate", "rho", "miss").row(0)
            text += f"\n\nGoal rates: home {home:.3f}, away {away:.3f}, with ρ {rho:+.3f}."
            if miss >= 5e-4:
                text += f" They miss a price by {100 * miss:.1f} points of probability."
        parts.append(text)
    return "\n\n".join(parts)
