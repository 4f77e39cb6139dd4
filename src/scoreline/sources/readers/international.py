"""The public lists of international results, shoot-outs and goalscorers."""

from dataclasses import replace

import polars as pl

from scoreline.competitions import INTERNATIONAL
from scoreline.errors import DataError
from scoreline.history.moments import LAST_ADDED_MINUTE
from scoreline.history.schema import KIND, LISTING, SIDES, STAGE, STATUS
from scoreline.sources.batch import Batch, Options
from scoreline.sources.home_away import side_of
from scoreline.sources.published import (
    NOT_NEEDED,
    Fields,
    convert_fields,
    describe_columns,
    find_fields,
    with_added_columns,
)
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.dates import read_times
from scoreline.sources.sheets.table import Table, tidy

SOURCE = "international"
TRUST = 40
COUNTS_EXTRA_TIME = True
SHOOTOUTS = "international-shootouts"
GOALSCORERS = "international-goalscorers"
SUPPLEMENTS = (SHOOTOUTS, GOALSCORERS)  # whose rows add to a result, and are no match without one

_FIELDS: Fields = {
    "home": ("home_team", cells.name),
    "away": ("away_team", cells.name),
    "home_goals": ("home_score", cells.goals),
    "away_goals": ("away_score", cells.goals),
    "competition": ("tournament", cells.name),
    "venue_country": ("country", cells.name),
    "neutral": ("neutral", cells.flag),
    "winner": ("winner", cells.name),
    "scoring_team": ("team", cells.name),
    "minute": ("minute", lambda text: cells.count(text.partition("+")[0])),
}
_WOMENS_CUPS = ("Algarve Cup", "SheBelieves Cup", "Arnold Clark Cup", "Pinatar Cup", "Cyprus Cup")
_UNUSED = {"city|first_shooter|scorer|own_goal|penalty": NOT_NEEDED}


def recognises(table: Table) -> bool:
    kinds = (
        ("tournament", "city", "neutral", "home_score", "away_score"),
        ("winner", "first_shooter"),
        ("team", "scorer", "minute", "own_goal"),
    )
    return any(table.has("date", "home_team", "away_team", *headers) for headers in kinds)


def parse(table: Table, options: Options) -> Batch:
    columns = tuple(table.frame.columns)
    table = tidy(table)
    headers = table.find_each({"date": "date"}) | find_fields(table, _FIELDS)
    table, set_aside = table.with_teams(headers["home"], headers["away"])
    dates = read_times(table, headers["date"], order=options.date_order)["date"]
    rows = pl.DataFrame([table.rows, dates, *convert_fields(table, _FIELDS)])
    readings = describe_columns(table, headers, _UNUSED)
    batch = Batch(table.name, SOURCE, rows, columns=columns, set_aside=set_aside, readings=readings)
    if "competition" not in rows:
        return _supplement(batch)
    stage = pl.when(competition="Friendly").then(pl.lit("friendly")).otherwise(pl.lit("cup"))
    rows = _won(rows) if "winner" in rows else rows
    rows = rows.drop("minute", "scoring_team", strict=False)
    rows = rows.with_columns(country=pl.lit(INTERNATIONAL), stage=stage.cast(STAGE))
    if is_womens(rows):
        if (_world_cup_years(rows) == 2).any():
            raise DataError(
                f"{table.name} holds men's and women's internationals. Give each its own file."
            )
        rows = rows.with_columns(home_kind=pl.lit("women", KIND), away_kind=pl.lit("women", KIND))
    return with_added_columns(replace(batch, matches=rows), table, headers, options)


def _supplement(batch: Batch) -> Batch:
    """The list of goalscorers, or that of shoot-outs."""
    source, read = (GOALSCORERS, _extra_time) if "minute" in batch.matches else (SHOOTOUTS, _won)
    rows = read(batch.matches).with_columns(
        country=pl.lit(INTERNATIONAL), status=pl.lit("missing", STATUS), stage=pl.lit("cup", STAGE)
    )
    return replace(batch, source=source, matches=rows)


def is_womens(rows: pl.DataFrame) -> bool:
    """The women's list has the same columns and names. Its World Cups are a year later."""
    return (_world_cup_years(rows) == 3).any() or rows["competition"].is_in(_WOMENS_CUPS).any()


def _world_cup_years(rows: pl.DataFrame) -> pl.Series:
    """Each World Cup match's year in the four-year cycle."""
    return rows["date"].filter(rows["competition"] == "FIFA World Cup").dt.year() % 4


def _won(rows: pl.DataFrame) -> pl.DataFrame:
    level = pl.col("home_goals") == pl.col("away_goals") if "home_goals" in rows else pl.lit(True)
    return rows.with_columns(winner=pl.when(level).then(side_of(pl.col("winner"))))


def _extra_time(goals: pl.DataFrame) -> pl.DataFrame:
    """The goals that each side scored in extra time, in the matches that had any.

    A few goals in added time are timed after 90. Those matches were not level at 90 minutes.
    """
    minute = pl.col("minute").cast(pl.Int16)
    late = minute.fill_null(0) > 90
    home, away = (pl.col("scoring_team").cast(pl.String) == pl.col(side) for side in SIDES)
    level = (home & ~late).sum() == (away & ~late).sum()
    longer = level | (minute.max() > LAST_ADDED_MINUTE)
    matches = goals.group_by(LISTING, maintain_order=True).agg(
        pl.col("row").first(),
        home_goals=((home & late).sum() * longer).cast(pl.Int16),
        away_goals=((away & late).sum() * longer).cast(pl.Int16),
    )
    scored = pl.col("home_goals") + pl.col("away_goals") > 0
    return matches.filter(scored | ~scored.any()).select("row", pl.exclude("row"))
