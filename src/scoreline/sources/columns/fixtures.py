"""What a user's table says about each match before it is played: when, who, and in what."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import polars as pl

from scoreline import competitions
from scoreline.history.labels import distinct_rows, number_rows
from scoreline.history.schema import KIND, SIDES, STAGE
from scoreline.sources import rounds
from scoreline.sources.batch import RAW_MATCHES, Options
from scoreline.sources.columns.columns import Columns
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.dates import read_times
from scoreline.sources.sheets.shapes import teams_of
from scoreline.sources.sheets.table import Table
from scoreline.sources.sheets.zones import zone_name

_CELLS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys((*SIDES, "competition", "country", "venue_country", "referee"), cells.name),
    **dict.fromkeys(("home_country", "away_country"), cells.name),
    "round": cells.round_name,
    "tier": lambda text: (
        int(text[:2].strip(".,")) if re.fullmatch(r"\d\d?([.,]0)?", text) else None
    ),
    "season": cells.season,
    "neutral": cells.flag,
    "timezone": zone_name,
}
_POSITION = re.compile(r"^[(\[]\d\d?\.?[)\]] ?| ?[(\[]\d\d?\.?[)\]]$")
_STAGES = frozenset(STAGE.categories)
_WOMEN = re.compile(r"[fw]|wom[ae]n.*|fem.*|frauen|damen|dames|vrouwen|ladies|donne", re.I)


def plain_columns(columns: Columns) -> tuple[Table, dict[str, str], bool]:
    """The table with one column for the date and one for each side, and the headers of each fact.

    The flag is whether the away side is named first.
    """
    table, added = columns.table, {}
    found = {name: columns[name] for name in columns.found if name in columns}
    if "date" not in found:
        parts = (table[found[part]].str.replace(r"\.0$", "") for part in ("day", "month", "year"))
        day, month, year = (pl.lit(part) for part in parts)
        by_number = month.str.contains(r"^\d+$")
        added["date"] = (
            pl.when(by_number)
            .then(year + "-" + month + "-" + day)
            .otherwise(day + " " + month + " " + year)
        )
    if "home" in found and "away" in found:
        # In a document whose keys are sorted, their order says nothing.
        by_alphabet = len(columns.headers) > 3 and columns.headers == sorted(columns.headers)
        away_first = columns.before(found["away"], found["home"]) and not by_alphabet
    else:
        both = pl.Struct({"home": pl.String, "away": pl.String, "away_first": pl.Boolean})
        teams = table.convert(found["match"], _teams, both).struct
        added |= {side: pl.lit(teams[side]) for side in SIDES}
        away_first = bool(teams["away_first"].any())
    headers = {name: f"the {name} of each match" for name in added}
    frame = table.frame.with_columns(added[name].alias(headers[name]) for name in added)
    table = replace(table, frame=frame) if added else table
    return table, found | headers, away_first


def _teams(text: str) -> dict[str, object]:
    return dict(zip((*SIDES, "away_first"), teams_of(text), strict=True))


def read_fixtures(
    columns: Columns, table: Table, found: dict[str, str], options: Options
) -> pl.DataFrame:
    rows = _times(columns, table, found["date"], options).with_columns(table.rows)
    rows = rows.with_columns(
        table.convert(found[name], rule, RAW_MATCHES[name]).alias(name)
        for name, rule in _CELLS.items()
        if name in found
    )
    rows = _without_positions(rows)
    if options.timezone:
        stated = pl.col("timezone") if "timezone" in rows else pl.lit(None, pl.String)
        rows = rows.with_columns(timezone=stated.fill_null(options.timezone))
    rows, named_round = _without_rounds(rows)
    if "division" in found:
        rows = _with_divisions(rows, table.convert(found["division"], cells.name, pl.String))
    if "category" in found:  # such as Under 12
        category = pl.lit(table.convert(found["category"], cells.name, pl.String))
        parts = [pl.col("competition")] * ("competition" in rows) + [category]
        name = pl.concat_str(parts, separator=" ", ignore_nulls=True)
        rows = rows.with_columns(competition=pl.when(name != "").then(name))
    if "gender" in found:
        kind = table.convert(
            found["gender"], lambda t: "women" if _WOMEN.fullmatch(t) else None, KIND
        )
        rows = rows.with_columns(home_kind=kind, away_kind=kind)
    if "country" in rows and _names_the_venue(rows):
        columns.readings[found["country"]] = "venue_country"
        rows = rows.drop("venue_country", strict=False).rename({"country": "venue_country"})
        if "neutral" not in rows and rows["venue_country"].is_in(rows["home"].implode()).any():
            rows = rows.with_columns(neutral=pl.col("venue_country") != pl.col("home"))
    return _with_stages(rows, table, found, named_round)


def _times(columns: Columns, table: Table, date: str, options: Options) -> pl.DataFrame:
    """The date, and the best time: one whose zone is stated, before one whose zone is not."""

    def zone(header: str) -> str | None:
        return next((way.zone for way in columns.words.get(header, ()) if way.zone), None)

    def is_local(header: str) -> bool:
        return any(way.has("local") for way in columns.words.get(header, ()))

    others = [header for header in columns.every("time", "date") if header != date]
    stamps = [header for header in others if columns.cells[header].are("date")]
    clocks = [h for h in others if h not in stamps and h in columns.every("time")]
    if is_local(date):
        clocks.sort(key=lambda header: not is_local(header))
    elif zone(date):
        clocks.sort(key=is_local)
    clock = clocks[0] if clocks else None
    stated = (clock and zone(clock)) or (None if clock and is_local(clock) else zone(date))
    times = read_times(table, date, clock, order=options.date_order, zone=stated)
    used = {clock}
    for header in stamps:
        other = read_times(
            table, header, order=options.date_order or "dmy", zone=zone(header), strict=False
        )
        # A whole timestamp may fall on another day, in UTC, than the match's own date.
        apart = (other["date"] - times["date"]).dt.total_days().abs()
        if (apart > 1).sum() * 10 > apart.count():
            continue
        used.add(header)
        times = times.with_columns(
            pl.col("kickoff").fill_null(pl.when(apart <= 1).then(other["kickoff"])),
            pl.col("local_minute").fill_null(pl.when(apart == 0).then(other["local_minute"])),
        )
    for header in others:
        columns.readings[header] = "time" if header in used else f"not used: {date} is the date"
    return times.with_columns(
        local_minute=pl.when(pl.col("kickoff").is_null()).then("local_minute")
    )


def _with_divisions(rows: pl.DataFrame, division: pl.Series) -> pl.DataFrame:
    """A division names the competition, or a part of it if the competition plays in several."""
    if "competition" not in rows:
        return rows.with_columns(competition=division)
    several = pl.lit(division).n_unique().over("competition", "date").max().over("competition") > 1
    name = pl.concat_str("competition", pl.lit(division), separator=" ", ignore_nulls=True)
    whole = pl.when(several).then(name).otherwise(pl.coalesce("competition", pl.lit(division)))
    return rows.with_columns(competition=whole)


def _without_positions(rows: pl.DataFrame) -> pl.DataFrame:
    """Take places in the table off names such as "Alder (3)", if a name has several."""
    names = pl.concat([rows[side].unique() for side in SIDES]).unique().drop_nulls().to_list()
    bare = {name: _POSITION.sub("", name) for name in names}
    placed = {name: short for name, short in bare.items() if short != name}
    if 2 * len(placed) <= len(names) or len(set(bare.values())) == len(names):
        return rows
    if rows.select(pl.col("home").replace(placed) == pl.col("away").replace(placed))["home"].any():
        return rows
    return rows.with_columns(pl.col(SIDES).replace(placed))


def _without_rounds(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.Series]]:
    """Take a round off the end of a competition's name, and return such rounds too."""
    titles = rows["competition"].drop_nulls().unique().to_list() if "competition" in rows else []
    split = {title: rounds.split_title(title) for title in titles}
    split = {t: parts for t, parts in split.items() if parts[1] and not competitions.lookup(t)}
    if not split:
        return rows, []
    names, ends = ({title: parts[n] for title, parts in split.items()} for n in (0, 1))
    named = rows["competition"].replace_strict(ends, default=None)
    either = rows["round"].fill_null(named) if "round" in rows else named
    return rows.with_columns(pl.col("competition").replace(names), round=either), [named]


