"""The answers to readers' questions, laid out for people."""

import polars as pl

from scoreline.analysis.changes import NOTICEABLE_EFFECT, Changes
from scoreline.display.figures import printable
from scoreline.report.shown import (
    KEYS,
    changes_shown,
    effects_shown,
    importance_shown,
    parts_shown,
)
from scoreline.report.text.tables import render


def changes_table(found: Changes) -> str:
    title = f"{found.name}, since {found.since:%Y-%m-%d}"
    if found.largest.is_empty():
        return f"{printable(title)}: no chance has moved by a point."
    return render(changes_shown(found.largest), title=title, key=KEYS["changes"])


def effects_table(results: pl.DataFrame) -> str:
    shown = effects_shown(results.filter(pl.col("effect").abs() >= NOTICEABLE_EFFECT))
    shown = shown.with_columns(pl.when(pl.col("match").is_first_distinct()).then("match"))
    return render(shown, key="In percentage points. Effects of under half a point are left out.")


def importance_table(matches: pl.DataFrame) -> str:
    if matches.is_empty():
        return "There are no coming fixtures. Add a fixtures file, or look back with --as-of DATE."
    return render(
        importance_shown(matches), title=matches["competition"][0], key=KEYS["importance"]
    )


def explanation_table(parts: pl.DataFrame) -> str:
    tables = [
        render(parts_shown(match), title=f"{match['home'][0]} v {match['away'][0]}")
        for match in parts.partition_by(pl.selectors.matches("^(date|home|away)$"))
    ]
    return "\n\n".join([*tables, KEYS["explanation"]])
