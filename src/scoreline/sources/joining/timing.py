"""Dates and local times as moments. Where the zone is unknown, the latest one is assumed."""

from datetime import timedelta

import polars as pl

from scoreline import countries
from scoreline.groups import largest
from scoreline.history.labels import distinct_rows
from scoreline.history.moments import DAY, HOUR, LONG_RESULT_DELAY, MINUTE, RESULT_DELAY
from scoreline.history.schema import MOMENT
from scoreline.sources.joining.expressions import IS_TIE

_LAST_OFFSET = -12 * HOUR  # of the zone in which a day ends last
_PAST_MIDNIGHT = 2 * HOUR  # that an evening match may run


def add_moments(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `kickoff` from local times, and three columns in microseconds.

    `_offset` is the ground's clock less UTC, `_doubt` how much later than `kickoff` the match may
    have started, and `_day_end` the moment by which a match of that date has ended.
    """
    minute = pl.col("local_minute").cast(pl.Int64)
    midnight = (pl.col("date").to_physical().cast(pl.Int64) + 1) * DAY
    clock = rows.select(midnight + (minute.fill_null(1440) - 1440) * MINUTE).to_series()
    zones = _zones(rows)
    main = _offsets(clock, zones["main"])
    wide = zones.select(pl.when(pl.col("latest") != pl.col("main")).then("latest")).to_series()
    latest = _offsets(clock, wide).fill_null(main)
    if zones["by_club"].any():
        # A tie may be on neutral ground, in the country of any of its competition's clubs.
        season = rows["_season"].to_numpy()
        least = -largest(-main.fill_null(-_LAST_OFFSET).to_numpy(), season)[season]
        westmost = pl.when(zones["by_club"]).then(pl.Series(least))
        latest = rows.select(pl.min_horizontal(latest, westmost)).to_series()
    main, latest = main.fill_null(0), latest.fill_null(_LAST_OFFSET)
    local = pl.col("kickoff").is_null() & minute.is_not_null()
    return rows.with_columns(
        kickoff=pl.when(local).then((clock - main).cast(MOMENT)).otherwise("kickoff"),
        _offset=main,
        _doubt=pl.when(local).then((main - latest).clip(0)).otherwise(0),
        _day_end=midnight + pl.when(latest < 0).then(_PAST_MIDNIGHT - latest).otherwise(0),
    )


def latest_kickoff() -> pl.Expr:
    return pl.coalesce(pl.col("kickoff").to_physical() + pl.col("_doubt"), "_day_end").cast(MOMENT)


def final_whistle() -> pl.Expr:
    """The moment by which a row's match has surely ended."""
    longer = pl.col("winner").is_not_null() | IS_TIE
    delay = pl.when(longer).then(LONG_RESULT_DELAY).otherwise(RESULT_DELAY)
    untimed = pl.col("kickoff").is_null()
    return latest_kickoff() + pl.when(untimed).then(timedelta()).otherwise(delay)


def _zones(rows: pl.DataFrame) -> pl.DataFrame:
    """Each row's zones: as stated, or those of its venue, its league or its home club."""
    at_home = pl.when(~pl.col("neutral").fill_null(False)).then("home_country")
    places, at = distinct_rows(rows.select("timezone", "venue_country", "country", at_home))
    schema = {"main": pl.Categorical(), "latest": pl.Categorical(), "by_club": pl.Boolean()}
    found = [_zones_of(*place) for place in places.rows()]
    return pl.DataFrame(found, pl.Schema(schema), orient="row")[at]


def _zones_of(
    stated: str | None, venue: str | None, league: str | None, club: str | None
) -> tuple[str | None, str | None, bool]:
    if stated:
        return stated, stated, False
    place = venue or league or club
    zones = countries.zones(place) if place else None
    return (*zones, not (venue or league)) if zones else (None, None, False)


def _offsets(clock: pl.Series, zones: pl.Series) -> pl.Series:
    """The offset from UTC at each local time. In the hour of a change it is the lesser one."""
    offsets = clock.clear(len(clock))
    times = pl.DataFrame({"zone": zones, "clock": clock}).with_row_index().drop_nulls()
    for (zone,), part in times.partition_by("zone", as_dict=True).items():
        offset = _offset(part["clock"], str(zone))
        if offset.has_nulls():  # a time that the clocks skipped
            offset = offset.fill_null(_offset(part["clock"] - DAY, str(zone)))
        offsets.scatter(part["index"], offset)
    return offsets


def _offset(clock: pl.Series, zone: str) -> pl.Series:
    naive = clock.cast(pl.Datetime("us"))
    utc = naive.dt.replace_time_zone(zone, ambiguous="latest", non_existent="null")
    return clock - utc.to_physical()