def _with_stages(
    rows: pl.DataFrame, table: Table, found: dict[str, str], named_round: list[pl.Series]
) -> pl.DataFrame:
    """A league's ties are play-offs, and a cup's play-offs are knockout rounds."""
    headers = [found[name] for name in ("stage", "round") if name in found]
    if not headers and not named_round:
        return rows
    about = [
        rows[name] if name in rows else pl.Series(dtype=pl.String).clear(rows.height)
        for name in ("competition", "country", "tier")
    ]
    texts = [table.convert(header, cells.name, pl.String) for header in headers] + named_round
    keys = pl.DataFrame({str(n): column for n, column in enumerate([*about, *texts])})
    labels, codes = distinct_rows(keys)
    stages = pl.Series([_stage(*row) for row in labels.rows()], dtype=STAGE)
    return rows.with_columns(stage=stages.gather(codes))


def _stage(
    competition: str | None, country: str | None, tier: int | None, *said: str | None
) -> str | None:
    texts = [text for text in said if text]
    if texts and texts[0].lower() in _STAGES:
        return texts[0].lower()
    league = True if tier else _is_league(competition, country) if competition else None
    found = (rounds.stage(text, league) for text in texts)
    return next(filter(None, found), "cup" if league is False else None)


@lru_cache(maxsize=1 << 10)
def _is_league(competition: str, country: str | None) -> bool | None:
    return competitions.identify(competition, country).is_league


def _names_the_venue(rows: pl.DataFrame) -> bool:
    """Whether `country` is where teams travel to, and not where they come from."""
    hosts = _pairs(rows, "home", "country")
    homes = {team for team, _ in hosts}
    if 2 * len(homes.intersection(country for _, country in hosts)) > rows["country"].n_unique():
        return True
    if "competition" in rows and not _varies(rows["country"], rows["competition"]):
        return False
    visits = _pairs(rows, "away", "country") - hosts
    return 5 * len(homes.intersection(team for team, _ in visits)) > len(homes)


def _pairs(rows: pl.DataFrame, *names: str) -> set[tuple[str, ...]]:
    firsts, _ = number_rows([rows[name] for name in names])
    return {pair for pair in rows[firsts, names].rows() if None not in pair}


def _varies(column: pl.Series, within: pl.Series) -> bool:
    return len(number_rows([within, column])[0]) > within.n_unique()
