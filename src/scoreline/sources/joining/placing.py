"""Which competition each row belongs to, also where its file does not say."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from pathlib import PurePath

import polars as pl

from scoreline import competitions, countries
from scoreline.groups import Groups
from scoreline.history.labels import distinct_rows
from scoreline.sources.batch import Batch
from scoreline.sources.joining.clubs import Clubs
from scoreline.sources.joining.expressions import appearances
from scoreline.sources.joining.stages import cup_stage
from scoreline.teams import fold

UNNAMED = "League"
_LABEL = ("competition", "country", "tier")
_Label = tuple[str | None, str | None, int | None]
_SCHEMA = pl.Schema({"competition": pl.String(), "country": pl.String(), "tier": pl.Int8()})


def name_competitions(rows: pl.DataFrame) -> pl.DataFrame:
    """Replace codes and sources' own names by ours, and add countries and tiers."""
    pairs, at = distinct_rows(rows.select("competition", "country"))
    stated = pairs.rows()
    first: dict[str, str] = {}  # of the spellings that differ only in case or punctuation
    found = {
        pair: _identify(*(one and first.setdefault(fold(one), one) for one in pair))
        for pair in stated
        if pair[0]
    }
    places = Counter(label[0] for label in set(found.values()) if label[1])
    homes = {name: country for name, country, _ in found.values() if country}
    for pair, (name, country, tier) in found.items():
        if places[name] > 1 and country:
            found[pair] = (f"{country} {name}", country, tier)
        elif places[name] == 1:
            found[pair] = (name, homes[name], tier)
    labels = _frame([found.get(pair, (None, _country(pair[1]), None)) for pair in stated])[at]
    return rows.with_columns(
        labels["competition"], labels["country"], tier=labels["tier"].fill_null(rows["tier"])
    )


