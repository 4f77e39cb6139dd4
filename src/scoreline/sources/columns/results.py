"""The result of each row, from all its columns of goals, scores and statuses."""

import re
from collections import Counter

import numpy as np
import polars as pl

from scoreline.history.labels import number_rows
from scoreline.history.schema import SIDES, STATUS
from scoreline.sources.columns import goals
from scoreline.sources.columns.columns import Columns, ignoring_hint, mapping_hint
from scoreline.sources.columns.facts import AWAY_FIRST, BOTH_SIDES
from scoreline.sources.columns.goals import Conflicts, read_written
from scoreline.sources.home_away import side_of
from scoreline.sources.sheets import cells, scores
from scoreline.sources.sheets.scores import ExtraTime, Score, Written, within
from scoreline.sources.sheets.shapes import outcome
from scoreline.sources.sheets.statuses import AWARDED, EXTRA_TIME, SHOOTOUT
from scoreline.sources.sheets.table import Table

_TYPOS = 0.02  # the share of results in which two columns may disagree through typing errors
_LOST_LEGS = 0.3  # the share in which the winner of a tie may have lost the match
_DAYS_BETWEEN_LEGS = 60
_SECOND_LEG = re.compile(
    r"(2nd|second|return) leg|leg 2|r[uü]ckspiel|vuelta|volta|retour|ritorno", re.I
)
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("home_goals", "away_goals"), pl.Int16()),
        "winner": pl.String(),
        "status": STATUS,
        **dict.fromkeys(("home_half_time", "away_half_time"), pl.Int16()),
    }
)


def read_results(
    columns: Columns, table: Table, matches: pl.DataFrame, away_first: bool, set_aside: Counter[str]
) -> pl.DataFrame:
    """Goals after 90 minutes and at half-time, the winner of a level match, and the status."""
    if not columns.every(*goals.NAMES, "result", "winner"):
        return pl.DataFrame()
    nothing = pl.Series(dtype=pl.String).clear(matches.height)
    winner = _winners(table, columns["winner"], matches) if "winner" in columns else nothing
    result = table.convert(columns["result"], outcome, pl.String) if "result" in columns else winner
    for header in columns.every("note"):  # such as "Italy win on penalties"
        said = table[header].str.extract(r"^(.+?) (?:wins?|won) (?:on|after) ")
        winner = winner.fill_null(_sides(said, matches))
    known = pl.DataFrame({"winner": winner, "result": result}).with_columns(deficit=0)
    second = _second_legs(columns, table)
    if second.any():
        first_legs = _Rows(columns, table, known, Counter()).results(away_first)
        known = known.with_columns(deficit=_deficits(matches.hstack(first_legs), second))
    results = _Rows(columns, table, known, set_aside).results(away_first)
    if not columns.every("score", "home_goals"):
        results = results.drop("home_goals", "away_goals")
    return pl.DataFrame([c for c in results if c.count() or c.name.endswith("goals")])


def _winners(table: Table, header: str, matches: pl.DataFrame) -> pl.Series:
    by_name = _sides(table.convert(header, cells.name, pl.String), matches)
    return by_name.fill_null(table.convert(header, outcome, pl.String))


def _sides(names: pl.Series, matches: pl.DataFrame) -> pl.Series:
    return matches.select(side_of(pl.lit(names))).to_series()


def _second_legs(columns: Columns, table: Table) -> pl.Series:
    second = np.zeros(len(table.rows), dtype=bool)
    for header in columns.every("leg", "round", "stage", "note"):
        numbered = ("2", "2.0", "2nd", "second") if header == columns.get("leg") else ()
        distinct, codes = table.distinct(header)
        texts = [cell or "" for cell in distinct]
        marked = [text.lower() in numbered or bool(_SECOND_LEG.search(text)) for text in texts]
        second |= np.array(marked, dtype=bool)[codes]
    return pl.Series(second)


def _deficits(matches: pl.DataFrame, second: pl.Series) -> pl.Series:
    """By how much the home side of each second leg lost the first."""
    lead = pl.col("home_goals") - pl.col("away_goals")
    first = matches.filter(~second).select("date", home="away", away="home", deficit=lead)
    found = (
        matches.select("date", "home", "away")
        .with_row_index()
        .sort("date")
        .join_asof(
            first.sort("date"),
            on="date",
            by=SIDES,
            tolerance=f"{_DAYS_BETWEEN_LEGS}d",
            check_sortedness=False,
        )
    )
    return found.sort("index")["deficit"].fill_null(0) * second


