"""The stage of rows whose file gives none, from the names of their competition and round."""

from collections import defaultdict
from functools import lru_cache

import polars as pl

from scoreline import competitions
from scoreline.history.labels import distinct_rows
from scoreline.history.schema import STAGE
from scoreline.sources import rounds

_MOST_LEGS = 2
_MOST_COUNTRIES = 3  # in a league


@lru_cache(maxsize=1 << 12)
def cup_stage(title: str) -> str | None:
    """The stage, cup or friendly, of a competition or sheet that is one or is called one."""
    competition = competitions.identify(title)
    if not competition.codes and title.lower().endswith("league"):
        return None
    return rounds.stage_in(competition, "")


def add_stages(rows: pl.DataFrame) -> pl.DataFrame:
    """A row that is left with no stage is league play."""
    return _mark_matchdays(_by_name(rows))


def _mark_matchdays(rows: pl.DataFrame) -> pl.DataFrame:
    """Three or more rounds of a cup with the same teams and size are a group stage."""
    unclear = ((rows["stage"] == "cup") & rows["round"].is_not_null()).fill_null(False)
    if not unclear.any():
        return rows
    own = rows.select("competition", "round", "_home", "_away").with_row_index().filter(unclear)
    alike = defaultdict(list)
    for title, _, at, home, away in own.group_by("competition", "round").agg(pl.all()).rows():
        alike[title, frozenset(home + away), len(at)].append(at)
    found = [row for same in alike.values() if len(same) > _MOST_LEGS for at in same for row in at]
    return rows.with_columns(rows["stage"].clone().scatter(found, "group")) if found else rows


def _by_name(rows: pl.DataFrame) -> pl.DataFrame:
    if not rows["stage"].has_nulls():
        return rows
    labels, at = distinct_rows(rows.select("competition", "round", pl.col("stage").is_null()))
    alone = all(map(cup_stage, labels["competition"].unique()))
    unstaged = labels.filter("stage")
    found: dict[tuple[str, str | None], str | None] = {}
    for title, names in unstaged.group_by("competition").agg("round").rows():
        whole = _whole(rows, title, names, alone)
        found |= {(title, name): _stage(name, whole) for name in names}
    stages = pl.Series([found.get((title, name)) for title, name, _ in labels.rows()], dtype=STAGE)
    return rows.with_columns(pl.col("stage").fill_null(stages[at]))


def _stage(name: str | None, whole: str | None) -> str | None:
    if whole == "friendly":
        return whole
    own = name and rounds.stage(name, {"league": True, "cup": False}.get(whole or ""))
    return own or ("cup" if whole == "cup" else None)


def _whole(rows: pl.DataFrame, title: str, names: list[str | None], alone: bool) -> str | None:
    """Whether a competition is a league, a cup or friendlies, where that can be told.

    One that is only called a cup, with no league beside it (`alone`), may be a round robin.
    """
    known, called = competitions.lookup(title), cup_stage(title)
    if known:
        return "league" if known.is_league else called
    own = rows.select("_home", "_away", "home_country", "stage").filter(
        rows["competition"] == title
    )
    ties = any(name and rounds.stage(name) == "knockout" for name in names)
    ties |= (own["stage"] == "knockout").any()
    if called and (ties or not alone):
        return called
    if own["home_country"].drop_nulls().n_unique() > _MOST_COUNTRIES:
        return "cup"
    if not ties and not called:
        return None
    # In a knockout every pairing puts a team out, so there are no more pairings than teams.
    teams = pl.concat([own["_home"], own["_away"]]).n_unique()
    pairs = own.select(a=pl.min_horizontal("_home", "_away"), b=pl.max_horizontal("_home", "_away"))
    return (called or "cup") if teams >= max(8, pairs.n_unique()) else None
