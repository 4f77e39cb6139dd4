"""The records that the filter reads and writes.

A match is described on three channels: supremacy log(λ/μ), the total log(λ + μ), and ρ. On each,
a pool (a league, or a country's teams without one) has shared terms. On the first two, a team's
effect is a sum of parts. A team with a seat has rows in its pool's covariance matrix.
"""

from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np

Records: TypeAlias = Any  # a record array, or one of its rows

CHANNELS = ("supremacy", "total", "rho")
SUPREMACY, TOTAL, RHO, VARIANCE = range(4)  # a forecast also has the variance of its supremacy
PARTS = ("slow", "form", "venue", "finishing")
SLOW, FORM, VENUE, FINISHING = range(4)
PART_COUNT = len(PARTS)
SHARED = ("base", "swing", "level", "newcomer")
BASE, SWING, LEVEL, NEWCOMER = range(4)
TERMS = 4
STATISTICS = ("goals", "on_target", "shots", "xg")
GOALS, ON_TARGET, SHOTS, XG = range(4)
# The first ten come from the table, and the last three from the calendar of ties.
MOTIVES: tuple[str, ...] = (
    "late",
    "anything",
    "survival",
    "champion",
    "racing",
    "chasing",
    "crowned",
    "secured",
)
MOTIVES += ("relegated", "nothing", "after_tie", "before_tie", "before_knockout")
LATE, ANYTHING, SURVIVAL, CHAMPION, RACING, CHASING, CROWNED, SECURED = range(8)
RELEGATED, NOTHING, AFTER_TIE = range(8, 11)
MOTIVE_COUNT = len(MOTIVES)
REGIMES = ("priced", "unpriced", "national")
PRICED, UNPRICED, NATIONAL = range(3)
KINDS = ("priced", "unpriced", "no_league")  # what is known at home of a club in a tie
NO_LEAGUE = 2
# The kinds of line in a table. A spare place is the next below the last that qualifies for
# something: a cup winner that has already qualified often passes its place down.
TITLE, TOP, OTHER, SPARE, RELEGATION = range(5)
MOST_LINES = 7
# Only the lower triangle of a covariance is kept up. Its rows are updated to a multiple of this
# length, which suits vector instructions.
LANES = 8
NEVER = -1e9  # a day


def _record(floats: str = "", ints: str = "", **arrays: Any) -> np.dtype[np.void]:
    fields: list[Any] = [(name, "f8") for name in floats.split()]
    fields += [(name, "i8") for name in ints.split()]
    return np.dtype(fields + [(name, *kind) for name, kind in arrays.items()], align=True)


def empty(count: int | tuple[int, ...], kind: np.dtype[np.void]) -> Records:
    return np.zeros(count, kind).view(np.recarray)


def columns_of(records: Records, skip: Collection[str] = ()) -> dict[str, Any]:
    """Records as plain arrays, to be saved."""
    names = (name for name in records.dtype.names if name not in skip)
    return {n: columns_of(records[n]) if records.dtype[n].names else records[n] for n in names}


def fill(records: Records, saved: dict[str, Any], skip: Collection[str] = ()) -> None:
    """Copy in what `columns_of` gave. A column that an earlier release lacked keeps its value."""
    for name in saved.keys() - skip:
        if records.dtype[name].names:
            fill(records[name], saved[name])
        else:
            records[name] = saved[name]


_STATE = ("f8", (2, PART_COUNT))

_COUNTS = dict.fromkeys(("counted", "scored", "summed"), ("f8", len(STATISTICS)))

# A line lies below `place`, which counts from the bottom if negative. `up` and `down` are how many
# teams leave each way. 0 is unknown.
ZONES = _record("", "teams rounds up down", place=("i8", MOST_LINES), kind=("i8", MOST_LINES))
# `held` is the variance that a team keeps while it has no seat. `entered` is the season in which
# it joined a league from a division that we do not see. `miss` is how far
# its last price lay from the forecast, in supremacy.
TEAM = _record(
    "day priced_day points goal_difference miss",
    "pool seat season played matches entered",
    value=_STATE,
    held=_STATE,
)
# A pool's rows of the covariance begin at `start`: its shared terms, then each seat's parts.
POOL = _record(
    "day priced_day tier",
    "league start seats capacity season seasons matches members rounds above below",
    value=("f8", (len(CHANNELS), TERMS)),
    parts=("i8", len(CHANNELS)),
    zones=(ZONES,),
    **_COUNTS,
)
# `pool` is −1 outside a league. `day` is the model's clock, which may stop short of `date`.
# `way_in` is as `arrivals.way_in` gives it.
SIDE = _record("day date", "team pool season", country=("i4",), way_in=("i1",), ties=("u1", 3))
# `fallback` seats a side that has no league. `zones` is a place in `Rows.zones`. `cup` is a tie's
# competition, or −1. A `slot` above 0 is where to describe the two sides.
FIXTURE = _record(
    "at_home friendly",
    "fallback",
    **dict.fromkeys(("zones", "cup", "slot"), ("i4",)),
    **dict.fromkeys(("imminent", "abroad"), ("?",)),
)
EVIDENCE = _record(counts=("f8", (len(STATISTICS), 2)), market=("f8", len(CHANNELS)))
# How a team's parts carry over to a match: keep × old + shared terms + shift + noise.
TRANSITION = _record(
    "on_entrants",
    "pool regime summer moved entering",
    keep=_STATE,
    noise=_STATE,
    on_level=("f8", 2),
    on_newcomer=("f8", 2),
    value=_STATE,
    motives=("f8", len(MOTIVES)),
)
# A side as its league shows it. `home` and `goals` are relative to the usual league.
DOMESTIC = _record(
    "home goals", "kind rated matches", strength=("f8", 2), motives=("f8", len(MOTIVES))
)

# The filter of ties. `played` is a club's matches at home by its last tie. `listed` is whether a
# club of the country has come with a league. `prior` is its shipped level, or NaN.
CLUB = _record("day offset held home home_variance", "seat matches played")
COUNTRY = _record("day prior home home_variance total total_variance", "matches listed cup")
CUP = _record("day", "matches", value=("f8", 3), variance=("f8", 3), **_COUNTS)
SEAT = _record("day value variance", "club")
# A side at a tie, with the transition of its offset (`keep`, `noise`) and of its country's level.
PLACED = _record(
    "level level_noise offset keep noise held home", "seat kind played", strength=("f8", 2)
)
