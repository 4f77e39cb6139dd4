"""The fixtures to forecast, the fixture of a named match, and the fixtures that are overdue."""

from datetime import UTC, datetime, timedelta
from math import inf
from typing import TYPE_CHECKING

import polars as pl

from scoreline import competitions
from scoreline.errors import DataError, check_range
from scoreline.history import History
from scoreline.history.coming import coming
from scoreline.history.counts import count_of, in_words, no_count

if TYPE_CHECKING:
    from scoreline.models.base import Fit

MATCH = ("date", "home", "away")  # the columns that identify a fixture
_OVERDUE = timedelta(days=3)


def forecastable(fit: "Fit", fixtures: pl.DataFrame) -> pl.Series:
    """Whether results link the two teams of each fixture."""
    pairs = fixtures["home", "away"].rows()
    return pl.Series([fit.roster.can_pair(*pair) for pair in pairs], dtype=pl.Boolean)


def counted(fit: "Fit", fixtures: pl.DataFrame) -> pl.Series:
    """Whether a fit of corners or cards has seen any for each fixture's competition or teams."""
    covers = getattr(fit, "covers", None)
    return pl.Series(covers(fixtures) if covers else [True] * fixtures.height, dtype=pl.Boolean)


def fixtures_to_forecast(
    fit: "Fit", history: History, competition: str | None = None, days: float = 7
) -> tuple[pl.DataFrame, list[str]]:
    """The coming fixtures that the fit can forecast, with a note of any others."""
    check_range("days", days, 0, inf, above=True)
    fixtures = coming(history, competition, days)
    if fixtures.is_empty():
        raise DataError(
            "There are no coming fixtures in this data. Add a fixtures file, "
            "look back with --as-of DATE, or name a match with --home and --away."
        )
    known, notes = forecastable(fit, fixtures), []
    if not known.all():
        leagues = ", ".join(fixtures.filter(~known)["competition"].unique().sort())
        reason = f"no results link the teams of {(~known).sum()} fixtures in: {leagues}"
        if not known.any():
            raise DataError(f"Nothing to forecast: {reason}. Add those leagues' results.")
        notes.append(f"Left out, as {reason}.")
    fixtures, of = fixtures.filter(known), count_of(fit.model)
    if not (known := counted(fit, fixtures)).all():
        leagues = ", ".join(fixtures.filter(~known)["competition"].unique().sort())
        if not known.any():
            raise no_count(of, f"for {leagues}")
        notes.append(f"Left out {(~known).sum()} fixtures with no {in_words(of)}, in: {leagues}.")
        fixtures = fixtures.filter(known)
    return fixtures, notes


def fixture_of(
    fit: "Fit", history: History | None, home: str, away: str, neutral: bool = False
) -> pl.DataFrame:
    """The teams' next fixture, with its date, ground and context; or else just the two names."""
    pair = pl.DataFrame({"home": [fit.roster.resolve(home)], "away": [fit.roster.resolve(away)]})
    if history is not None:
        # A postponed fixture still says where the match is played.
        listed = pl.concat([coming(history), history.fixtures]).filter(**pair.row(0, named=True))
        pair = listed.head(1) if listed.height else pair
    return pair.with_columns(neutral=True) if neutral else pair


def overdue(matches: pl.DataFrame) -> pl.DataFrame:
    """Fixtures whose results should be in by now.

    Only those of real leagues with results: other data may have invented dates.
    """
    since = datetime.now(UTC).date() - _OVERDUE
    followed = matches["competition"].filter(matches["status"] == "played").unique()
    real = [name for name in followed if competitions.lookup(name)]
    return matches.filter(
        pl.col("status") == "scheduled", pl.col("date") < since, pl.col("competition").is_in(real)
    )


def overdue_note(matches: pl.DataFrame) -> list[str]:
    if not (days := overdue(matches)["date"].to_list()):
        return []
    return [
        f"Out of date: {len(days):,} fixtures, from {days[0]}, have no result yet. "
        "Get newer files, or run `scoreline fetch`."
    ]
