"""A table that splits: who is in which section, and how many points they keep."""

from typing import Any

import numpy as np

from scoreline.arrays import Ints
from scoreline.groups import Groups
from scoreline.rules.league import Split
from scoreline.rules.matches import matches_before
from scoreline.rules.ranking import POINTS, SPLIT_POSITION, UNROUNDED

_ROUNDING = {"kept": 0, "halved_down": 1, "halved_up": -1}


def sections_by_place(split: Split) -> Ints:
    return np.repeat(np.arange(len(split.sizes), dtype=np.int32), split.sizes)


def further_matches(split: Split) -> Ints:
    """For each section, how many matches a team plays after the split."""
    return np.array([(size - 1) * n for size, n in zip(split.sizes, split.meetings, strict=True)])


def shown_sections(split: Split, position: Ints, late: Ints) -> Ints | None:
    """Each team's section, by its position at the split; or None if the `late` matches fit none.

    Teams that meet after the split stay together, since the table may lack a deduction or lots.
    """
    further = further_matches(split)
    own = matches_before(late).max(axis=0) < further[further > 0].min()
    leader = np.array(Groups(len(position), late[:, own].T.tolist()).leader)
    together = leader == leader[:, None]
    mean = together @ position / together.sum(axis=1)
    sections = sections_by_place(split)[np.argsort(np.lexsort((position, leader, mean)))]
    return sections if (sections == sections[leader]).all() else None


def carry_over(split: Split, points: Any, position: Any, sections: Any, records: Any) -> None:
    """Change `records` by each team's `points` and `position` at the split."""
    rounding = np.array([_ROUNDING[kind] for kind in split.points], dtype=np.int32).take(sections)
    if split.halves:
        records[POINTS] -= ((points + (rounding > 0)) >> 1) * (rounding != 0)
    if len(records) > UNROUNDED:
        records[UNROUNDED], records[SPLIT_POSITION] = (points & 1) * rounding, -position
