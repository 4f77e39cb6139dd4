"""A bet as it is entered: its match or matches, what it is on, and its terms."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from math import prod
from typing import NamedTuple

import polars as pl

from scoreline.betting.accumulators import MOST_LEGS, SAME_MATCH
from scoreline.betting.exchanges import (
    USUAL_COMMISSION,
    check_commission,
    may_be_exchange,
    usual_commission,
)
from scoreline.betting.selections import Selection
from scoreline.errors import SettingError, TeamError, check_range
from scoreline.history import History
from scoreline.history.moments import When, to_moment
from scoreline.markets.catalogue import AND, MarketName, market_types
from scoreline.sources.sheets.odds_formats import bookmaker as bookmaker_name
from scoreline.teams import resolve

_ROUNDING = 0.005  # of each leg's odds, as a share


class Match(NamedTuple):
    """A match as the data listed it. One that it did not list has only a date and teams."""

    date: date
    home: str
    away: str
    kickoff: datetime | None = None
    competition: str | None = None
    season: str | None = None


class Leg(NamedTuple):
    match: Match
    pick: Selection
    odds: float | None  # unknown where only the accumulator's odds were kept


class Slip(NamedTuple):
    """A single has one leg."""

    legs: Sequence[Leg]
    odds: float
    stake: float
    placed_at: datetime
    bookmaker: str | None
    commission: float
    lay: bool
    paper: bool


def checked_slip(
    legs: Sequence[Leg],
    stake: float,
    placed_at: datetime,
    *,
    odds: float | None = None,
    bookmaker: str | None = None,
    commission: float | None = None,
    lay: bool = False,
    paper: bool = False,
) -> Slip:
    """`odds` are those of the whole bet. By default they are the product of the legs'."""
    book, several = bookmaker_name(bookmaker) if bookmaker else None, len(legs) > 1
    if commission is None:
        commission = 0.0 if several else usual_commission(book or "")
        if lay and may_be_exchange(book or ""):  # only its exchange takes lay bets
            commission = USUAL_COMMISSION
    check_range("The stake", stake, 0, 1e15, above=True)
    check_commission(commission)
    if several and (lay or commission):
        raise SettingError("An accumulator cannot be laid, and pays no commission.")
    if len(legs) > MOST_LEGS:
        raise SettingError(f"An accumulator has at most {MOST_LEGS} legs.")
    if len({leg.match[:3] for leg in legs}) < len(legs):
        raise SettingError(SAME_MATCH)
    known = [leg.odds for leg in legs if leg.odds]
    if len(known) == len(legs):
        if odds and abs(odds / prod(known) - 1) > _ROUNDING * len(legs):
            raise SettingError(
                f"The legs' odds multiply to {prod(known):.2f}, not {odds:g}. For boosted odds, "
                "leave out those of the legs."
            )
        odds = odds or prod(known)
    if not odds:
        raise SettingError("Give each leg's odds, or the total." if several else "It has no odds.")
    return Slip(legs, odds, stake, placed_at, book, commission, lay, paper)


def checked_selection(market: str | None, selection: str, line: float | None) -> Selection:
    """The 1X2, total and handicap need no `market`."""
    implied = "total" if selection in ("over", "under") else "1x2" if line is None else "handicap"
    name = MarketName.parse(market or implied)
    name.type.market(selection, line, name.period)
    return Selection(*name, selection, None if line is None else line + 0.0)


def side(selection: str, history: History, home: str, away: str) -> str:
    """A selection in lower case. A team's name stands for its side."""
    typed = selection.strip().lower()
    if typed in {known for kind in market_types() for known in kind.selections}:
        return typed
    teams = [resolve(team, history.teams) for team in (home, away)]
    with suppress(TeamError):
        return ("home", "away")[teams.index(resolve(selection.strip(), teams))]
    parts = selection.split("&")
    return AND.join(side(part, history, home, away) for part in parts) if parts[1:] else typed


def find_match(history: History, home: str, away: str, when: When | None) -> Match:
    """The pair's match on a day, or else their next fixture."""
    home, away = resolve(home, history.teams), resolve(away, history.teams)
    if home == away:
        raise SettingError(f"{home} cannot play itself.")
    day = None if when is None else to_moment(when).date()
    wanted = pl.col("date") == day if day else pl.col("status") == "scheduled"
    meetings = history.matches.filter(wanted, home=home, away=away)
    if meetings.height:
        return Match(*meetings.select(Match._fields).row(0))
    reverse = history.matches.filter(wanted, home=away, away=home)
    if reverse.height and day:
        raise SettingError(f"On {day}, {away} is at home to {home}. Swap the two teams.")
    if reverse.height:
        raise SettingError(
            f"The data has no fixture {home} v {away}, but has {away} v {home} on "
            f"{reverse['date'][0]!s}. Swap the two teams, or give the match's date."
        )
    if day is None:
        raise SettingError(f"The data has no fixture {home} v {away}. Give the match's date.")
    return Match(day, home, away)
