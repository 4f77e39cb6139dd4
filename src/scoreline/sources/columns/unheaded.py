"""Columns whose headers do not say enough, identified by their position or their cells."""

from collections import defaultdict

from scoreline.history.schema import SIDES
from scoreline.sources import rounds
from scoreline.sources.columns.columns import Columns
from scoreline.sources.columns.facts import PAIRED, SCORES, reading
from scoreline.sources.sheets.words import Words

_MOST_ROUNDS = 60


def find_by_position(columns: Columns) -> None:
    """Two columns under one header, and scores under none between the teams."""
    if "home" not in columns or "away" not in columns:
        return
    teams = sorted(SIDES, key=lambda side: columns.headers.index(columns[side]))
    first, last = (columns.headers.index(columns[side]) for side in teams)
    between = columns.headers[first + 1 : last]
    free = [
        h for h in columns.headers if h not in columns.readings or (h == "A" and "F" in between)
    ]
    twins: dict[str, list[str]] = defaultdict(list)
    for header in free:
        twins[columns.titles[header]].append(header)
    unsided = [h for h in between if h in free and _may_be_goals(columns, h)]
    for pair in (unsided, *(headers for title, headers in twins.items() if title)):
        # Which of two columns after both teams is whose is plain only if the home side is first.
        if len(pair) != 2 or (teams[0] == "away" and columns.headers.index(pair[0]) > last):
            continue
        names = [
            f"{side}_goals" if pair is unsided else _as_side(columns, header, side)
            for side, header in zip(teams, pair, strict=True)
        ]
        taken = set(columns.every(*(name for name in names if name))) - set(pair)
        if all(names) and not taken and not columns.mapped.intersection(SCORES):
            for name, header in zip(names, pair, strict=True):
                columns.release(header)
                columns.take(str(name), header)
    blank = [h for h in between if h not in columns.readings and columns.cells[h].are("score")]
    blank = [h for h in blank if columns.titles[h].lower().strip(".-: ") in ("", "v", "vs", "x")]
    if len(blank) == 1 and not columns.every(*SCORES):
        columns.take("score", blank[0])


def find_by_cells(columns: Columns) -> None:
    """Rounds under any header, and the name that goes with a competition's number."""
    frame, number = columns.table.frame, columns.get("competition")
    for header in columns.unread():
        cells, words = columns.cells[header], columns.words[header][0]
        if not (words.has("name", "category", "type") or words.unknown) or cells.whole:
            continue
        if number and columns.cells[number].whole and "competition" not in columns.mapped:
            alike = frame[header].n_unique() == frame[number].n_unique()
            if words == Words(("name",)) and alike and cells.are("name"):
                columns.release(number)
                columns.take("competition", header)
                number = None
                continue
        if not columns.every("stage", "round") and len(cells.counts) <= _MOST_ROUNDS:
            ties = {"knockout", "playoff"}.intersection(map(rounds.stage, cells.counts))
            if ties and cells.are("round"):
                columns.take("round", header)


def _may_be_goals(columns: Columns, header: str) -> bool:
    words = columns.words[header][0]
    plain = not words.unknown and set(words.tags) <= {"goals", "score", "result", "full", "for"}
    return (plain or header == "A") and columns.cells[header].are("count")


def _as_side(columns: Columns, header: str, side: str) -> str | None:
    ways = tuple(way._replace(tags=(*way.tags, side)) for way in columns.words[header])
    found = reading(ways, columns.cells[header])
    return found.name if found and found.name.removeprefix(f"{side}_") in PAIRED else None
