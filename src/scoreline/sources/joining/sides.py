"""The names in some rows, each with its country, kind and competition."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline import countries, teams
from scoreline.arrays import Ints
from scoreline.competitions import INTERNATIONAL
from scoreline.groups import distinct
from scoreline.history.labels import distinct_rows
from scoreline.history.schema import SIDES
from scoreline.teams import kinds
from scoreline.teams.kinds import STATED, Kind

_CODED = re.compile(r"(.+?) ?\(([A-Z]{3})\)")


class Side(NamedTuple):
    """One spelling in one competition. Rows that name no competition go by their file."""

    spelling: str
    name: str  # without a country's code
    bare: str  # and without the marks of its kind
    key: str  # that name, folded
    entry: tuple[str, str] | None  # its line in the shipped aliases
    country: str | None
    kind: Kind
    scope: str | int
    visiting: bool  # whether it plays across borders here, with its own country stated


class Sides:
    """The sides, numbered as first met. `of_rows` has each row's home side, then its away side."""

    def __init__(self, rows: pl.DataFrame, around: Sequence[Kind], aliases: bool) -> None:
        context = rows.select(
            "competition",
            "country",
            "_kind",
            file=pl.when(pl.col("competition").is_null()).then("_batch"),
        )
        scopes, scope = distinct_rows(context)
        both = pl.concat(
            rows.select(name=side, origin=f"{side}_country", kind=f"{side}_kind").with_columns(
                scope=scope
            )
            for side in SIDES
        )
        found, numbers = distinct_rows(both)
        # Number them row by row, and not all the home sides first.
        numbers = numbers.reshape(2, -1)
        met = pl.Series(numbers.T.ravel()).unique(maintain_order=True).to_numpy()
        self.of_rows: Ints = met.argsort().astype(np.int32)[numbers]
        found = found[met]
        self.all = [
            _side(spelling, origin, stated, title or file, country, around[kind], aliases)
            for (spelling, origin, stated, _), (title, country, kind, file) in zip(
                found.rows(), scopes[found["scope"]].rows(), strict=True
            )
        ]

    @cached_property
    def opponents(self) -> list[list[int]]:
        size = len(self.all)
        met = distinct(self.of_rows[0].astype(np.int64) * size + self.of_rows[1])
        own, other = np.divmod(
            distinct(np.concatenate([met, met % size * size + met // size])), size
        )
        listed, ends = other.tolist(), own.searchsorted(np.arange(size + 1)).tolist()
        return [listed[start:end] for start, end in pairwise(ends)]


def _side(
    spelling: str,
    origin: str | None,
    stated: str | None,
    scope: str | int,
    league: str | None,
    around: Kind,
    aliases: bool,
) -> Side:
    name = spelling
    origin = origin and (countries.country(origin) or origin)
    coded = _CODED.fullmatch(spelling)
    meant = coded and countries.of_code(coded[2])
    if coded and meant and league in (None, meant, countries.HOSTS.get(meant)):
        name, origin = coded[1], origin or meant
    guest = (
        origin is None or league == INTERNATIONAL or league == countries.HOSTS.get(origin, origin)
    )
    country = league if guest else origin
    if stated and stated != "men":
        around = Kind(around.women or STATED[stated].women, around.level or STATED[stated].level)
    kind, bare = kinds.of_team(name, around)
    key = teams.fold(bare)
    entry = _entry(key, country) if aliases else None
    return Side(spelling, name, bare, key, entry, country, kind, scope, country != league)


def _entry(key: str, country: str | None) -> tuple[str, str] | None:
    """The one team that a spelling means in the shipped aliases."""
    entries = teams.aliases(country).get(key, [])
    if not entries and country in countries.HOSTS:
        entries = teams.aliases(countries.HOSTS[country]).get(key, [])
    if len(entries) > 1:
        entries = [entry for entry in entries if entry[0] != INTERNATIONAL]
    return entries[0] if len(entries) == 1 else None
