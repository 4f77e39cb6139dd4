"""All that a row says of its score, from its columns of goals and scores."""

from collections import defaultdict

from scoreline.history.schema import SIDES
from scoreline.sources.columns import match_status
from scoreline.sources.columns.columns import Columns
from scoreline.sources.columns.facts import tags_of
from scoreline.sources.sheets import cells, scores, statuses
from scoreline.sources.sheets.scores import Pair, Written, ahead, within
from scoreline.sources.sheets.statuses import EXTRA_TIME, SHOOTOUT
from scoreline.sources.sheets.table import Table

PERIODS = {"half": "half_time", "extra": "extra_time", "kicks": "shootout"}
NAMES = (
    *("score", *match_status.NAMES),
    *(side + name for side in ("", "home_", "away_") for name in ("goals", *PERIODS.values())),
)

Conflicts = dict[tuple[str, str], list[int]]  # the rows in which two columns disagree


def read_written(
    columns: Columns, table: Table, outcomes: list[str | None], turned: bool
) -> tuple[list[Written], Conflicts]:
    """`outcomes` is who won each match by another column. If `turned`, scores give away first."""
    finals = _finals(columns, table, turned)
    periods = {part: _period(columns, table, name, turned) for part, name in PERIODS.items()}
    given = [[(h, said[at]) for h, said in finals if said[at].main] for at in range(len(outcomes))]
    rows = []
    for at, own in enumerate(given):
        stated = frozenset[str]().union(*(said[at].marks for _, said in finals))
        parts = {part: pairs[at] for part, (_, pairs) in periods.items() if pairs[at]}
        rows.append((own[0][1] if own else Written())._replace(marks=stated, **parts))
    rows = match_status.with_statuses(columns, table, rows)
    conflicts: Conflicts = defaultdict(list)
    for at, own in enumerate(given):
        for header, other in own[1:]:
            if merged := _merged(rows[at], other):
                rows[at] = merged
            else:
                conflicts[own[0][0], header].append(at)
        row = rows[at]
        if row.main and not row.marks & statuses.NOT_PLAYED_OUT:
            if row.half and not within(row.half, row.main):
                conflicts[own[0][0], periods["half"][0]].append(at)
            if (
                ahead(*row.main)
                and not _went_on(row)
                and outcomes[at] not in (None, ahead(*row.main))
            ):
                conflicts[own[0][0], columns.every("result", "winner")[0]].append(at)
    return rows, conflicts


def _went_on(row: Written) -> bool:
    """Whether the match lasted more than 90 minutes."""
    return bool(row.marks & {EXTRA_TIME, SHOOTOUT}) or any((*(row.extra or ()), *(row.kicks or ())))


def _finals(columns: Columns, table: Table, turned: bool) -> list[tuple[str, list[Written]]]:
    """Each column, or pair of them, with the score. Those for 90 minutes come first."""
    sides = zip(*(columns.every(f"{side}_goals") for side in SIDES), strict=True)
    finals = [(home, _pairs(table, home, away)) for home, away in sides]
    for header in columns.every("score"):
        said = [one or Written() for one in table.each(header, scores.written)]
        finals.append((header, [one.swapped() for one in said] if turned else said))
    tags = {header: tags_of(columns.words[header][0]) or frozenset() for header, _ in finals}
    for header, said in finals:
        if "ninety" in tags[header]:
            said[:] = [one._replace(ninety=one.main) for one in said]
    return sorted(finals, key=lambda one: [t not in tags[one[0]] for t in ("ninety", "full")])


def _pairs(table: Table, home: str, away: str) -> list[Written]:
    found = []
    both = zip(table.each(home, _goals), table.each(away, _goals), strict=True)
    for at, (one, two) in enumerate(both):
        if isinstance(one, tuple) != isinstance(two, tuple):
            table.refuse(at, "only one side's goals are given. Correct or remove the row")
        if isinstance(one, tuple) and isinstance(two, tuple):
            kicks = (one[1], two[1]) if one[1] + two[1] else None
            found.append(Written((one[0], two[0]), kicks=kicks))
        else:
            found.append(Written(marks=frozenset(x for x in (one, two) if isinstance(x, str))))
    return found


def _period(
    columns: Columns, table: Table, name: str, turned: bool
) -> tuple[str, list[Pair | None]]:
    header = columns.get(f"home_{name}") or columns.get(name)
    pairs: list[Pair | None] = [None] * table.rows.len()
    if f"home_{name}" in columns:
        home, away = (table.each(columns[f"{side}_{name}"], _count) for side in SIDES)
        both = zip(home, away, strict=True)
        pairs = [None if one is None or two is None else (one, two) for one, two in both]
    elif header:
        pairs = [
            pair and (pair[1], pair[0]) if turned else pair
            for pair in table.each(header, scores.first_pair)
        ]
    # Penalties given during a match are few, and often as many for each side.
    most = [max(pair) if ahead(*pair) else 0 for pair in pairs if pair and any(pair)]
    if (
        name == "shootout"
        and sum(most) < 2 * len(most)
        and not columns.mapped & {name, f"home_{name}"}
    ):
        for one in columns.every(name, f"home_{name}", f"away_{name}"):
            columns.readings[one] = "not used: its cells are not a shoot-out's"
        pairs = [None] * table.rows.len()
    return header or "", pairs


def _merged(row: Written, other: Written) -> Written | None:
    """Two columns' scores as one, if they are the same or the second adds extra time."""
    assert row.main
    assert other.main
    known = {part: row[n] or other[n] for n, part in enumerate(Written._fields[:5])}
    merged = row._replace(**known)  # type: ignore[arg-type]
    if other.main in (row.main, row.extra):
        return merged
    longer = _went_on(row) or row.ninety
    if longer and within(row.main, other.main):
        return merged._replace(ninety=row.main, extra=other.main)
    if longer and within(other.main, row.main):
        return merged._replace(ninety=other.main)
    return None


def _goals(text: str) -> Pair | str | None:
    """A side's goals with its kicks in a shoot-out, as in `1 (4)`, or the status in their place."""
    if (said := statuses.status(text)) in statuses.NOT_PLAYED_OUT:
        return said
    goals, _, kicks = text.partition("(")
    if goals and kicks.endswith(")"):
        return cells.count(goals), cells.count(kicks[:-1])
    return cells.count(text), 0


def _count(text: str) -> int | None:
    return None if text.startswith("-1") or statuses.status(text) else cells.count(text)
