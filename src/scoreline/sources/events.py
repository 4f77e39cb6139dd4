"""A table of goals and red cards, with their minutes."""

import re
from typing import Any

import polars as pl

from scoreline import teams
from scoreline.errors import DataError, SettingError, TeamError
from scoreline.process.clock import MOST_ADDED
from scoreline.process.events import EVENTS, GOAL, MATCH, NONE, RED_CARD
from scoreline.sources.batch import DateOrder
from scoreline.sources.home_away import side_of
from scoreline.sources.inputs import find_inputs
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.dates import read_times
from scoreline.sources.sheets.files import load_table
from scoreline.sources.sheets.table import Table
from scoreline.text import alphanumeric

_HEADERS = {
    "date": "date|match date",
    "home": "home|home team",
    "away": "away|away team",
    "minute": "minute|min|elapsed",
    "added": "added|added time|stoppage time|injury time|extra",
    "team": "team|side|club",
    "event": "event|type|event type|incident",
    "scorer": "scorer|goalscorer",
}
_KINDS = {
    GOAL: "goal goals penaltygoal penaltyscored goalpenalty",
    RED_CARD: "redcard red secondyellow secondyellowcard 2ndyellow yellowred yellowredcard sentoff",
    NONE: "none yellow yellowcard booking substitution sub missedpenalty penaltymissed corner",
}
_KIND = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_LAST_MINUTE = 130  # of extra time


def read_events(*sources: Any, date_order: DateOrder | None = None) -> pl.DataFrame:
    """Read the goals and red cards of one match, or of many.

    Parameters
    ----------
    *sources : path or data frame
        Files, folders or frames with `home`, `away`, `minute`, `team` and `event`, and `date` if
        two sides meet more than once. Added time is "45+2", or a column `added`. `team` is the side
        credited with the goal, or that lost a player. `event` is "goal", "red card", or "none" for
        a match with neither. A table with a `scorer` and no `event` lists goals.
    date_order : {"dmy", "mdy"}, optional
        Needed where the dates do not show it.

    Returns
    -------
    polars.DataFrame
        `date`, `home`, `away`, `minute`, `added`, `side` and `event`, by match and then by time.

    Examples
    --------
    >>> import scoreline as sl
    >>> rows = {"home": "Alder", "away": "Birch", "minute": ["12", "45+2"], "team": "Birch"}
    >>> import polars as pl
    >>> events = sl.read_events(pl.DataFrame(rows | {"event": ["goal", "red card"]}))
    >>> events.select("minute", "added", "side", "event").rows()
    [(12, 0, 'away', 'goal'), (45, 2, 'away', 'red card')]
    """
    if not sources:
        raise SettingError("Name a file of goals and red cards.")
    expected = "|".join(_HEADERS.values()).split("|")
    frames = [
        _events(load_table(one.path or one.content, "The events", expected), date_order)
        for one in find_inputs(sources)
    ]
    numbered = pl.concat(frame.with_columns(source=n) for n, frame in enumerate(frames))
    # A match that several files list is counted once, from the last.
    events = numbered.filter(pl.col("source") == pl.col("source").max().over(MATCH)).drop("source")
    quiet = (pl.col("event") == NONE).all().over(MATCH) & pl.struct(MATCH).is_first_distinct()
    events = events.filter((pl.col("event") != NONE) | quiet)
    return events.sort(*MATCH, "minute", "added", maintain_order=True)


def _events(table: Table, date_order: DateOrder | None) -> pl.DataFrame:
    found = table.find_each(_HEADERS)
    needed = ["home", "away", "minute", "team", *["event"] * ("scorer" not in found)]
    if missing := [name for name in needed if name not in found]:
        raise DataError(
            f"{table.name} has no column for: {', '.join(missing)}. A table of events has date, "
            "home, away, minute, team and event."
        )
    table.check_width()
    text = {name: table.convert(found[name], str, pl.String) for name in ("home", "away", "team")}
    event = table.convert(found["event"], _kind, pl.String) if "event" in found else pl.lit(GOAL)
    added = table.convert(found["added"], cells.count, pl.Int16) if "added" in found else pl.lit(0)
    written = table.convert(found["minute"], _minute, pl.Int16)
    date = read_times(table, found["date"], order=date_order)["date"] if "date" in found else None
    frame = pl.DataFrame(text).with_columns(
        date=date,
        event=event,
        minute=written // 100,
        added=pl.max_horizontal(written % 100, added, 0),
    )
    empty = pl.col("minute").is_null() & pl.col("team").is_null()  # "none" reads as a blank
    frame = frame.with_columns(pl.col("event").fill_null(pl.when(empty).then(pl.lit(NONE))))
    misplaced = (pl.col("added") > 0) & ~pl.col("minute").is_in([45, 90, 105, 120])
    faults = {
        "a home and an away team are needed": pl.col("home").is_null() | pl.col("away").is_null(),
        "the date is missing": pl.col("date").is_null() & ("date" in found),
        'the event is missing. For a match with no goal or red card, write "none"': (
            pl.col("event").is_null()
        ),
        "the team is missing": pl.col("team").is_null() & (pl.col("event") != NONE),
        f"added time follows minute 45 or 90, and lasts up to {MOST_ADDED} minutes": (
            misplaced | (pl.col("added") > MOST_ADDED)
        ),
    }
    for cause, wrong in faults.items():
        for position in frame.select(wrong.arg_true()).to_series().head(1):
            table.refuse(position, cause)
    happened = pl.when(pl.col("event") != NONE)
    frame = frame.with_columns(side=_sides(table, frame))
    return frame.with_columns(happened.then(pl.col("minute", "added", "side"))).select(
        pl.col(name).cast(kind) for name, kind in EVENTS.items()
    )


def _sides(table: Table, frame: pl.DataFrame) -> pl.Series:
    sides = frame.select(side_of(pl.col("team"))).to_series().to_list()
    for position, (home, away, named, event) in enumerate(
        frame.select("home", "away", "team", "event").iter_rows()
    ):
        if sides[position] is None and event != NONE:
            word = {"home": "home", "h": "home", "away": "away", "a": "away"}.get(named.lower())
            try:
                sides[position] = (
                    word or ("home", "away")[teams.resolve(named, [home, away]) != home]
                )
            except TeamError:
                table.refuse(position, f"the team {named[:60]!r} is neither {home} nor {away}")
    return pl.Series(sides, dtype=pl.String)


def _kind(text: str) -> str:
    word = alphanumeric(text)
    if word in ("owngoal", "og"):
        raise ValueError('which does not say whose goal it is. Write "goal", and the side credited')
    if word not in _KIND:
        raise ValueError('which is not an event. Write "goal", "red card" or "none"')
    return _KIND[word]


def _minute(text: str) -> int:
    """100 × the minute, plus any added time."""
    plain = re.sub(r"['\u2019\u2032\s]|\.0$", "", text)
    found = re.fullmatch(r"(\d{1,3})(?:\+(\d\d?))?", plain)
    if not found or int(found[1]) > _LAST_MINUTE:
        raise ValueError("which is not a minute of a match, such as 17 or 90+3")
    return 100 * max(int(found[1]), 1) + int(found[2] or 0)
