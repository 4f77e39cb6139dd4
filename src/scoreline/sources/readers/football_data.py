"""football-data.co.uk: main leagues, extra leagues and fixtures, also as soccerdata saves them."""

from datetime import date
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoreline.history.labels import number_rows
from scoreline.history.moments import to_day
from scoreline.history.quotes import SELECTIONS
from scoreline.history.schema import MOMENT, SIDES, STATUS
from scoreline.sources.batch import Batch, Options, no_prices
from scoreline.sources.published import (
    NOT_NEEDED,
    Fields,
    convert_fields,
    describe_columns,
    find_fields,
    with_added_columns,
)
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.books import Book, read_books
from scoreline.sources.sheets.dates import date_order, read_times, to_utc
from scoreline.sources.sheets.price_codes import is_price_code, price_columns
from scoreline.sources.sheets.table import Table

SOURCE = "football-data"
TRUST = 20
_UK = "Europe/London"
_HALF_TIMES_FROM = to_day(date(2002, 7, 1))
_EARLIER_COLLECTION_FROM = to_day(date(2017, 7, 1))
_NAMES: Fields = {
    "home": ("HomeTeam|HT|Home", cells.name),
    "away": ("AwayTeam|AT|Away", cells.name),
    "competition": ("Div|League", cells.name),
    "country": ("Country", cells.name),
}
_GOALS = {"home_goals": "FTHG|HG", "away_goals": "FTAG|AG"}
_COUNTS = {
    f"{side}_{name}": side[0].upper() + code
    for name, code in {
        "shots": "S",
        "on_target": "ST",
        "corners": "C",
        "yellow_cards": "Y",
        "red_cards": "R",
    }.items()
    for side in SIDES
} | {"home_half_time": "HTHG", "away_half_time": "HTAG"}
_DETAILS: Fields = {
    "home_xg": ("HxG", cells.expected_goals),
    "away_xg": ("AxG", cells.expected_goals),
    "season": ("Season", cells.season),
    "tier": ("Tier", cells.count),
    "referee": ("Referee", cells.name),
}
_UNUSED = {
    "FTR|Res|HTR": "it follows from the score",
    "Attendance|HHW|AHW|HF|AF|HFKC|AFKC|HO|AO|HBP|ABP": NOT_NEEDED,
    "Bb1X2|BbOU|BbAH": "a number of bookmakers",
    "game|game_id": "a label",
}
_SOCCERDATA = ("league", "season", "FTHG", "game|game_id")
HEADERS = "|".join(["Date", *(field[0] for field in _NAMES.values()), *_GOALS.values()]).split("|")


def recognises(table: Table) -> bool:
    if not table.has("Date", _NAMES["home"][0], _NAMES["away"][0]):
        return False
    own_scores = any(word in key for key in table.headers for word in ("goal", "score", "result"))
    if table.has("Div"):
        return table.has("FTHG") or (table.has("HomeTeam") and not own_scores)
    extra = table.has("Country", "League", "Home") and (table.has("HG") or not own_scores)
    return table.has(*_SOCCERDATA) or (extra and bool(price_columns(table)))


