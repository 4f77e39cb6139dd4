"""Sheet conventions: rows that are not matches, and a date that is typed once for several."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from scoreline.sources.sheets.table import BLANKS, Table

_BYE = re.compile(r"\W*(bye|free|free week|no (game|match|fixture)|spielfrei)\W*", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"tb[acd]|\?+|n\.? ?n\.?|to be \w+|(por|a) (definir|determinar|confirmar)|[àa] d[ée]terminer"
    r"|da definire|nog te bepalen|n\.?t\.?b\.?|noch offen"
    r"|(winners?|losers?|runners?.?up|sieger|verlierer|ganador|perdedor|vencedor|vainqueur|perdant"
    r"|vincente|perdente|winnaar|verliezer)( (of|match|game|group|play|gr|sp|part|jogo|wed|semi"
    r"|quarter|[qs]f|[a-l]\b|\w?\d).*)|"
    r"(group|match|game) \w+ (winners?|losers?|runners?.?up|2nd|3rd|third).*"
    r"|(1st|2nd|3rd|best|third)\b.*\b(group|place)\b.*",
    re.IGNORECASE,
)
_PLACE_CODE = re.compile(r"[1-4] ?[A-L](/?[A-L])*|[A-L][1-4]|(W|L|RU) ?\d{1,3}")
_NO_DATE = BLANKS | {"tba", "tbc", "tbd"}
_WALKOVER = re.compile(
    r"[ha]\W*w(\W*o)?|w\W*o\W*|[wl]\s*[-–]\s*[wl]|\D*(walk.?over|forfeit)\D*", re.IGNORECASE
)


def match_rows(table: Table, found: Mapping[str, str]) -> tuple[Table, Counter[str]]:
    """The rows that are matches, each with its date, and counts of the others."""
    sides = found["home"], found["away"]
    table, set_aside = _dates_filled(table, found["date"], sides).with_teams(*sides)
    table = _without_captions(table, found["date"], sides, set_aside)
    result = next(filter(None, map(found.get, ("home_goals", "score"))), None)
    table = _without_placeholders(table, sides, result, set_aside)
    for side in sides:
        if byes := _cells(table, side, _BYE):
            playing = ~table[side].is_in(byes).fill_null(False)
            table = table.filter(playing)
            set_aside["byes"] += playing.not_().arg_true().len()
    if result:
        if "home_awarded" not in found and (walkovers := _cells(table, result, _WALKOVER)):
            table.refuse(
                table[result].to_list().index(walkovers[0]),
                f"{walkovers[0]!r} is a walkover with no score for the table to count. Write it "
                "as 3-0 w/o or 0-3 w/o, or give the goals and put awarded in a status column",
            )
        dates = table.distinct(found["date"])[0]
        if any((cell or "").lower() in _NO_DATE for cell in dates):
            undated = table[found["date"]].fill_null("").str.to_lowercase().is_in(_NO_DATE)
            waiting = undated & ~table[result].str.contains(r"\d").fill_null(False)
            if not waiting.all():
                table = table.filter(~waiting)
                set_aside["fixtures with no date"] += waiting.arg_true().len()
    return table, +set_aside


def _without_captions(
    table: Table, date: str, sides: tuple[str, str], set_aside: Counter[str]
) -> Table:
    """Drop a row such as "Total" or "Round 2": it has no date, and names no team that plays."""
    home, away = (table[side] for side in sides)
    whole = home.is_not_null() & away.is_not_null()
    if whole.all() or not whole.any():
        return table
    dated = table[date].str.contains(r"\d").fill_null(False)
    teams = pl.concat([home.filter(whole), away.filter(whole)]).unique().implode()
    caption = ~whole & ~dated & ~home.fill_null(away).is_in(teams).fill_null(False)
    set_aside["rows with no teams"] += caption.arg_true().len()
    return table.filter(~caption)


def _without_placeholders(
    table: Table, sides: tuple[str, str], result: str | None, set_aside: Counter[str]
) -> Table:
    """Drop the ties that are not drawn yet, such as "Winner of match 49" or "1A v 2B"."""
    names = [cell for side in sides for cell in _cells(table, side, _PLACEHOLDER)]
    codes = [cell for side in sides for cell in _cells(table, side, _PLACE_CODE)]
    if not names and not codes:
        return table
    teams = pl.concat(table[side] for side in sides)
    # Teams may have such names too: then they play often, or are most of the teams.
    if 2 * teams.is_in(codes).sum() < len(teams):
        names += [code for code in codes if (teams == code).sum() == 1]
    home, away = (table[side].is_in(names).fill_null(False) for side in sides)
    undrawn = home | away
    if result:
        undrawn &= ~table[result].str.contains("[1-9]").fill_null(False)
    set_aside["ties that are not drawn yet"] += undrawn.arg_true().len()
    return table.filter(~undrawn)


def _cells(table: Table, header: str, pattern: re.Pattern[str]) -> list[str]:
    return [cell for cell in table.distinct(header)[0] if cell and pattern.fullmatch(cell)]


def _dates_filled(table: Table, date: str, sides: tuple[str, str]) -> Table:
    """A date that heads each day's matches, or is merged across them, holds for them all.

    The sheet must do so throughout, and it must not have a team play twice in a day.
    """
    dates = table[date]
    if dates.null_count() * 3 < len(dates) or not dates.count():
        return table
    typed = dates.drop_nulls()
    named = pl.lit(table[sides[0]].is_not_null() & table[sides[1]].is_not_null())
    frame = table.frame.with_columns(pl.when(named).then(dates.forward_fill()).otherwise(dates))
    days = pl.concat(frame.select(day=date, team=side) for side in sides).drop_nulls()
    days = days.filter(~pl.col("team").is_in([c for s in sides for c in _cells(table, s, _BYE)]))
    if typed.n_unique() < 0.8 * len(typed) or days.is_duplicated().any():
        return table
    return replace(table, frame=frame)
