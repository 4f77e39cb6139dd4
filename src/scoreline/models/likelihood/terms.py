"""The terms of the log rates.

log λ = intercept + home + attack[h] + defence[a]
log μ = intercept + attack[a] + defence[h]
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from scoreline.arrays import Bools, Floats
from scoreline.families import Family
from scoreline.inference import Layout, Term

_HOME_SIDE, _AWAY_SIDE = range(2)  # rows of a design's keys
_ONE, _AT_HOME, _CONTEXT = range(3)  # rows of its values


@lru_cache(maxsize=256)
def layout_of(
    family: Family, teams: int = 0, leagues: int = 0, context: tuple[tuple[str, int], ...] = ()
) -> Layout:
    """With no teams, there are only levels and shapes.

    `context` has each column's name, and whether one value serves the match or two its sides.
    The leagues' levels reach the matches through the prior alone.
    """
    terms = [
        Term("intercept", slopes=((0, _ONE), (1, _ONE))),
        Term("home", slopes=((0, _AT_HOME),)),
    ]
    if teams:
        terms += [
            Term("attack", teams, effects=((0, _HOME_SIDE), (1, _AWAY_SIDE))),
            Term("defence", teams, effects=((0, _AWAY_SIDE), (1, _HOME_SIDE))),
            Term("league attack", leagues - 1),
            Term("league defence", leagues - 1),
        ]
    row = _CONTEXT
    for name, sides in context:
        terms += _context_terms(name, row, sides)
        row += sides
    terms += [Term(shape.name, slopes=((2 + k, _ONE),)) for k, shape in enumerate(family.shapes)]
    return Layout(terms, 2 + len(family.shapes))


def _context_terms(name: str, row: int, sides: int) -> Iterator[Term]:
    if sides == 1:
        yield Term(f"{name}: home goals", slopes=((0, row),))
        yield Term(f"{name}: away goals", slopes=((1, row),))
    else:
        yield Term(f"{name}: goals for", slopes=((0, row), (1, row + 1)))
        yield Term(f"{name}: goals against", slopes=((0, row + 1), (1, row)))


def values_of(neutral: Bools, context: Sequence[Floats] = ()) -> Floats:
    """A design's values. `context` is centred, and NaN stands for an ordinary match."""
    values = np.empty((_CONTEXT, len(neutral)))
    values[_ONE], values[_AT_HOME] = 1.0, ~neutral
    return np.nan_to_num(np.vstack([values, *context])) if context else values