def parse(table: Table, options: Options) -> Batch:
    columns = tuple(table.frame.columns)
    goals, counts = table.find_each(_GOALS), table.find_each(_COUNTS)
    headers = table.find_each({"date": "Date", "time": "Time"})
    headers |= find_fields(table, _NAMES) | goals | find_fields(table, _DETAILS) | counts
    table, set_aside = table.with_teams(headers["home"], headers["away"])
    order = options.date_order or date_order(table, headers["date"], usual="dmy")
    times = read_times(table, headers["date"], headers.get("time"), order=order, zone=_UK)
    matches = pl.DataFrame(
        [
            table.rows,
            *times["date", "kickoff"],
            *convert_fields(table, _NAMES),
            *table.counts(goals, cells.goals),
            *convert_fields(table, _DETAILS, set_aside),
            *table.counts(counts, cells.count, set_aside),
        ]
    )
    if "home_half_time" in matches and "home_goals" in matches:
        matches = _mark_awards(matches, matches["home_half_time"].is_null())
    if table.has(*_SOCCERDATA):
        matches = _as_published(matches)
    books = price_columns(table)
    prices = no_prices()
    if options.prices and matches.height and books:
        prices, position = read_books(table, books)
        # A closing price keeps no moment of its own: it is known at kick-off.
        collected = collected_at(matches["date"])[position]
        collected[prices["closing"].to_numpy()] = np.datetime64("NaT")
        prices = prices.hstack([pl.Series("known_at", collected).cast(MOMENT)])
    readings = _readings(table, headers, books)
    batch = Batch(table.name, SOURCE, matches, prices, columns, set_aside, readings=readings)
    return with_added_columns(batch, table, headers, options)


def _as_published(matches: pl.DataFrame) -> pl.DataFrame:
    """soccerdata writes 12:00 where a season has no times, and has its own codes for seasons."""
    noon = pl.col("kickoff").dt.convert_time_zone(_UK).dt.to_string("%H%M") == "1200"
    timed = ~noon.all().over("competition", "season")
    return matches.with_columns(kickoff=pl.when(timed).then("kickoff")).drop("season")


def _readings(table: Table, headers: dict[str, str], books: list[Book]) -> dict[str, str]:
    readings = describe_columns(table, headers, _UNUSED)
    for book in books:
        when = "closing" if book.closing else "early"
        for header, selection in zip(book[3:6], SELECTIONS[book.market], strict=True):
            if header:
                readings[header] = f"{book.bookmaker}'s {when} price: {book.market}, {selection}"
        if isinstance(book.line, str):
            readings[book.line] = "the home side's handicap"
    for header in table.frame.columns:
        if header not in readings and is_price_code(header):
            readings[header] = "not used: a repeated column, or part of a book"
    return readings


def _mark_awards(matches: pl.DataFrame, no_half_time: pl.Series) -> pl.DataFrame:
    """An awarded result is unmarked, but is a win to nil with no half-time score.

    Before 2002 those scores are often just missing, as they are in rows that users add at the end.
    """
    if not no_half_time.any() or no_half_time.all() or "away_goals" not in matches:
        return matches
    day = matches["date"].to_physical().to_numpy()
    home, away = (matches[f"{side}_goals"].to_numpy() for side in SIDES)
    blank = no_half_time.to_numpy()
    forfeit = (np.minimum(home, away) == 0) & np.isin(home + away, (1, 2, 3, 5))
    awarded = []
    for at in np.flatnonzero(blank & forfeit & (day >= _HALF_TIMES_FROM)).tolist():
        division = (matches["competition"] == matches["competition"][at]).to_numpy()
        if (division & ~blank & (day >= day[at]) & (day <= day[at] + 14)).any():
            awarded.append(at)
    if not awarded:
        return matches
    status = pl.Series("status", [None] * matches.height, pl.String).scatter(awarded, "awarded")
    return matches.hstack([status.cast(STATUS)])


def collected_at(dates: pl.Series) -> NDArray[np.datetime64]:
    """When the early prices of matches on these dates were collected, in UTC."""
    firsts, which = number_rows([dates])
    moments = [_collection(day or 0) for day in dates[firsts].to_physical().to_list()]
    return np.array(moments, dtype=np.int64)[which].view("datetime64[us]")


@lru_cache(maxsize=1 << 14)
def _collection(day: int) -> int:
    """Early prices are collected on Friday for the weekend, and on Tuesday for midweek."""
    since_friday = (day - 1) % 7
    if since_friday <= 3:
        return to_utc(day - since_friday, (17 * 60, None), _UK)
    hour = 13 if day >= _EARLIER_COLLECTION_FROM else 15
    return to_utc(day - since_friday + 4, (hour * 60, None), _UK)
