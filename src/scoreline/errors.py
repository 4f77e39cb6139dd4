"""Every error that Scoreline raises on purpose. Its message is meant for the user."""

from math import isfinite
from numbers import Integral, Real
from typing import Any


class ScorelineError(Exception):
    """The root of all Scoreline errors. Its message gives the cause and what to do.

    Examples
    --------
    >>> import scoreline as sl
    >>> try:
    ...     sl.read("missing.csv")
    ... except sl.ScorelineError as error:
    ...     print(type(error).__name__)
    DataError
    """


class DataError(ScorelineError):
    """Input that cannot be read, or that lacks what the job needs.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.read("missing.csv")
    Traceback (most recent call last):
    scoreline.errors.DataError: ...missing.csv...
    """


class SettingError(ScorelineError, ValueError):
    """An argument or setting outside its range. It is also a `ValueError`.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.Total("over", 2.4)
    Traceback (most recent call last):
    scoreline.errors.SettingError: 2.4 is not a line...
    """


class TeamError(ScorelineError, LookupError):
    """A name that picks no single team, or two teams that no chain of matches links.

    It is also a `LookupError`.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.Elo().fit(sl.sample()).predict("Arsenal", "Barcelona")
    Traceback (most recent call last):
    scoreline.errors.TeamError: ...Barcelona...
    """


class ConvergenceError(ScorelineError):
    """A fit that did not reach its optimum. More matches, or shrinkage, usually mend it.

    Examples
    --------
    >>> import scoreline as sl
    >>> issubclass(sl.ConvergenceError, sl.ScorelineError)
    True
    """


class StoreError(ScorelineError):
    """A store that cannot be opened or written.

    Examples
    --------
    >>> import scoreline as sl
    >>> from pathlib import Path
    >>> _ = Path("notes.txt").write_text("This is not a database.")
    >>> sl.Store("notes.txt").history()
    Traceback (most recent call last):
    scoreline.errors.StoreError: ...notes.txt...
    """


class FetchError(ScorelineError):
    """A download that failed or did not hold football data.

    Examples
    --------
    >>> import scoreline as sl
    >>> issubclass(sl.FetchError, sl.ScorelineError)
    True
    """


def check_flag(name: str, value: object) -> None:
    """Refuse what would only pass for true, such as "no"."""
    if getattr(value, "ndim", 0) or value not in (True, False):
        raise SettingError(f"{name} must be true or false, not {value!r}.")


def check_range(name: str, value: Any, low: float, high: float, *, above: bool = False) -> None:
    """Refuse a setting outside low..high. With `above`, low itself is refused too."""
    number = isinstance(value, (float, int, Real)) and not isinstance(value, bool)
    if not (number and (low < value if above else low <= value) and value <= high):
        most = f" and at most {high:g}" if isfinite(high) else ""
        least = "above" if above else "of at least"
        raise SettingError(f"{name} must be a number {least} {low:g}{most}, not {value!r}.")


def check_whole(name: str, value: Any, low: float, high: float, *, floats: bool = False) -> None:
    """Refuse a setting that is not an integer in low..high. With `floats`, 1e6 is accepted."""
    number = isinstance(value, Real if floats else Integral) and not isinstance(value, bool)
    if not (number and low <= value <= high and value % 1 == 0):
        span = f"from {low} to {high:,}" if isfinite(high) else f"of at least {low}"
        raise SettingError(f"{name} must be a whole number {span}, not {value!r}.")
