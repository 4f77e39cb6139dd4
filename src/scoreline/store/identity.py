"""Finding a match again, after imports have renumbered, renamed or postponed it."""

from contextlib import suppress

import polars as pl

from scoreline import teams
from scoreline.errors import TeamError
from scoreline.history.moments import MOST_DAYS_APART
from scoreline.history.schema import LISTING, SIDES

KEY = ("competition", "season", "home", "away", "date")


def locate(records: pl.DataFrame, matches: pl.DataFrame, spellings: pl.DataFrame) -> pl.Series:
    """For each record, the `match_id` that its match has now, or null."""
    wanted = records.select(
        *(pl.col(c) if c in records else pl.lit(None, pl.String).alias(c) for c in KEY)
    )
    wanted = wanted.cast(dict.fromkeys(KEY[:-1], pl.String)).with_row_index()
    if wanted.schema["date"] == pl.String:
        wanted = wanted.with_columns(pl.col("date").str.to_date())
    renamed = _renamed(wanted, matches, spellings)
    wanted = wanted.with_columns(pl.col(SIDES).replace(renamed), pl.col("date").cast(pl.Date))
    listed = matches.select(*KEY, "match_id")
    # One pair can meet twice in a day. Records that list both keep their order.
    legs = wanted.join(listed, on=LISTING, how="left", maintain_order="left_right")
    if legs.height > wanted.height:
        leg = pl.col("index").rank("dense").over(LISTING) - 1
        position = pl.int_range(pl.len()).over("index")
        legs = legs.filter(position == leg % pl.len().over("index"))
    found = legs["match_id"]
    if not found.has_nulls():
        return found
    moved = _moved(wanted.filter(found.is_null()), listed)
    return found.scatter(moved["index"], moved["match_id"])


def _renamed(
    wanted: pl.DataFrame, matches: pl.DataFrame, spellings: pl.DataFrame
) -> dict[str, str]:
    present = set(pl.concat([matches[side] for side in SIDES]).unique())
    absent = set(pl.concat([wanted[side] for side in SIDES]).unique().drop_nulls()) - present
    renamed = {}
    for name in absent:
        clubs = spellings.filter(pl.col("spelling") == name)["team"]
        same = set(spellings.filter(pl.col("team").is_in(clubs.implode()))["spelling"]) | set(clubs)
        if len(found := same & present) == 1:
            renamed[name] = found.pop()
        else:
            with suppress(TeamError):
                renamed[name] = teams.resolve(name, list(present))
    return renamed


def _moved(wanted: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """The same pairing in the same season: days away, or else the next, or else the only one."""
    around = wanted.sort("date").join_asof(
        listed.select("home", "date", around="season"),
        on="date",
        by="home",
        strategy="nearest",
        tolerance="60d",
        check_sortedness=False,
    )
    # A competition and its seasons get new names when a source says what a sheet did not.
    known = pl.col("competition").is_in(listed["competition"].unique().implode()).fill_null(False)
    around = around.with_columns(
        competition=pl.when(known).then("competition"),
        season=pl.coalesce(
            pl.when(known | pl.col("competition").is_null()).then("season"), "around"
        ),
    )
    days = (pl.col("date_right") - pl.col("date")).dt.total_days()
    near = days.abs() <= MOST_DAYS_APART
    options = around.join(listed, on=[*SIDES, "season"]).filter(
        (pl.col("competition") == pl.col("competition_right")).fill_null(True)
    )
    options = options.filter(near | (days > 0) | (pl.len().over("index") == 1))
    return options.sort(~near, days.abs()).unique("index", keep="first").select("index", "match_id")
