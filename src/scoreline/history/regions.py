"""Regions: sets of competitions that share no team and no country with any other."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.groups import Groups
from scoreline.history.history import History

_KEYS = ("competition", "country", "home", "away")


def regions(matches: pl.DataFrame) -> list[list[str]]:
    """The competitions of each region."""
    names = matches["competition"].unique().sort().to_list()
    if len(names) == 1:
        return [names]
    number = {name: n for n, name in enumerate(names)}
    first: dict[tuple[bool, str], int] = {}
    links = [
        (number[name], first.setdefault((column == "country", shared), number[name]))
        for column in _KEYS[1:]
        for name, shared in matches.select("competition", column).unique().drop_nulls().rows()
    ]
    groups = Groups(len(names), links)
    return [[names[n] for n in sorted(groups.members(one))] for one in sorted(set(groups.leader))]


def region_of(history: History, competition: str) -> History:
    """All the matches that can tell a model anything about a competition's teams."""
    if history.matches["country"].n_unique() == 1 and history.matches.item(0, "country"):
        return history
    found = regions(history.matches)
    own = next(names for names in found if competition in names)
    return history if len(found) == 1 else history.filter(pl.col("competition").is_in(own))


def split_by_region(history: History, matches: pl.DataFrame) -> Iterator[tuple[History, Ints]]:
    """Each region that some of the matches lie in, with the rows of those matches."""
    found = regions(pl.concat([history.matches.select(_KEYS), matches.select(_KEYS)]))
    for names in found:
        if len(rows := np.flatnonzero(matches["competition"].is_in(names).to_numpy())):
            own = pl.col("competition").is_in(names)
            yield history if len(found) == 1 else history.filter(own), rows