def place_unnamed(rows: pl.DataFrame, clubs: Clubs, batches: Sequence[Batch]) -> pl.DataFrame:
    """Rows with no competition take that of their clubs in other files, or else a plain name."""
    if 0 < rows["country"].null_count() < rows.height:
        rows = _rename_duplicates(rows)
    if not rows["competition"].has_nulls():
        return rows
    unnamed = rows.with_row_index().filter(pl.col("competition").is_null())
    # A sheet of odds may mix leagues, so each linked set of clubs in a file is placed by itself.
    size = len(clubs)
    parts: list[pl.DataFrame] = []
    for part in unnamed.select("index", "_batch", "_home", "_away", "date").partition_by("_batch"):
        linked = Groups(size, part.select("_home", "_away").unique().rows())
        leaders = pl.Series(linked.leader).gather(part["_home"])
        parts.append(part.with_columns(_set=leaders + part.item(0, "_batch") * size))
    sets = pl.concat(parts)
    members = appearances(sets, "date", "_set").group_by("_set").agg(pl.col("club").unique())
    labels = _labels_nearby(rows, sets)
    for key, numbers in members.rows():
        if batches[key // size].source == "understat" and (top := _top_tier(numbers, clubs)):
            labels[key] = top
    labels |= _plain_names({k: v for k, v in members.rows() if k not in labels}, size, batches)
    placed = _frame([labels[key] for key in sets["_set"]])
    return rows.with_columns(
        rows[name].clone().scatter(sets["index"], placed[name]).fill_null(rows[name])
        for name in _LABEL
    )


def _country(text: str | None) -> str | None:
    return text and (countries.country(text) or text)


def _identify(title: str, country: str | None) -> tuple[str, str | None, int | None]:
    """An unknown competition with no country may start with one, as Chile Primera Division does."""
    found = competitions.identify(title, _country(country))
    # "Brazil 2014" and "Qatar World Cup" name a host.
    if country or competitions.lookup(title) or re.fullmatch(r"(?i)\w+\W*\d*|.*world cup.*", title):
        return found[:3]
    return found.name, found.country or countries.in_title(title), found.tier


def _frame(labels: Sequence[_Label]) -> pl.DataFrame:
    return pl.DataFrame(labels, _SCHEMA, orient="row")


def _rename_duplicates(rows: pl.DataFrame) -> pl.DataFrame:
    """A user's own name for a competition, whose matches are mostly those of a known one."""
    on = ["date", "_home", "_away"]
    known = rows.filter(pl.col("country").is_not_null()).select(*on, *_LABEL).unique(on)
    own = rows.filter(pl.col("country").is_null()).select(*on, own="competition").drop_nulls()
    votes = own.join(known, on=on, how="left").group_by("own", *_LABEL).len()
    votes = votes.filter(pl.col("len") * 2 > pl.col("len").sum().over("own")).drop_nulls("country")
    renamed = rows.select(own="competition").join(
        votes, on="own", how="left", maintain_order="left"
    )
    return rows.with_columns(renamed[name].fill_null(rows[name]) for name in _LABEL)


def _labels_nearby(rows: pl.DataFrame, sets: pl.DataFrame) -> dict[int, _Label]:
    """For each set of clubs, the competition in which most of them played at about that time."""
    named = rows.filter(pl.col("competition").is_not_null())
    if named.is_empty():
        return {}
    nearest = (
        appearances(sets, "date", "_set")
        .sort("date")
        .join_asof(
            appearances(named, "date", *_LABEL).sort("date", "competition"),
            on="date",
            by="club",
            strategy="nearest",
            check_sortedness=False,
            coalesce=False,
        )
    )
    # Matches in the same weeks settle it. Otherwise most of the clubs must be known.
    close = (pl.col("date") - pl.col("date_right")).abs() <= timedelta(days=14)
    votes = nearest.group_by("_set", *_LABEL).agg(pl.len(), close=close.sum())
    votes = votes.filter(
        (pl.col("len") * 2 >= pl.col("len").sum().over("_set")) | (pl.col("close") >= 100),
        pl.col("competition").is_not_null(),
    ).sort("close", "len", "tier", "competition", descending=[False, False, True, True])
    return {key: (name, country, tier) for key, name, country, tier, *_ in votes.rows()}


def _top_tier(numbers: list[int], clubs: Clubs) -> _Label | None:
    """Understat covers top divisions only, so the clubs' country names the competition."""
    votes = Counter(
        clubs.country(club) or next((country for country, _ in clubs.shipped(club)), None)
        for club in numbers
    )
    country = next((c for c, count in votes.items() if c and count * 2 > len(numbers)), None)
    top = competitions.top_tier(country) if country else None
    return top[:3] if top else None


def _plain_names(
    members: dict[int, list[int]], size: int, batches: Sequence[Batch]
) -> dict[int, _Label]:
    """Files that share clubs are one competition. Several go by their sheets' or files' names.

    A sheet that is called a cup stays apart, or it would join the divisions that play in it.
    """
    titles = {key // size: _title(batches[key // size].name) for key in members}
    cups = {n for n, title in titles.items() if cup_stage(title)}
    cups = cups if len(cups) < len(titles) else set()
    ties = {key: (titles[key // size], None, None) for key in members if key // size in cups}
    members = {key: clubs for key, clubs in members.items() if key not in ties}
    first: dict[int, int] = {}
    links = [(first.setdefault(c, k // size), k // size) for k in members for c in members[k]]
    leader = Groups(len(batches), links).leader
    leaders = sorted({leader[key // size] for key in members})
    names = [titles[n] for n in leaders]
    if len(set(names)) < len(names):
        # Not League 1, which is a real one.
        names = [f"Unnamed league {n}" for n in range(1, len(names) + 1)]
    named = dict(zip(leaders, names if len(names) > 1 else [UNNAMED], strict=False))
    return {**ties, **{key: (named[leader[key // size]], None, None) for key in members}}


def _title(name: str) -> str:
    return name[:-1].rpartition("[")[2] if name.endswith("]") else PurePath(name).stem
