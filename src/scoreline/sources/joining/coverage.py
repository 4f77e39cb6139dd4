"""What the data lacks: rows set aside, results, parts of seasons, and recent weeks."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise, zip_longest
from typing import NamedTuple

import polars as pl

from scoreline.history.findings import Finding
from scoreline.history.moments import STALE_AFTER
from scoreline.sources.batch import Batch
from scoreline.sources.joining.expressions import SCORED, SPAN

_SEASON = ("competition", "season")
_SEASON_LENGTH = timedelta(days=260)


class _Season(NamedTuple):
    name: str
    season: str
    hosted: list[int]  # home matches, for each team
    results: int
    pairings: int
    first: date
    last: date

    def gap(self, text: str, last: date | None = None) -> Finding:
        first = self.last if last else self.first
        return Finding("gap", f"{self.name} {text}", (self.name,), (), first, last or self.last)


def today() -> date:
    return datetime.now(UTC).date()


def set_aside(rows: pl.DataFrame, batches: Sequence[Batch]) -> list[Finding]:
    """What the readers left out. It is taken to be about all of its file's competitions."""
    lossy = [n for n, batch in enumerate(batches) if batch.set_aside]
    if not lossy:
        return []
    files = rows.filter(pl.col("_batch").is_in(lossy)).group_by("_batch")
    spans = files.agg(pl.col("competition").unique().sort(), **SPAN).rows_by_key("_batch")
    found = []
    for n in lossy:
        names, _, last = spans[n][0] if n in spans else ((), None, None)
        found += [
            Finding("set-aside", cause, tuple(names), (), None, last, count)
            for cause, count in batches[n].set_aside.items()
            if count
        ]
    return found


def unplayed(matches: pl.DataFrame) -> list[Finding]:
    """Past matches with no goals, counted by season. The text names the latest."""
    if not (past := matches["status"].is_in(["missing", "awarded", "drawn"])).any():
        return []
    found = matches.filter(past)
    seasons = found.group_by("status", *_SEASON, maintain_order=True).agg(
        pl.format("{} v {} on {}", "home", "away", "date").last().alias("text"),
        pl.col("home").append(pl.col("away")).unique().sort(),
        **SPAN,
        count=pl.len(),
    )
    return [
        Finding(status, text, (name,), tuple(teams), first, last, count)
        for status, name, _, text, teams, first, last, count in seasons.rows()
    ]


def gaps(matches: pl.DataFrame) -> list[Finding]:
    """Home-and-away seasons that ended with matches unlisted, and seasons left out."""
    league = matches.select(*_SEASON, "_season", "date", "stage", "_home", "_away", "home_goals")
    pairing = pl.col("_home").cast(pl.Int64) * (1 << 32) + pl.col("_away")
    summary = (
        league.filter(pl.col("stage") == "league")
        .group_by("_season")
        .agg(
            pl.col(_SEASON).first(),
            pl.col("_home").unique_counts(),
            pl.col("home_goals").count(),
            pairing.n_unique().alias("pairings"),
            **SPAN,
        )
    )
    summary = summary.drop("_season").filter(pl.col("home_goals") > 0)
    seasons = [_Season(*row) for row in summary.sort("competition", "first").rows()]
    found = []
    for one, other in pairwise(seasons):
        # A result or two in a season of their own, before a full one or after an unfinished one.
        few, many = sorted((one, other), key=lambda season: sum(season.hosted))
        odd = few is one or many.results < 0.9 * sum(many.hosted)
        if one.name == other.name and sum(few.hosted) <= 2 and sum(many.hosted) >= 12 and odd:
            text = f"{few.season} has almost no matches, so check the year of {few.first}"
            found.append(Finding("gap", f"{few.name} {text}", (few.name,)))
    for one, after in zip_longest(seasons, seasons[1:]):
        follows = after is not None and after.name == one.name
        # A visitor from a play-off is not one of the league's teams.
        most = max(one.hosted)
        teams = sum(count * 3 > most for count in one.hosted)
        over = one.last - one.first > _SEASON_LENGTH and today() - one.last > 4 * STALE_AFTER
        listed, full = sum(one.hosted), teams * (teams - 1)
        # Where many pairings come twice, the schedule is not one match at each ground.
        home_and_away = most < teams <= 24 and one.pairings >= 0.98 * listed
        if (follows or over) and home_and_away and full * 0.6 < listed < full:
            found.append(one.gap(f"{one.season} has {listed} of {full} matches"))
        if follows and after.first - one.last > timedelta(days=330):
            found.append(
                one.gap(f"has nothing between {one.season} and {after.season}", after.first)
            )
    return found


def stale_sources(rows: pl.DataFrame) -> list[Finding]:
    """A source whose results stop while the season goes on."""
    if rows["_source"].n_unique() == 1:
        return []
    ends = rows.filter(SCORED)
    ends = ends.group_by(*_SEASON, "_source").agg(pl.col("date").max(), n=pl.len())
    ends = ends.with_columns(
        most=pl.col("n").max().over(_SEASON), end=pl.col("date").max().over(_SEASON)
    )
    latest = pl.col("end") == pl.col("end").max().over("competition")
    behind = ends.filter(
        latest, pl.col("end") - pl.col("date") > STALE_AFTER, pl.col("n") < pl.col("most") * 0.97
    )
    found = []
    for name, source, last, end in sorted(behind["competition", "_source", "date", "end"].rows()):
        text = f"{name} results from {source} stop on {last}; others go on to {end}"
        found.append(Finding("stale", text, (name,), (), last, end))
    return found
