"""The reasons for which sides are merged into one club, in the order in which they are tried."""

from collections import defaultdict
from collections.abc import Hashable

import polars as pl

from scoreline.sources.joining import evidence
from scoreline.sources.joining.clubs import Clubs, Pairs, Reason
from scoreline.sources.joining.namesakes import find_namesakes
from scoreline.sources.joining.schedules import fill_schedules
from scoreline.sources.joining.visitors import place_visitors
from scoreline.sources.readers import international


def unite(rows: pl.DataFrame, clubs: Clubs, merges: Pairs) -> pl.DataFrame:
    """The rows, with each side's club as a number."""
    sides = clubs.sides.all
    listed = (rows["_source"] == international.SOURCE).to_numpy()
    clubs.listed = set(clubs.sides.of_rows[:, listed].ravel().tolist())
    by_name = _alike([(side.key, side.kind) for side in sides])
    by_alias = _alike([side.entry and (side.entry, side.kind) for side in sides])
    clubs.namesakes = find_namesakes(rows, clubs.sides, by_name + by_alias)
    for placed in (True, False):
        _merge_alike(clubs, by_name, "same name", placed)
        _merge_alike(clubs, by_alias, "shipped alias", placed)
    for name, into in merges:
        clubs.merge_as_told(name, into)
    if rows.item(0, "_batch") != rows.item(-1, "_batch"):
        clubs.merge_all(evidence.same_results(clubs.number(rows)), "same results")
    names = [side.bare for side in sides]
    while clubs.merge_all(evidence.same_opponents(clubs.number(rows), names), "same opponents"):
        pass
    place_visitors(rows, clubs)
    fill_schedules(clubs.number(rows), clubs)
    return clubs.number(rows)


def _alike(labels: list[Hashable]) -> list[list[int]]:
    positions = defaultdict(list)
    for position, label in enumerate(labels):
        positions[label].append(position)
    return [same for label, same in positions.items() if label and len(same) > 1]


def _merge_alike(clubs: Clubs, groups: list[list[int]], reason: Reason, placed: bool) -> None:
    """Merge the sides that have a country, or else place those that have none.

    Where a side could be either of two namesakes, its opponents decide.
    """
    sides, leader = clubs.sides.all, clubs.groups.leader
    doubtful = {side for pair in clubs.namesakes for side in pair}
    for group in groups:
        with_country = [n for n in group if sides[n].country]
        done = [] if placed else with_country
        waiting = with_country if placed else [n for n in group if not sides[n].country]
        for side in sorted(waiting, key=lambda n: (sides[n].visiting, n not in doubtful)):
            others = sorted({leader[n] for n in done} - {leader[side]})
            options = [other for other in others if clubs.may_merge(side, other)]
            if placed:  # a club of its own country comes before one of a neighbour's league
                own = [other for other in options if clubs.country(other) == sides[side].country]
                options = own or options
            if len(options) > 1 and (
                doubtful.intersection(group) or len(set(map(clubs.country, options))) > 1
            ):
                options = _by_opponents(clubs, side, options)
            for other in options:
                clubs.merge(side, other, reason)
            done.append(side)


def _by_opponents(clubs: Clubs, side: int, options: list[int]) -> list[int]:
    """The one club that has met most of a side's opponents, or none."""

    def opponents(club: int) -> set[Hashable]:
        met = (o for member in clubs.groups.members(club) for o in clubs.sides.opponents[member])
        return {clubs.sides.all[o].entry or clubs.sides.all[o].key for o in met}

    own = opponents(side)
    shared = [len(own & opponents(option)) for option in options]
    best = [option for option, n in zip(options, shared, strict=True) if n == max(shared)]
    return best if len(best) == 1 else []
