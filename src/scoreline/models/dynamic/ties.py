"""Which matches are ties between countries, and which league matches lie next to one."""

from collections.abc import Collection
from datetime import timedelta
from functools import cache

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.countries import country as country_named
from scoreline.history import History, Results
from scoreline.history.coding import positions
from scoreline.history.schema import STAGE
from scoreline.teams import kinds

_NEAR = 4  # days between a tie and a league match that it affects
_REGULAR, _LATELY = 16, timedelta(days=730)
_LEAGUE = STAGE.categories.to_list().index("league")
_DIFFER = pl.col("home_country") != pl.col("away_country")
CALENDAR = pl.Schema(
    {"team": pl.String, "day": pl.Int64, "knockout": pl.Boolean, "listed": pl.Int64}
)


def international_cups(results: Results) -> list[str]:
    """The competitions of no one country, whose matches are mostly between countries."""
    if all(map(_is_country, results.countries)):
        return []
    found = np.unique(results.derived(_international_cup))
    return [results.competition_names[cup] for cup in found[found >= 0].tolist()]


def is_tie(cups: Collection[str]) -> pl.Expr:
    """Any match of an international cup, or one between two countries' clubs outside a league."""
    between = (_DIFFER & (pl.col("stage") != "league")).fill_null(False)
    return pl.col("competition").is_in(list(cups)) | between if cups else between


@cache
def origin_name(country: str | None, competition: str | None) -> str | None:
    """Women's and youth clubs have their own level in each country."""
    kind = kinds.of_title(competition or "")
    return country if country is None or kind == kinds.MEN else f"{country} ({kind})"


def origin(side: str, competitions: Collection[str]) -> pl.Expr:
    """`origin_name`, for one side of matches in some competitions."""
    marks = {name: mark for name in competitions if (mark := origin_name("", name))}
    country = pl.col(f"{side}_country")
    return country + pl.col("competition").replace_strict(marks, default="") if marks else country


def ties_among(matches: pl.DataFrame, cups: Collection[str]) -> Bools:
    if not cups and (matches["stage"].to_physical().to_numpy() == _LEAGUE).all():
        return np.zeros(matches.height, dtype=bool)
    return matches.select(is_tie(cups)).to_series().to_numpy()


def calendar(history: History, cups: Collection[str]) -> pl.DataFrame:
    """Each club's ties, played or to come, with the moment from which each was listed."""
    if not (tie := ties_among(history.matches, cups)).any():
        return CALENDAR.to_frame()
    ties = history.matches.filter(tie).filter(pl.col("stage") != "friendly")
    columns = {
        "day": pl.col("date").to_physical(),
        "knockout": ~pl.col("stage").is_in(["league", "group"]),
        "listed": pl.min_horizontal("listed_at", "known_at")
        .to_physical()
        .mul(pl.col("listed_at").is_not_null())
        .fill_null(0),
    }
    return pl.concat(ties.select(team=side, **columns) for side in ("home", "away")).cast(CALENDAR)


def regular_cups(results: Results, cups: Collection[str]) -> list[list[str]]:
    """The countries of each cup that has had enough ties lately to rank them together."""
    lately = pl.col("date") > pl.col("date").max().over("competition") - _LATELY
    ties = results.frame.lazy().filter(is_tie(cups)).filter(lately, pl.col("stage") != "friendly")
    home, away = (origin(side, results.competition_names) for side in ("home", "away"))
    countries = home.append(away).drop_nulls().unique().sort()
    found = ties.group_by("competition").agg(pl.len(), countries=countries).sort("competition")
    return found.filter(pl.col("len") >= _REGULAR).collect()["countries"].to_list()


def neighbours(
    ties: pl.DataFrame, names: list[str], teams: Ints, day: Floats, moment: Ints | None = None
) -> Bools:
    """[match, side, 3]: whether a side had a tie just before, has one next, or a knockout next.

    `teams` is [match, side], as places in `names`. Only ties listed by each moment count.
    """
    near = np.zeros((*teams.shape, 3), dtype=bool)
    ties = ties.filter(pl.col("team").is_in(names))
    if not ties.height:
        return near
    span = 1 << 24  # more days than any calendar has
    keys = positions(ties["team"], names) * span + ties["day"].to_numpy()
    order = np.argsort(keys, kind="stable")
    keys, knockout, listed = (
        keys[order],
        *(ties[c].to_numpy()[order] for c in ("knockout", "listed")),
    )
    asked = teams.astype(np.int64) * span + np.nan_to_num(day, nan=span / 2).astype(int)[:, None]
    for way, at in ((-1, keys.searchsorted(asked) - 1), (1, keys.searchsorted(asked, "right"))):
        at = at.clip(0, len(keys) - 1)
        gap = way * (keys[at] - asked)
        found = (gap > 0) & (gap <= _NEAR)
        if moment is not None:
            found &= listed[at] <= moment[:, None]
        near[..., int(way > 0)] = found
    near[..., 2] = found & knockout[at]
    return near


def _is_country(name: str | None) -> bool:
    return name is not None and country_named(name) is not None


def _international_cup(results: Results) -> Ints:
    """For each result, its competition if that is an international cup, and else −1."""
    differ = results.frame.select(2 * _DIFFER.cast(pl.Int8) - 1).to_series().fill_null(0)
    majority = np.bincount(results.competition, differ.to_numpy(), len(results.countries)) > 0
    placeless = np.array([not _is_country(name) for name in results.countries])
    cup = majority & placeless & np.isnan(results.tiers)
    return np.where(cup[results.competition], results.competition, -1)
