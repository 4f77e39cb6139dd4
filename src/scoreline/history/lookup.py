"""Checks of what a caller passes as a history, and as one of its competitions."""

from scoreline import competitions
from scoreline.errors import SettingError
from scoreline.history.history import History


def check_history(history: object) -> None:
    if not isinstance(history, History):
        raise SettingError("This needs a History: pass your data to scoreline.read.")


def competition_named(history: History, typed: str) -> str:
    """The history's name for a competition that a user gives by name or code."""
    return competitions.resolve(typed, history.matches["competition"].unique().sort().to_list())
