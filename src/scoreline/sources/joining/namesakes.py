"""Teams with one name, told apart by playing in two leagues at the same times."""

from itertools import combinations

import numpy as np
import polars as pl

from scoreline import competitions
from scoreline.arrays import Floats, Ints
from scoreline.history.findings import Finding
from scoreline.sources.joining.club_matches import ClubMatches
from scoreline.sources.joining.clubs import Clubs
from scoreline.sources.joining.sides import Side, Sides
from scoreline.sources.joining.stages import cup_stage

_LEAST_CLASHES = 2
_LEAST_SHARE = 0.25  # of the matches of the side that played fewer, while both were playing
_MOST_NAMESAKES = 3  # in two files' leagues. More is a contradiction between the files


def find_namesakes(
    rows: pl.DataFrame, sides: Sides, alike: list[list[int]]
) -> set[tuple[int, int]]:
    """Pairs of alike sides that keep having different results within a day of each other."""
    cups = set(rows["competition"].filter(rows["stage"].is_in(["cup", "friendly"])).unique())
    known = {side.scope for side in sides.all if isinstance(side.scope, str)}
    known = set(filter(competitions.lookup, known))
    alike = [group for group in alike if any(sides.all[n].scope not in known for n in group)]
    pairs = {
        pair
        for group in alike
        for pair in combinations((n for n in group if _in_league(sides.all[n], cups)), 2)
        if _in_doubt(*(sides.all[n] for n in pair))
    }
    if not pairs:
        return set()
    matches = ClubMatches(rows, sides.of_rows)
    played = {side: matches[side].played() for pair in pairs for side in pair}
    found: dict[tuple[object, ...], list[tuple[int, int]]] = {}
    for pair in sorted(pairs):
        one, other = (played[side] for side in pair)
        if _clash(one.day, one.score, other.day, other.score):
            apart = one.file[0] != other.file[0]
            leagues = frozenset(sides.all[n].scope for n in pair)
            found.setdefault((leagues, apart), []).append(pair)
    return {
        pair
        for (_, apart), some in found.items()
        if not apart or len(some) <= _MOST_NAMESAKES
        for pair in some
    }


def namesake_findings(clubs: Clubs, names: list[str]) -> list[Finding]:
    found = {
        (names[one], names[other]): (clubs.sides.all[one].scope, clubs.sides.all[other].scope)
        for one, other in sorted(clubs.namesakes)
        if names[one] != names[other]
    }
    return [
        Finding(
            "namesakes", " and ".join(pair), tuple(s for s in scopes if isinstance(s, str)), pair
        )
        for pair, scopes in found.items()
    ]


def _in_league(side: Side, cups: set[str]) -> bool:
    title = side.scope if isinstance(side.scope, str) else ""
    national = side.country == competitions.INTERNATIONAL
    return not (side.visiting or national or title in cups or cup_stage(title))


def _in_doubt(one: Side, other: Side) -> bool:
    if one.scope == other.scope or len({one.country, other.country} - {None}) > 1:
        return False
    return not all(isinstance(s.scope, str) and competitions.lookup(s.scope) for s in (one, other))


def _clash(days: Ints, scores: Floats, other_days: Ints, other_scores: Floats) -> bool:
    if min(len(days), len(other_days)) < _LEAST_CLASHES:
        return False
    if min(days[-1], other_days[-1]) + 1 < max(days[0], other_days[0]):
        return False
    low, high = other_days.searchsorted(days - 1), other_days.searchsorted(days + 1, "right")
    near = np.flatnonzero(low < high)
    agreed = (other_scores[low[near]] == scores[near]) | (
        other_scores[high[near] - 1] == scores[near]
    )
    clashes = int((~agreed).sum())
    while_other = (other_days.searchsorted(days - 10) < other_days.searchsorted(days + 10)).sum()
    while_one = (days.searchsorted(other_days - 10) < days.searchsorted(other_days + 10)).sum()
    return clashes >= max(
        _LEAST_CLASHES, _LEAST_SHARE * min(while_one, while_other), agreed.sum() + 1
    )
