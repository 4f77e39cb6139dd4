"""Later results that a user's code has captured. Scrambling the history does not change them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from scoreline.evaluation.fingerprints import functions_of, referred_to
from scoreline.history import History
from scoreline.models.base import Fit

_RESULT_COLUMN = re.compile(r"goal|score|result|xg|^(ft)?[ha]g$|^ftr$|closing", re.IGNORECASE)


def holders(roots: Mapping[str, Any], first: datetime) -> Iterator[str]:
    """The names under which some code can reach results from after a moment."""
    queue, seen = list(roots.items()), set()
    for name, value in islice(queue, 100_000):
        if id(value) in seen or isinstance(value, str | int | float | np.ndarray | type(re)):
            continue
        seen.add(id(value))
        if isinstance(value, History):
            yield from [name] * (len(value.results) > len(value.as_of(first).results))
        elif isinstance(value, Fit):
            yield from [name] * (value.roster.learned_until > first)
        elif hasattr(value, "columns") and hasattr(value, "shape") and not isinstance(value, type):
            yield from [name] * _has_results(value, first.date())
        elif isinstance(value, Mapping | list | tuple):
            items = value.values() if isinstance(value, Mapping) else value
            queue.extend((name, item) for item in islice(items, 100))
        else:
            found = dict(getattr(value, "__dict__", {}))
            if functions := functions_of(value):
                found = {**vars(type(value)), **found}
            for function in functions:
                found |= referred_to(function)
            queue.extend((repr(key), item) for key, item in found.items() if key[:2] != "__")


def _has_results(frame: Any, first: date) -> bool:
    """A table with scores, unless its dates show that they all came before a day."""
    names = [str(name) for name in frame.columns]
    if not any(_RESULT_COLUMN.search(name) for name in names):
        return False
    for name in (name for name in names if name.lower() == "date"):
        days = as_days(frame[name], strict=False)
        return bool((days >= first).fill_null(True).any())
    return True


def as_days(column: Iterable[Any], *, strict: bool = True) -> pl.Series:
    """Dates from a column of any library's table."""
    return pl.Series([str(day)[:10] for day in column]).str.to_date("%Y-%m-%d", strict=strict)
