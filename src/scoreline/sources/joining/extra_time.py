"""Sources whose scores include extra time without saying so."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from scoreline.history.findings import Finding
from scoreline.history.schema import LISTING
from scoreline.sources.batch import Batch
from scoreline.sources.joining.expressions import IS_TIE, finding_about
from scoreline.sources.readers import counts_extra_time, international


def at_ninety_minutes(batches: Sequence[Batch]) -> list[Batch]:
    """Take the goals that the goalscorers' list places in extra time off the internationals."""
    lists = [batch.matches for batch in batches if batch.source == international.GOALSCORERS]
    if not lists:
        return list(batches)
    extra = pl.concat(one.select(*LISTING, h="home_goals", a="away_goals") for one in lists)
    extra = extra.unique(LISTING, keep="last")

    def corrected(batch: Batch) -> Batch:
        if batch.source == international.SOURCE:
            return replace(batch, matches=_less(batch.matches, extra))
        if batch.source == international.GOALSCORERS:
            return replace(batch, matches=batch.matches.drop("home_goals", "away_goals"))
        return batch

    return list(map(corrected, batches))


def _less(results: pl.DataFrame, extra: pl.DataFrame) -> pl.DataFrame:
    home, away, h, a = map(pl.col, ("home_goals", "away_goals", "h", "a"))
    fits = (h <= home) & (a <= away)
    won = pl.when(h > a).then(pl.lit("home")).when(h < a).then(pl.lit("away"))
    stated = ["winner"] if "winner" in results else []
    return (
        results.join(extra, on=LISTING, how="left", maintain_order="left")
        .with_columns(
            home_goals=pl.when(fits).then(home - h).otherwise(home),
            away_goals=pl.when(fits).then(away - a).otherwise(away),
            winner=pl.coalesce(*stated, pl.when(fits).then(won)),
        )
        .drop("h", "a")
    )


def unmarked_extra_time(matches: pl.DataFrame, batches: Sequence[Batch]) -> list[Finding]:
    """A finding for each such source that alone gives the score of a tie."""
    sources = {batch.source for batch in batches}
    if international.GOALSCORERS in sources:
        sources.discard(international.SOURCE)
    findings = []
    for source in sorted(filter(counts_extra_time, sources)):
        ties = matches.filter(
            pl.col("_source") == source,
            IS_TIE,
            pl.col("home_goals") + pl.col("away_goals") > 0,
        )
        if ties.height:
            other = "goalscorers.csv" if source == international.SOURCE else "another source"
            text = (
                f"Scores from {source} include any extra time. Read {other} too, for the scores "
                "after 90 minutes."
            )
            findings.append(finding_about(ties, "other", text))
    return findings
