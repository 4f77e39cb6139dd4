"""The registered plans and the trial log, as text."""

import polars as pl

from scoreline.display.figures import printable
from scoreline.report.text.tables import render


def plans_text(plans: pl.DataFrame) -> str:
    blocks = [
        f"{p['name']}: {p['status']}\n"
        f"  Registered  {p['registered_at']:%Y-%m-%d %H:%M} UTC, with hash {p['hash'][:12]}\n"
        f"  Test        {p['competitions']}, {p['from']} to {p['to']}\n"
        f"  Bets        {p['model']} on {p['markets']} at {p['bookmakers']}, "
        f"from an edge of {p['threshold'] * 100:g}%\n"
        f"  Trials      {p['trials']:,}"
        for p in plans.iter_rows(named=True)
    ]
    return printable("\n\n".join(blocks)) or "No plans yet."


def trials_text(trials: pl.DataFrame) -> str:
    shown = trials.select("at", "kind", "from", "to", "competitions", "what")
    return render(shown, {"at": "%Y-%m-%d %H:%M"}) if shown.height else "No trials yet."
