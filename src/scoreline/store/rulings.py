"""What the user has said about names: which are one club, and which are not."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from scoreline import teams
from scoreline.errors import TeamError

Pair = tuple[str, str]


def load(db: sqlite3.Connection) -> dict[str, Any]:
    """The latest ruling on each pair, as the `merges` and `unmerges` of `scoreline.read`."""
    said = db.execute(
        "SELECT action, name, other FROM names JOIN imports ON id = import_id "
        "WHERE undone_at IS NULL ORDER BY names.rowid"
    )
    last = {frozenset(pair): (action, (pair[0], pair[1])) for action, *pair in said}
    return {
        f"{wanted}s": [pair for action, pair in last.values() if action == wanted]
        for wanted in ("merge", "unmerge")
    }


@contextmanager
def applying() -> Iterator[None]:
    """Say how to undo an earlier merge that new data contradicts."""
    try:
        yield
    except TeamError as error:
        raise TeamError(
            f"{error} If you merged them, find the merge in `scoreline import --log` and take it "
            "back with `scoreline import --undo NUMBER`."
        ) from None


def to_merge(name: str, into: str, spellings: pl.DataFrame) -> list[Pair]:
    pair = _spelling(name, spellings), _spelling(into, spellings)
    if pair[0] == pair[1]:
        raise TeamError(f"{name!r} and {into!r} both mean {pair[0]}. Name two spellings.")
    return [pair]


def to_unmerge(name: str, other: str | None, spellings: pl.DataFrame) -> list[Pair]:
    """With no `other`, a spelling leaves all the others of its club."""
    name = _spelling(name, spellings)
    if other is not None:
        return to_merge(name, other, spellings)
    club = spellings.filter(pl.col("team").is_in(clubs(name, spellings)))
    if not (others := sorted(set(club["spelling"]) - {name})):
        raise TeamError(f"{name} is not merged with any other name.")
    return [(name, other) for other in others]


def check(action: str, pairs: list[Pair], spellings: pl.DataFrame) -> None:
    """Refuse an unmerge of two names that other merges still join."""
    for name, other in pairs if action == "unmerge" else ():
        if clubs(name, spellings) & clubs(other, spellings):
            raise TeamError(
                f"{name} and {other} are one club through a third name. "
                "Unmerge one of them alone, to part it from all its other names."
            )


def clubs(spelling: str, spellings: pl.DataFrame) -> set[str]:
    return set(spellings.filter(pl.col("spelling") == spelling)["team"])


def _spelling(typed: str, spellings: pl.DataFrame) -> str:
    """A spelling as typed, or else the usual one of the team that is meant."""
    known = spellings["spelling"].unique().to_list()
    if typed in known or any(teams.fold(typed) == teams.fold(name) for name in known):
        return teams.resolve(typed, known)
    team = teams.resolve(typed, spellings["team"].unique().to_list())
    own = spellings.filter(pl.col("team") == team).sort("matches", descending=True)["spelling"]
    return team if team in own else str(own[0])
