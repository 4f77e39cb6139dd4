"""The match that a row of a sheet of bets is on."""

from collections import defaultdict
from datetime import date
from functools import cache
from itertools import product

from scoreline.betting.ledger.slips import Match
from scoreline.errors import SettingError, TeamError
from scoreline.history import History
from scoreline.teams import resolve
from scoreline.teams.names import suggest

_ALIKE = 75  # out of 100
_LONGEST_WAIT = 7  # days from a bet to its match


class Fixtures:
    def __init__(self, history: History) -> None:
        self._teams = list(history.teams)

        self._pairs: dict[tuple[str, str], list[Match]] = defaultdict(list)
        self._days: dict[str, dict[date, Match]] = defaultdict(dict)
        self._alike = cache(lambda name: suggest(name, self._teams, least=_ALIKE))
        self.find, self._name = cache(self._find), cache(self._resolved)
        self._postponed = {}
        for *fields, first in history.matches.select(*Match._fields, "first_date").rows():
            match = Match(*fields)
            self._pairs[match.home, match.away].append(match)
            self._days[match.home][match.date] = self._days[match.away][match.date] = match
            if first:
                self._postponed[first, match.home, match.away] = match

    def _find(self, typed: Match, exact: bool, settled: bool) -> Match:
        """Unless the date is `exact`, it may be that of the bet.

        A match that the data lacks is taken as typed if the sheet has `settled` it, or if the data
        has yet to reach it.
        """
        day, (home, away) = typed.date, (self._name(name) for name in typed[1:3])
        if isinstance(home, str) and isinstance(away, str):
            typed = typed._replace(home=home, away=away)
            if found := self._meeting(typed, exact):
                return found
        if typed.home == typed.away:
            raise SettingError(f"{typed.home} cannot play itself.")
        days = [self._days[name] for name in (home, away) if isinstance(name, str)]
        busy = next((played[day] for played in days if day in played), None)
        for name in (home, away) if self._teams else ():
            if isinstance(name, TeamError) and (busy or not settled or self._misspelt(typed)):
                raise name
        if busy:
            raise SettingError(f"On {day} the data has {busy.home} v {busy.away}. Check the row.")
        if not settled and days and all(max(played) > day for played in days):
            raise SettingError(
                f"The data has no match {typed.home} v {typed.away} on {day}. Correct the date, "
                "add that competition's results, or give the bet's result."
            )
        # Only an export says which season of ours a match was listed in.
        return typed if typed.season else Match(*typed[:3])

    def _meeting(self, typed: Match, exact: bool) -> Match | None:
        day, home, away = typed[:3]
        meetings = self._pairs.get((home, away), [])
        if typed.season and any(match[4:] == typed[4:] for match in meetings):
            return typed  # as it was listed when the bet was made, though it may have moved since
        if moved := self._postponed.get((day, home, away)):
            return moved._replace(date=day, kickoff=None)
        latest = 1 if exact else _LONGEST_WAIT
        near = [match for match in meetings if -1 <= (match.date - day).days <= latest]
        near = [match for match in near if match.date == day] or near
        if len(near) > 1:
            raise SettingError(f"{home} v {away} is played twice around {day}.")
        for match in () if near else self._pairs.get((away, home), ()):
            if -1 <= (match.date - day).days <= latest:
                raise SettingError(
                    f"On {match.date}, {away} is at home to {home}. Swap the two teams."
                )
        return next(iter(near), None)

    def _misspelt(self, typed: Match) -> bool:
        """Whether teams with names like these meet in that week."""
        pairs = product(self._alike(typed.home), self._alike(typed.away))
        meetings = (match for pair in pairs for match in self._pairs.get(pair, ()))
        return any(-1 <= (match.date - typed.date).days <= _LONGEST_WAIT for match in meetings)

    def _resolved(self, typed: str) -> str | TeamError:
        try:
            return resolve(typed, self._teams)
        except TeamError as error:
            return error
