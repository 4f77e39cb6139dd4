"""How far each match got, from its columns of statuses, flags and remarks."""

import polars as pl

from scoreline.history.schema import LISTING
from scoreline.sources.columns.columns import Columns, ignoring_hint, mapping_hint
from scoreline.sources.sheets import cells, statuses
from scoreline.sources.sheets.scores import Written, ahead
from scoreline.sources.sheets.statuses import EXTRA_TIME, NO_RESULT, NOT_STARTED, SHOOTOUT
from scoreline.sources.sheets.table import Table

_FLAGS = {  # the value that marks a match, and its mark
    "finished": (False, NOT_STARTED),
    "postponed": (True, statuses.POSTPONED),
    "cancelled": (True, statuses.CANCELLED),
    "abandoned": (True, statuses.UNFINISHED),
    "awarded": (True, statuses.AWARDED),
    "extra_time_played": (True, EXTRA_TIME),
    "shootout_played": (True, SHOOTOUT),
}
_MOST_GOALLESS = 5  # results in a row that may end a table
NAMES = ("status", "note", "minutes", *_FLAGS)
_LONGEST_STATEMENT = 8  # words, as in "Republic of Ireland win after extra time"


def with_statuses(columns: Columns, table: Table, rows: list[Written]) -> list[Written]:
    stated = [table.each(header, statuses.status) for header in columns.every("status")]
    said = stated + [table.each(header, statuses.in_remark) for header in columns.every("note")]
    said += [table.each(header, _by_minutes) for header in columns.every("minutes")]
    # Such as "walkover" in the column for penalties.
    periods = columns.every("half_time", "extra_time", "shootout")
    said += [table.each(header, _not_played_out) for header in periods]
    for name, (value, mark) in _FLAGS.items():
        if header := columns.get(name):
            said.append(
                [mark if flag == value else None for flag in table.each(header, cells.flag)]
            )
    # Where results are marked as played, an unmarked 0-0 only holds a fixture's place.
    if any(statuses.PLAYED in column for column in stated):
        unmarked = [not any(column[at] for column in stated) for at in range(len(rows))]
        both = zip(unmarked, rows, strict=True)
        said.append([NOT_STARTED if bare and row.main == (0, 0) else None for bare, row in both])
    rows = [
        row._replace(marks=row.marks.union(filter(None, (column[at] for column in said))))
        for at, row in enumerate(rows)
    ]
    _check_statuses(columns, table, rows)
    _check_remarks(columns, table, rows)
    _check_shootouts(columns, rows)
    return rows


def check_last_results(columns: Columns, matches: pl.DataFrame) -> None:
    """A table with no statuses that ends in a run of 0-0s has them in place of fixtures."""
    if "home_goals" not in matches or columns.every("status", "finished"):
        return
    goals = matches["home_goals"] + matches["away_goals"]
    if (last := matches["date"].filter(goals > 0).max()) is None:
        return
    run = matches[((goals == 0) & (matches["date"] > last)).arg_true()]
    if run.height > _MOST_GOALLESS and run.n_unique(LISTING) > _MOST_GOALLESS:
        columns.stop(
            f"all {run.height} results after {last!s} are 0-0, as if the matches were not played. "
            "Clear those scores, or add a status column that says played or scheduled.",
            row=run["row"][0],
        )


def _by_minutes(text: str) -> str | None:
    minutes = cells.count(text)
    return EXTRA_TIME if minutes >= 120 else statuses.UNFINISHED if 0 < minutes < 80 else None


def _not_played_out(text: str) -> str | None:
    said = statuses.in_remark(text)
    return said if said in statuses.NOT_PLAYED_OUT else None


def _check_statuses(columns: Columns, table: Table, rows: list[Written]) -> None:
    texts = {header: table.each(header, str) for header in columns.every("status")}
    for at, row in enumerate(rows):
        given = {header: text for header, column in texts.items() if (text := column[at])}
        if row.main and given and not any(map(statuses.status, given.values())):
            header, text = next(iter(given.items()))
            columns.stop(
                f"{header} is {text[:60]!r}, which is not a status that is understood. Write "
                "played, scheduled, postponed, abandoned, cancelled, awarded, aet or pens. If "
                f"every score is a final one, pass {ignoring_hint(header)}.",
                header,
                row=table.rows[at],
            )


def _check_remarks(columns: Columns, table: Table, rows: list[Written]) -> None:
    """A remark such as "postponed from 3 May", or a match report, may be about something else."""
    for header in columns.every("note"):
        for at, text in enumerate(table.each(header, str)):
            if not text or not (score := rows[at].main) or statuses.status(text):
                continue
            said, says = statuses.mentioned(text), f"{header} says {text!r:.80}"
            prose = sum(word.isalpha() for word in text.split()) > _LONGEST_STATEMENT
            if said in (EXTRA_TIME, SHOOTOUT) and prose and ahead(*score):
                cause = f"{says}. If the match took over 90 minutes, write aet or pens there"
                cause += ". If not"
            elif said in NO_RESULT:
                cause = f"the match has a score, but {says}. If the score does not count, clear it"
                cause += ". If it does"
            else:
                continue
            columns.stop(f"{cause}, pass {ignoring_hint(header)}.", header, row=table.rows[at])


def _check_shootouts(columns: Columns, rows: list[Written]) -> None:
    """A flag headed "penalty" may mark a penalty kick in the match."""
    if (header := columns.get("shootout_played")) and "shootout_played" not in columns.mapped:
        flagged = [row for row in rows if SHOOTOUT in row.marks and row.main and not row.kicks]
        won = [r for r in flagged if r.main and ahead(*r.main) and EXTRA_TIME not in r.marks]
        if 2 * len(won) > len(flagged):
            columns.stop(
                f"{header} marks matches that were not level. If it marks shoot-outs, pass "
                f"{mapping_hint({'shootout_played': header})}; if not, {ignoring_hint(header)}.",
                header,
            )
