"""Each price in a table as one row, with its bet, bookmaker, line and moment."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.history.schema import COUNT, MOMENT, PERIOD, SIDES
from scoreline.markets.base import FULL_TIME
from scoreline.sources.batch import EVERY_PRICE, Options
from scoreline.sources.columns.bets import Bet, bet_of, line_kind
from scoreline.sources.columns.columns import Columns, ignoring_hint, mapping_hint
from scoreline.sources.columns.markets import Markets
from scoreline.sources.columns.terms import terms
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.books import read_lines, read_odds
from scoreline.sources.sheets.dates import read_times
from scoreline.sources.sheets.odds_formats import bookmaker
from scoreline.sources.sheets.shapes import is_live, says
from scoreline.sources.sheets.table import Table, named

UNNAMED_BOOKMAKER = "own"
USUAL_LINE = 2.5
_TIMED = pl.Struct({"known_at": MOMENT, "local": pl.Boolean})
_ROLES = {
    "bookmaker": pl.Categorical,
    "closing": pl.Boolean,
    "live": pl.Boolean,
    "lay": pl.Boolean,
    "priced_at": _TIMED,
    "updated_at": _TIMED,
}
_BET = pl.Schema(
    {
        "of": COUNT,
        "period": PERIOD,
        "market": pl.Categorical(),
        "fixed": pl.Float64(),
        "selection": pl.Categorical(),
        "laid": pl.Boolean(),
        **dict.fromkeys(("timing", "named"), pl.Categorical()),
        "sign": pl.Float64(),
        **dict.fromkeys(("either", "declared", "by_row"), pl.Boolean()),
    }
)


class _Line(NamedTuple):
    header: str | None = None
    sign: float = 1.0  # -1 where the column has the away side's handicap
    either: bool = False  # whether it may be the selection's own, and not the home side's


class Quotes:
    """`matches` has a row for each row of `table`."""

    def __init__(
        self,
        columns: Columns,
        markets: Markets,
        table: Table,
        matches: pl.DataFrame,
        options: Options,
    ) -> None:
        self.columns, self.markets, self.table, self.options = columns, markets, table, options
        self.matches = matches
        self.qualifier = cache(self._qualifier)
        every = any(word.lower() in EVERY_PRICE for word in options.pre_match)
        self.declared = set(markets.bets if every else named(options.pre_match, markets.bets))
        self.lines_used: dict[str, tuple[str, Ints]] = {}

    def frame(self) -> pl.DataFrame:
        """Prices with one number in `book` stand on one row, or on the rows of one match."""
        headers = list(self.markets.bets)
        every = read_odds([self.table[header] for header in headers])
        found = [
            (header, bet, at, odds[at])
            for header, odds in zip(headers, every, strict=True)
            for bet, at in self._bets(header, np.flatnonzero(~np.isnan(odds) & (odds != 0)))
        ]
        if not found:
            return pl.DataFrame()
        at = np.concatenate([rows for _, _, rows, _ in found])
        which = np.repeat(np.arange(len(found)), [len(rows) for _, _, rows, _ in found])
        lines = [self._line(header, bet, rows) for header, bet, rows, _ in found]
        bets = [self._row(one[0], one[1], line) for one, line in zip(found, lines, strict=True)]
        stated = [
            self._stated(role, dtype, [self._best(role, *one[:2]) for one in found], which, at)
            for role, dtype in _ROLES.items()
        ]
        stated.append(self._stated("line", pl.Float64, [line.header for line in lines], which, at))
        odds = np.concatenate([prices for *_, prices in found])
        quotes = pl.DataFrame(bets, _BET, orient="row")[which].hstack(stated)
        quotes = quotes.with_columns(row=self.table.rows.gather(at), odds=odds, book=at)
        if None in self.markets.bets.values():
            match = self.matches.select(pl.struct("date", "home", "away").rank("dense")).to_series()
            number = pl.when("by_row").then(-match.cast(pl.Int64).gather(at)).otherwise("book")
            quotes = quotes.with_columns(book=number)
        timing, closing = pl.col("timing"), pl.col("closing")
        moment = pl.coalesce("priced_at", "updated_at").struct
        if quotes["live"].any():
            quotes = quotes.filter(~pl.col("live").fill_null(False))
        return quotes.select(
            *("row", "book", "of", "period", "market", "selection", "odds", "either"),
            pl.col("fixed").abs(),
            lay=pl.col("laid") | pl.col("lay").fill_null(False),
            bookmaker=pl.coalesce("named", "bookmaker", pl.lit(UNNAMED_BOOKMAKER)),
            line=pl.coalesce("fixed", pl.col("line") * pl.col("sign") + 0.0),
            closing=pl.coalesce(timing == "closing", closing, False),
            pre_match=pl.col("declared") | pl.coalesce(timing == "opening", ~closing, False),
            known_at=moment.field("known_at"),
            local=moment.field("local").fill_null(False),
        )

    def _row(self, header: str, bet: Bet, line: _Line) -> tuple[object, ...]:
        usual = bet.market == "total" and bet.line is None and not line.header
        either = line.either and bet.selection == "away"
        flags = either, header in self.declared, self.markets.bets[header] is None
        return *(bet._replace(line=USUAL_LINE) if usual else bet), line.sign, *flags

    def _best(self, role: str, header: str, bet: Bet) -> str | None:
        """A bookmaker's name is better than its key."""
        others = self.markets.qualifiers(role, header, bet)
        return min(
            others, key=lambda one: ("id" in self.markets.roles[one][1].tags, one), default=None
        )

    def _stated(
        self, role: str, dtype: Any, headers: Sequence[str | None], which: Ints, at: Ints
    ) -> pl.Series:
        """For each price, its row's cell in the column that has this role for it."""
        used = list(dict.fromkeys(filter(None, headers)))
        if not used:
            return pl.Series(role, [None], dtype).new_from_index(0, len(at))
        cells = pl.concat([self.qualifier(role, header).alias(role) for header in used])
        if len(set(headers)) == 1:
            return cells[at]
        starts = np.array([used.index(h) if h else np.nan for h in headers]) * len(self.matches)
        return cells.gather(pl.Series(starts[which] + at, nan_to_null=True).cast(pl.Int64))

    def _bets(self, header: str, at: Ints) -> Iterator[tuple[Bet, Ints]]:
        """Each bet that a column's rows are on, with those rows."""
        bet, title = self.markets.bets[header], self.markets.titles[header]
        describing = self.markets.qualifiers("bet", header, None) if title else []
        if bet:  # beside a whole book, a column of selections is someone's tips
            describing = [other for other in describing if not self._picks(other)]
        if not describing or not len(at):
            yield from [(bet, at)] if bet and len(at) else []
            return
        said = pl.DataFrame([self.qualifier("bet", other) for other in describing])[at]
        groups = said.with_columns(pl.Series("", at)).group_by(said.columns, maintain_order=True)
        for *texts, rows in groups.agg(pl.nth(len(describing))).iter_rows():
            words = [text for text in texts if text]
            if not (found := bet_of(title, *words, bookmaker=True)):
                self.columns.stop(
                    f"the price in {header} is for {' '.join(words)[:80]!r}, which is not "
                    f"understood. Remove such rows, or pass {ignoring_hint(header)}.",
                    header,
                    row=self.table.rows[rows[0]],
                )
            yield found, np.array(rows)

    def _picks(self, header: str) -> bool:
        texts = self.qualifier("bet", header).drop_nulls().unique().to_list()
        return any(text in ("1", "2") or any(t.picks for t in terms(text)[:1]) for text in texts)

    def _line(self, header: str, bet: Bet, at: Ints) -> _Line:
        kind = line_kind(bet.market)
        if bet.line is not None or not kind:
            return _Line(either=kind == "handicap")
        if header in self.markets.lines:
            return _Line(self.markets.lines[header])
        others = self.markets.qualifiers("line", header, bet)
        sides = {other: self.markets.roles[other][1].picks for other in others}
        others = [other for other in others if not {"away", "under"} & {*sides[other]}] or others
        if not others and bet[:3] == ("goals", FULL_TIME, "total"):
            return _Line()
        lines = [self.qualifier("line", other) for other in others]
        if not lines or not all(line.equals(lines[0]) for line in lines[1:]):
            cause = f"has {' and '.join(others)} for its line" if others else "has no line"
            self.columns.stop(
                f"{header} {cause}. Pass {mapping_hint({f'{kind}_line': 'HEADER'})}, or "
                f"{ignoring_hint(header)}.",
                header,
            )
        first_kind, rows = self.lines_used.setdefault(others[0], (kind, at))
        if first_kind != kind and np.isin(at, rows).any():
            self.columns.stop(
                f"{others[0]} cannot be the line of both totals and handicaps. Put the goal line "
                "in total_line and the home side's handicap in handicap_line.",
                others[0],
            )
        if kind == "total":
            return _Line(others[0])
        by_row = self.markets.bets[header] is None and not sides[others[0]]
        return _Line(others[0], -1.0 if "away" in sides[others[0]] else 1.0, by_row)

    def _qualifier(self, role: str, header: str) -> pl.Series:
        table = self.table
        if role == "line":
            return pl.Series(read_lines(table[header]), nan_to_null=True)
        if role == "bookmaker":
            return table.convert(header, bookmaker, pl.Categorical)
        if role in ("closing", "live", "lay"):
            rule = {"closing": _is_closing, "live": is_live}.get(role, cells.flag)
            return table.convert(header, rule, pl.Boolean)
        if role == "bet":
            text = table.convert(header, cells.name, pl.String).to_frame("text")
            said = pl.col("text")
            for side in SIDES:
                team = pl.lit(self.matches[side])
                named_here = pl.col("text").str.starts_with(team + " ") | (pl.col("text") == team)
                rest = pl.col("text").str.strip_prefix(team)
                said = pl.when(named_here).then(pl.lit(side) + rest).otherwise(said)
            return text.select(said).to_series().alias(header)
        return self._moments(header, sure=role == "priced_at")

    def _moments(self, header: str, *, sure: bool) -> pl.Series:
        words = self.columns.words[header][0]
        zone = words.zone or self.options.timezone
        times = read_times(self.table, header, order=self.options.date_order, zone=zone)
        clock = pl.duration(minutes=pl.col("local_minute").fill_null(0))
        known_at = pl.coalesce("kickoff", pl.col("date").cast(MOMENT) + clock)
        local = pl.col("kickoff").is_null() & pl.col("local_minute").is_not_null()
        # A page saved after the match shows its last prices, and does not date them.
        day_after = self.matches["date"].cast(MOMENT) + timedelta(days=1)
        over = (self.matches["kickoff"] + timedelta(hours=2)).fill_null(day_after)
        is_kickoff = (known_at == pl.lit(self.matches["kickoff"])).fill_null(False)
        before = (known_at < pl.lit(over)) & ~is_kickoff
        dated = known_at.is_not_null() & (pl.lit(sure) | before)
        moment = pl.when(dated).then(pl.struct(known_at=known_at, local=local))
        return times.select(moment).to_series()


def _is_closing(text: str) -> bool:
    timing = says(text, "opening", "closing")
    return timing == "closing" if timing else cells.flag(text)
