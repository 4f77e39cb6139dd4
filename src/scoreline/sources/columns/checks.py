"""Scores and statuses that are not understood. Each stops the read, with the option to pass."""

import re
from collections.abc import Mapping
from typing import NoReturn

import polars as pl

from scoreline.history.schema import SIDES
from scoreline.sources.batch import NoMatchesError
from scoreline.sources.columns.columns import (
    Columns,
    NotUnderstoodError,
    ignoring_hint,
    mapping_hint,
)
from scoreline.sources.columns.facts import FLAGS, reading
from scoreline.sources.sheets import statuses
from scoreline.sources.sheets.table import header_key

_NOT_THIS_MATCH = ("derived", "id", "aggregate", "statistic", "season", "live")
_OTHER_COUNTS = ("corners", "cards", "yellow", "red", "shots", "target", "xg")
_MOST_STATUSES, _MOST_REMARKS, _LONGEST_REMARK = 8, 2_000, 80
_GOALLESS, _BY_CHANCE = 0.1, 0.005  # the usual share of 0-0s, and a chance that is too small
_FLAG_NAMES = {"extra": "extra_time_played", "shootout": "shootout_played"} | {f: f for f in FLAGS}


def require_match(columns: Columns, mapping: Mapping[str, str]) -> None:
    """A table needs a date and two teams, and each side's goals if it has either's."""
    have = {name for name in columns.found if name in columns}
    have |= {"date"} if {"year", "month", "day"} <= have else set()
    have |= set(SIDES) if "match" in have else set()
    missing = [name for name in ("date", *SIDES) if name not in have]
    error = NoMatchesError if len(missing) > 1 else NotUnderstoodError
    if have & {"home_goals", "away_goals"}:
        missing += [name for name in ("home_goals", "away_goals") if name not in have]
    if columns.follows_a_team and "home" in missing and "date" in have:
        columns.stop(
            f"each row has an opponent ({columns['away']}), and no column seems to name the team "
            f"that played it. Add a column headed Team, or pass {mapping_hint({'home': 'HEADER'})}."
        )
    if missing == ["away"] and any(cells.are("ground") for cells in columns.cells.values()):
        columns.stop(
            "each row seems to follow one team. It needs a column for the opponent, or a match id "
            "that is on exactly one home row and one away row. If a column has the away team, "
            f"pass {mapping_hint({'away': 'HEADER'})}."
        )
    if missing:
        headers = ", ".join(header[:30] for header in columns.headers[:15])
        wanted = ", ".join(f"{n} ({mapping[n]!r})" if n in mapping else n for n in missing)
        hints = {name: _likely(columns, name) or "HEADER" for name in missing}
        refusal = error(
            f"{columns.table.name} has no column for {wanted}. Its headers are: {headers}. If it "
            f"holds matches, map each one, as in {mapping_hint(hints)}."
        )
        vars(refusal)["readings"] = columns.all_readings()
        raise refusal
    if columns.follows_a_team and "ground" not in columns and "home" not in columns.mapped:
        columns.stop(
            f"it does not say whether {columns['home']} or {columns['away']} was at home. Name a "
            f"column of H and A with {mapping_hint({'ground': 'HEADER'})}."
        )


def _likely(columns: Columns, name: str) -> str | None:
    """The one column that would be read as `name` but for its unknown words."""
    likely = [h for h in columns.unread() if columns.cells[h] and _would_be(columns, h) == name]
    if name in SIDES:  # many other facts about a side are names too
        likely = [header for header in likely if columns.has(header, "team", "name")]
    if name == "date":
        likely = likely or [h for h in columns.unread() if columns.cells[h].are("date")]
    return likely[0] if len(likely) == 1 else None


def _would_be(columns: Columns, header: str) -> str | None:
    ways = tuple(way._replace(unknown=()) for way in columns.words[header])
    found = reading(ways, columns.cells[header])
    return found.name if found and not found.rank[0] else None


def doubtful_columns(columns: Columns, *aside: str) -> list[str]:
    """The unread columns that have cells, and whose headers do not show them to be harmless."""
    tags = (*_NOT_THIS_MATCH, *aside)
    return [h for h in columns.unread() if columns.cells[h] and not columns.has(h, *tags)]