class _Rows:
    """Each distinct combination of a row's cells, which is read once."""

    def __init__(
        self, columns: Columns, table: Table, known: pl.DataFrame, set_aside: Counter[str]
    ) -> None:
        self.columns, self.set_aside = columns, set_aside
        headers = dict.fromkeys(columns.every(*goals.NAMES, "result", "winner"))
        keys = [table[header] for header in headers if header != columns.get("winner")]
        firsts, self.codes = number_rows([*keys, *known])
        kept = pl.DataFrame([table[header] for header in headers])
        self.table = Table(table.name, kept[firsts], table.rows[firsts])
        self.known = known[firsts]
        self.weights: list[int] = np.bincount(self.codes).tolist()

    def results(self, away_first: bool) -> pl.DataFrame:
        rows = self._written(away_first)
        both = [(row.main, row.extra) for row in rows if row.main and row.extra and any(row.extra)]
        how = scores.how_extra_time(both) if both else None
        if how == "repeats" and 2 * len(both) > max(sum(bool(row.main) for row in rows), 4):
            # Given for most matches, it does not show which of them had extra time.
            rows = [row._replace(extra=None) for row in rows]
        both_known = enumerate(zip(rows, self.known.iter_rows(), strict=True))
        results = [self._result(at, row, how, *known) for at, (row, known) in both_known]
        return pl.DataFrame(results, _SCHEMA, orient="row")[self.codes]

    def _written(self, away_first: bool) -> list[Written]:
        """With the scores the way round that the user states, or that other columns show."""
        columns, outcomes = self.columns, self.known["result"].to_list()
        rows, conflicts = read_written(columns, self.table, outcomes, columns.away_first)
        names = [n for n in BOTH_SIDES if n in columns and columns.cells[columns[n]]]
        if away_first and names and columns.mapped.isdisjoint(names):
            name, header = names[0], columns[names[0]]
            turned, conflicts_turned = read_written(columns, self.table, outcomes, True)
            if self._count(conflicts_turned) == self._count(conflicts) and turned != rows:
                columns.stop(
                    f"the away side is named first, so whose goals come first in {header} "
                    f"({columns.example(header)})? If the away side's, pass "
                    f"{mapping_hint({name + AWAY_FIRST: header})}; if the home side's, "
                    f"{mapping_hint({name: header})}.",
                    header,
                )
            if self._count(conflicts_turned) < self._count(conflicts):
                rows, conflicts = turned, conflicts_turned
                columns.readings[header] = name + AWAY_FIRST
        self._report(conflicts, sum(self.weights[at] for at, row in enumerate(rows) if row.main))
        return rows

    def _result(
        self,
        at: int,
        row: Written,
        how: ExtraTime | None,
        winner: str | None,
        said: str | None,
        deficit: int,
    ) -> tuple[object, ...]:
        score = scores.settle(row, how, deficit)
        if AWARDED in row.marks and row.main == (0, 0) and said in SIDES:
            self.set_aside["awarded wins with no score to count"] += self.weights[at]
            score = Score()
        elif row.main and any(row.main) and score.home is None and not score.winner:
            self.set_aside["scores of matches that are not finished"] += self.weights[at]
        if score.home == score.away and not score.winner and not score.status:
            through = winner or (said if row.marks & {EXTRA_TIME, SHOOTOUT} else None)
            score = score._replace(winner=through if through in SIDES else None)
        half = row.half if score.home is not None and score.away is not None else None
        if half and (score.status or not within(half, (score.home or 0, score.away or 0))):
            half = None
        return (*score, *(half or (None, None)))

    def _count(self, conflicts: Conflicts) -> int:
        return sum(self.weights[at] for rows in conflicts.values() for at in rows)

    def _report(self, conflicts: Conflicts, scored: int) -> None:
        for (first, second), where in conflicts.items():
            count = self._count({(first, second): where})
            allowed = _LOST_LEGS if second == self.columns.get("winner") else _TYPOS
            if count > allowed * scored:
                shown = [f"{h} ({self.table[h][where[0]]!r})" for h in (first, second)]
                self.columns.stop(
                    f"{' and '.join(shown)} disagree, as they do in {count:,} of {scored:,} "
                    f"results. Correct the wrong one, or drop it with {ignoring_hint(second)}.",
                    second,
                    row=self.table.rows[where[0]],
                )
            if allowed == _TYPOS:
                self.set_aside[f"cells of {second} that disagree with {first}"] += count
