"""A sheet's rows as bets, each with what the sheet says that it paid."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time
from typing import Any, NamedTuple

from scoreline.betting.ledger.sheets.figures import OPEN, SETTLED
from scoreline.betting.ledger.sheets.fixtures import Fixtures
from scoreline.betting.ledger.sheets.headers import Headers
from scoreline.betting.ledger.sheets.payouts import Payout, payout
from scoreline.betting.ledger.sheets.rows import LEG_MARK, Row
from scoreline.betting.ledger.sheets.wording import read_pick, split_match
from scoreline.betting.ledger.slips import Leg, Match, Slip, checked_slip
from scoreline.betting.moments import present
from scoreline.errors import DataError, SettingError, TeamError
from scoreline.history import History
from scoreline.sources.sheets.shapes import teams_of
from scoreline.sources.sheets.table import Table

_SINGLE = re.compile(r"singles?|straight|pre-?match|no?|false", re.IGNORECASE)
_MULTIPLE = re.compile(
    r"double|treble|acca|accumulator|parlay|multi(ple)?|(\d+|four|five|six)[ -]?fold", re.IGNORECASE
)
_ROUNDING = 0.011


class Written(NamedTuple):
    """A bet in a sheet."""

    at: int  # the position of its first row
    slip: Slip
    payout: Payout | None
    leg_results: list[str | None]


def read_bets(
    table: Table, headers: Headers, rows: Sequence[Row], history: History
) -> list[Written]:
    groups: dict[int | str, list[Row]] = {}
    for row in rows:
        label = None if _SINGLE.fullmatch(row.accumulator or "no") else row.accumulator
        if label and (_MULTIPLE.fullmatch(label) or label.lower() in ("yes", "y", "true")):
            table.refuse(row.at, f"{label!r} does not say which accumulator. Number each one")
        groups.setdefault(label or row.at, []).append(row)
    reader = _Reader(table, headers, history)
    return [reader.bet(group) for group in groups.values()]


class _Reader:
    def __init__(self, table: Table, headers: Headers, history: History) -> None:
        self.table, self.headers, self.fixtures = table, headers, Fixtures(history)
        self.now = present(history)

    def bet(self, rows: list[Row]) -> Written:
        first = rows[0]
        results = [self._result(row) for row in rows]
        of_legs = [row.leg_result for row in rows]
        if len(stated := set(results) - {None}) > 1:  # then they are the legs' own
            stated, of_legs = set(), results
        result = next(iter(stated), None)
        profit, returned = self._one(rows, "profit"), self._one(rows, "returned")
        settled = result not in (None, OPEN) or bool(profit) or any(of_legs)
        legs: list[tuple[Leg, bool]] = []
        try:
            for row in rows:
                legs += self._legs(row if row.date else row._replace(date=first.date), settled)
            row = first
            slip = self._slip(rows, [leg for leg, _ in legs], any(lay for _, lay in legs))
            paid = payout(slip, result, profit, returned, bool(self.headers["result"]))
        except (SettingError, TeamError) as error:
            raise DataError(f"{self.table.name}, row {self.table.rows[row.at]}: {error}") from None
        return Written(first.at, slip, paid, of_legs if len(rows) > 1 else [])

    def _slip(self, rows: list[Row], legs: list[Leg], lay: bool) -> Slip:
        first, total = rows[0], self._one(rows, "total_odds")
        if len(legs) == 1 and any(map(_MULTIPLE.fullmatch, first.words)):
            raise SettingError(
                "An accumulator needs each leg's match. Give each leg a row, and the same number "
                "in a column called accumulator."
            )
        if len(rows) < len(legs) and first.odds and len(first.odds) == 1:
            total = total or first.odds[0]
        stake, risked = self._one(rows, "stake"), self._one(rows, "liability")
        odds = total or legs[0].odds
        each = odds - 1 if lay and odds else 1
        if stake is None and risked is None:
            raise SettingError("It has no stake.")
        if stake is None:
            stake = risked / each
        elif risked and abs(risked - stake * each) > _ROUNDING * max(each, stake / 2, 1):
            raise SettingError(f"A stake of {stake:g} risks {stake * each:.2f}, not {risked:g}.")
        start = min(leg.match.date for leg in legs)
        day = datetime.combine(min(start, first.date or start), time(), UTC)
        return checked_slip(
            legs,
            stake,
            first.placed_at or min(day, self.now),
            odds=total,
            bookmaker=self._one(rows, "bookmaker"),
            commission=self._one(rows, "commission"),
            lay=lay,
            paper=bool(self._one(rows, "paper")),
        )

    def _legs(self, row: Row, settled: bool) -> Iterator[tuple[Leg, bool]]:
        kinds = (_SINGLE, _MULTIPLE)
        words = [w for w in row.words[:-1] if not any(kind.fullmatch(w) for kind in kinds)]
        words += row.words[-1:]
        if row.date is None or not words:
            raise SettingError(f"It has no {'selection' if row.date else 'date'}.")
        pairs, words = _pairs(row, words)
        each = [LEG_MARK.split(text) if pairs[1:] else [text] for text in words]
        odds: Sequence[float | None] = row.odds or ()
        if len(odds) != len(pairs) and len(odds) < 2:
            odds = [None] * len(pairs)
        counts = {len(odds), len(each[-1]), *(len(cell) for cell in each if cell[1:])}
        if counts != {len(pairs)} or (pairs[1:] and row.line is not None):
            raise SettingError("It needs one selection for each match, and one price or one each.")
        exact = bool(self.headers["match_date"]) and not pairs[1:]
        for n, (home, away) in enumerate(pairs):
            listing = (row.kickoff, row.competition, row.season) if exact else ()
            match = self.fixtures.find(Match(row.date, home, away, *listing), exact, settled)
            *others, selection = (cell[n % len(cell)] for cell in each)
            sides = (match.home, home), (match.away, away)
            pick, lay = read_pick(selection, others, row.line, sides)
            if lay and row.lay is False:
                raise SettingError("It says both back and lay.")
            yield Leg(match, pick, odds[n]), lay or bool(row.lay)

    def _result(self, row: Row) -> str | None:
        if len(said := set(row.results) - {SETTLED}) > 1:
            self.table.refuse(row.at, f"it is both {' and '.join(sorted(said))}")
        return next(iter(said), None)

    def _one(self, rows: list[Row], name: str) -> Any:
        """A term of the whole bet: on one of its rows, or the same on each."""
        if len(rows) == 1:
            return getattr(rows[0], name)
        given = [(row.at, value) for row in rows if (value := getattr(row, name)) is not None]
        for at, value in given:
            if value != given[0][1]:
                self.table.refuse(at, f"the legs of one accumulator differ in {self.headers[name]}")
        return given[0][1] if given else None


def _pairs(row: Row, words: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The teams of each match in a row, and the words that are left for the bet."""
    if row.home and row.away:
        return [(row.home, row.away)], words
    if row.match:
        with suppress(ValueError):
            return [teams_of(part)[:2] for part in LEG_MARK.split(row.match)], words
    for n, text in enumerate([row.match] if row.match else words):
        teams, rest = split_match(text)
        if teams:
            return [teams], [rest, *words] if row.match else [*words[:n], rest, *words[n + 1 :]]
    named = f"{row.match[:60]!r} does not name two teams" if row.match else "It has no match"
    raise SettingError(f"{named}. Write it as Alder v Birch, in a column called match.")