def ask(columns: Columns, holds: str, names: Mapping[str, str], *others: str) -> NoReturn:
    headers = [*names.values(), *others]
    listed = ", ".join(f"{header} ({columns.example(header)})" for header in headers[:6])
    told = " and ".join(f"{header} is {name}" for name, header in names.items())
    advice = f"If {told}, pass" if names else "Say what each is, as in"
    columns.stop(
        f"{listed} {'seems' if len(headers) == 1 else 'seem'} to hold {holds}, under a header that "
        f"is not understood. {advice} {mapping_hint(names or {_EXAMPLES[holds]: 'HEADER'})}. "
        f"To read on without, pass {ignoring_hint(*headers)}.",
        *headers,
    )


_EXAMPLES = {"prices": "home_odds", "goals": "home_goals", "scores": "score"}


def check_scores(columns: Columns) -> None:
    scored = bool(columns.every("score", "home_goals"))
    for header in doubtful_columns(columns, *_OTHER_COUNTS, "second", "date", "time"):
        cells = columns.cells[header]
        if (
            cells.fit("score")
            and any(map(_has_digit, cells.counts))
            and not _are_times(columns, header)
        ):
            if not scored:
                ask(columns, "scores", {"score": header})
            if not any(same_cells(columns, header, other) for other in columns.every("score")):
                name = _would_be(columns, header)
                known = name in ("half_time", "extra_time", "shootout")
                ask(columns, "scores", {str(name): header} if known else {}, *[header][known:])
    counts = [h for h in doubtful_columns(columns, *_OTHER_COUNTS) if _may_be_goals(columns, h)]
    if "home_goals" in columns:
        for header in counts:
            name = _would_be(columns, header)
            if name in ("home_goals", "away_goals") and _nearly(columns, header, columns[name]):
                ask(columns, "goals", {}, header)
    elif not scored:
        _check_fixtures(columns, counts)


def _check_fixtures(columns: Columns, counts: list[str]) -> None:
    """Refuse a table that would be read as fixtures, but seems to hold results."""
    names = {name: _likely(columns, name) for name in ("home_goals", "away_goals")}
    if all(names.values()):
        ask(columns, "goals", {name: str(header) for name, header in names.items()})
    counts = [header for header in counts if not columns.has(header, "half", "second")]
    if len(counts) == 2:
        ask(columns, "goals", dict(zip(names, _home_first(columns, counts), strict=True)))
    if len(counts) > 2:
        ask(columns, "goals", {}, *counts)
    for header in doubtful_columns(columns, "odds", "line", "total", "over", "under"):
        scoring = columns.has(header, "goals", "score", "result")
        if scoring and any(map(_has_digit, columns.cells[header].counts)):
            ask(columns, "scores", {}, header)
    for header in columns.every("result", "half_time", "home_half_time"):
        if columns.cells[header]:
            columns.stop(
                f"{header} shows that matches were played, but no column has their full-time "
                f"goals. Pass {mapping_hint(dict.fromkeys(names, 'HEADER'))}, or "
                f"{ignoring_hint(header)}."
            )


def _home_first(columns: Columns, pair: list[str]) -> list[str]:
    """By the words of their headers, or else in the order of the teams."""
    for place, side in enumerate(SIDES):
        team = header_key(columns.get(side) or side)
        mine = [h for h in pair if columns.has(h, side) or team in header_key(h)]
        if len(mine) == 1:
            return sorted(pair, key=lambda header: (header in mine) == bool(place))
    turned = (
        "home" in columns and "away" in columns and columns.before(columns["away"], columns["home"])
    )
    return pair[::-1] if turned else pair


def _may_be_goals(columns: Columns, header: str) -> bool:
    cells = columns.cells[header]
    only_flags = cells.are("flag") and cells.counts.total() > 20
    return cells.are("goals") and not only_flags and not columns.has(header, "win", "draw")


def _are_times(columns: Columns, header: str) -> bool:
    """Such as 15:00, or the seasons 23/24 and 23-24, which no match ends with."""
    return all(re.match(r"\d\d?\D+\d\d", text) for text in columns.cells[header].counts)


def _has_digit(text: str) -> bool:
    return bool(re.search(r"\d", text))


def same_cells(columns: Columns, header: str, other: str) -> bool:
    return columns.table[header].equals(columns.table[other])


