"""Which column of a user's table holds which fact. A doubtful column stops the read."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import product

from scoreline.errors import SettingError
from scoreline.history.schema import SIDES
from scoreline.sources.batch import Options
from scoreline.sources.columns import checks
from scoreline.sources.columns.bets import bet_of
from scoreline.sources.columns.columns import Columns
from scoreline.sources.columns.facts import (
    AWAY_FIRST,
    BOTH_SIDES,
    NAMES,
    PAIRED,
    SCORES,
    STATISTICS,
    Reading,
    reading,
    tags_of,
)
from scoreline.sources.columns.markets import QUALIFIERS, Markets, find_prices, find_qualifiers
from scoreline.sources.columns.price_checks import check_prices
from scoreline.sources.columns.team_rows import is_ground
from scoreline.sources.columns.terms import terms
from scoreline.sources.columns.unheaded import find_by_cells, find_by_position
from scoreline.sources.sheets.table import Table, named

CONTEXT = "context, known before kick-off"
_FACTS = (*NAMES, *(name + AWAY_FIRST for name in BOTH_SIDES))
# Several columns may hold each of these, and all are read.
_SEVERAL = (*SCORES, "date", "time", "status", "note")
_OUTCOMES = "goals score result winner win draw half second extra shootout corners cards yellow red"
_AFTER_KICKOFF = (*_OUTCOMES.split(), "shots", "target", "xg", "statistic", "btts", "over", "under")
_UNKNOWN = "not used: its meaning is unknown. --pre-match declares it known before kick-off"


def detect_columns(table: Table, options: Options) -> tuple[Columns, Markets]:
    columns = Columns(table)
    markets = find_prices(columns, _apply_mapping(columns, options.columns))
    _follow_one_team(columns)
    _find_facts(columns)
    find_by_position(columns)
    _settle_pairs(columns)
    find_by_cells(columns)
    if "timestamp" in columns and "date" not in columns:
        columns.take("date", columns.found.pop("timestamp")[0])
    for header in columns.found.pop("timestamp", ()):
        del columns.readings[header]
        if not markets.bets:
            columns.take("time", header)
    spare = ["ground"] * (not columns.follows_a_team)
    spare += ["year", "month", "day"] * ("date" in columns)
    spare += ["match"] * ("home" in columns and "away" in columns)
    for header in columns.every(*spare):
        columns.release(header)
    find_qualifiers(columns, markets)
    by_name = [name for name in options.pre_match if name != "*"]
    for header in named(options.pre_match, columns.unread()):
        if not _tells_outcome(columns, header) or named(by_name, [header]):
            columns.readings[header] = CONTEXT
    checks.require_match(columns, options.columns)
    check_prices(columns, markets)
    checks.check_scores(columns)
    checks.check_statuses(columns)
    checks.check_forecasts(columns)
    for header in columns.unread():
        columns.readings[header] = _why_unused(columns, header)
    return columns, markets


def _check_mapping(mapping: Mapping[str, str]) -> None:
    for name in mapping:
        if name not in (*_FACTS, *QUALIFIERS) and not _is_price(name):
            raise SettingError(
                f"{name!r} is not a column to map. Use a price's name, such as home_odds or "
                f"first_half_over_0.5_odds, or one of: {', '.join((*NAMES, *QUALIFIERS))}."
            )


def _is_price(name: str) -> bool:
    priced = any("odds" in said.tags for said in terms(name))
    return name == "odds" or (priced and bet_of(name, bookmaker=True) is not None)


def _apply_mapping(columns: Columns, mapping: Mapping[str, str]) -> dict[str, str]:
    """Take the facts that the user mapped, and return the mapped prices."""
    _check_mapping(mapping)
    about_prices = {}
    for name, given in mapping.items():
        header = given if given in columns.headers else columns.table.find(given)
        if header and name in _FACTS:
            columns.take(name.removesuffix(AWAY_FIRST), header)
            columns.mapped.add(name.removesuffix(AWAY_FIRST))
            columns.readings[header] = name
            columns.away_first |= name.endswith(AWAY_FIRST)
        elif header:
            about_prices[name] = header
    return about_prices


def _follow_one_team(columns: Columns) -> None:
    """Where rows have a team and its opponent, take those as home and away for now."""
    plain = {
        header: set(ways[0].tags) - {"name", "team"}
        for header, ways in columns.words.items()
        if not ways[0].unknown
    }
    if {"opponent"} not in plain.values():
        return
    grounds = [h for h in columns.unread() if is_ground(columns.words[h][0], columns.cells[h])]
    if any(tags == {"home"} and header not in grounds for header, tags in plain.items()):
        return
    columns.follows_a_team = True
    sides = {"opponent": "away", "against": "away", "for": "home", "own": "home"}
    for header, ways in columns.words.items():
        ways = tuple(w._replace(tags=tuple(sides.get(tag, tag) for tag in w.tags)) for w in ways)
        if not ways[0].has(*SIDES) and ways[0].has("team", *_AFTER_KICKOFF):
            ways += tuple(way._replace(tags=(*way.tags, "home")) for way in ways)
        columns.words[header] = ways
    if len(grounds) == 1 and "ground" not in columns:
        columns.take("ground", grounds[0])
        columns.mapped.add("ground")


def _find_facts(columns: Columns) -> None:
    candidates: dict[str, list[tuple[Reading, str]]] = defaultdict(list)
    for header in columns.unread():
        if found := reading(columns.words[header], columns.cells[header]):
            candidates[found.name].append((found, header))
        elif _is_status(columns, header):
            candidates["status"].append((Reading("status", (0, 0, 999)), header))
    ranked = {name: [header for _, header in sorted(found)] for name, found in candidates.items()}
    _choose_teams(columns, ranked)
    for name, headers in ranked.items():
        given = columns.mapped.intersection(SCORES if name in SCORES else [name])
        sound = [header for found, header in sorted(candidates[name]) if not found.rank[0]]
        taken = (name in _SEVERAL and sound) or headers[:1]
        if given and not (name in SCORES[1:] and given == set(SCORES[1:]) - {name}):
            taken = []
        for header in headers:
            if header in taken:
                columns.take(name, header)
            else:
                other = columns.get(name) or columns.get(min(given, default="")) or taken[0]
                columns.readings[header] = f"not used: {other} is read in its place"
    unfit = "score" in columns and not columns.cells[columns["score"]].fit("score")
    if unfit and "home_goals" in columns and "score" not in columns.mapped:
        columns.release(columns["score"])


def _is_status(columns: Columns, header: str) -> bool:
    words = columns.words[header][0]
    return words.has("status") and not words.has(*SIDES) and columns.cells[header].are("status")


def _choose_teams(columns: Columns, ranked: dict[str, list[str]]) -> None:
    """Of several columns for a side, prefer two that name the same teams or are headed alike."""
    homes, aways = (columns.found.get(side) or ranked.get(side, []) for side in SIDES)
    if len(homes) * len(aways) < 2:
        return
    names = {header: set(columns.table.distinct(header)[0]) - {None} for header in homes + aways}
    best = max(
        product(homes, aways),
        key=lambda pair: (
            columns.cells[pair[0]].fit("name") and columns.cells[pair[1]].fit("name"),
            not names[pair[0]].isdisjoint(names[pair[1]]),
            len({len(columns.words[header][0].tags) for header in pair}) == 1,
        ),
    )
    for side, header in zip(SIDES, best, strict=True):
        ranked.get(side, []).sort(key=header.__ne__)


def _settle_pairs(columns: Columns) -> None:
    """A count needs both sides. Other columns of goals outrank a bare Home and Away."""
    for side in SIDES:
        named_so = columns.every(f"{side}_goals")
        for header in named_so:
            bare = (
                tags_of(columns.words[header][0]) == frozenset([side])
                and columns.titles[header] != "A"
            )
            others = len(named_so) > 1 or "score" in columns
            if bare and others and f"{side}_goals" not in columns.mapped:
                columns.release(header)
    for quantity in PAIRED:
        home, away = (columns.every(f"{side}_{quantity}") for side in SIDES)
        whole = min(len(home), len(away))
        if whole or (quantity != "goals" and quantity not in STATISTICS):
            for header in home[whole:] + away[whole:]:
                columns.release(header)


def _tells_outcome(columns: Columns, header: str) -> bool:
    return columns.has(header, *_AFTER_KICKOFF) and not columns.has(header, "derived")


def _why_unused(columns: Columns, header: str) -> str:
    if not columns.cells[header]:
        return "not used: it is empty"
    if columns.has(header, "id"):
        return "not used: an identifier"
    return (
        "not used: it may tell how the match went" if _tells_outcome(columns, header) else _UNKNOWN
    )