def _nearly(columns: Columns, header: str, other: str) -> bool:
    """Whether two columns of goals are mostly, but not always, the same."""
    one, two = (columns.table[h].cast(pl.Float64, strict=False) for h in (header, other))
    same = (one == two).filter((one > 0) | (two > 0))
    return 0.7 * len(same) <= same.sum() < len(same)


def check_statuses(columns: Columns) -> None:
    if not columns.every("score", "home_goals"):
        return
    for header in columns.unread():  # a column of match time, such as FT or 67', is a status
        cells, words = columns.cells[header], columns.words[header][0]
        if words.has("statistic", "live") and not words.has(*SIDES) and "status" not in columns:
            said_here = set(map(statuses.status, cells.counts))
            if {statuses.PLAYED} < said_here and cells.are("status"):
                ask(columns, "statuses", {"status": header})
    for header in doubtful_columns(columns, *SIDES):
        cells, words = columns.cells[header], columns.words[header][0]
        said = {text: statuses.status(text) for text in cells.counts}
        plain = any(found and found == statuses.mentioned(text) for text, found in said.items())
        mixed = cells.are("status") and statuses.PLAYED in said.values()
        mixed = mixed and len(set(said.values())) > 1
        if plain or (mixed and "status" not in columns):
            ask(columns, "statuses", {"status": header})
        if _remarks_on_results(columns, header):
            ask(columns, "statuses", {"note": header})
        sided = words.has("team") and words.numbers  # a count, as in penalties_won_team1
        for tag, name in _FLAG_NAMES.items():
            told = columns.every(name, "status")
            if words.has(tag) and cells.are("flag") and not told and not sided:
                ask(columns, "statuses", {name: header})
        if _marks_goalless_rows(columns, header):
            ask(columns, "statuses", {"finished" if cells.are("flag") else "status": header})


def check_forecasts(columns: Columns) -> None:
    """Expected goals in a table of forecasts are not those that the match produced."""
    headers = columns.every("home_xg", "away_xg")
    if not headers or columns.every("score", "home_goals") or "home_xg" in columns.mapped:
        return
    signs = [h for h in columns.unread() if columns.has(h, "derived", "updated", "priced")]
    # Beside a column for xG before the match, the other is that from the match.
    if signs and not any(columns.has(header, "xg") for header in signs):
        columns.stop(
            f"it has {signs[0]} and no scores, so {' and '.join(headers)} may be forecasts. If "
            f"they are, pass {ignoring_hint(*headers)}. If they were measured in the match, pass "
            f"{mapping_hint({columns.readings[header]: header for header in headers})}.",
            *headers,
        )


def _remarks_on_results(columns: Columns, header: str) -> bool:
    """Whether any cell says something like "won after extra time" that no status says."""
    if "status" in columns or not columns.cells[header].share("name"):
        return False
    column = columns.table[header].unique().sort()
    texts = column.filter(column.str.len_chars() <= _LONGEST_REMARK).head(_MOST_REMARKS)
    return any(map(statuses.mentioned, texts))


def _marks_goalless_rows(columns: Columns, header: str) -> bool:
    """Whether one of a column's few values has only 0-0s, and too many of them for chance."""
    frame, cells = columns.table.frame, columns.cells[header]
    if len(cells.counts) > _MOST_STATUSES or columns.every("status", "finished"):
        return False
    if columns.has(header, "goals", "score", "total", "over", "under", "btts", "result"):
        return False
    sides = [columns[name] for name in ("home_goals", "away_goals") if name in columns]
    headers = sides or columns.every("score")[:1]
    goals = frame.select(pl.concat_str(frame[one] for one in headers)).to_series()
    rows = pl.DataFrame({"value": frame[header], "nil": ~goals.str.contains("[1-9]")})
    rows = rows.filter(goals.str.contains(r"\d"))
    groups = rows.group_by("value").agg(pl.len(), pl.col("nil").all()).filter("nil").drop_nulls()
    size = max(groups["len"], default=0)
    others, goalless = rows.height - size, rows["nil"].sum() - size
    # A value that has every 0-0 of a long table follows from the score.
    if not others or (not goalless and others > 1 / _GOALLESS**2):
        return False
    return bool(len(cells.counts) * max(goalless / others, _GOALLESS) ** size < _BY_CHANCE)
