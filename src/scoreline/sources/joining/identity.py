"""Which rows are one match: across sources, and across a postponement."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from scoreline.history.moments import MOST_DAYS_APART
from scoreline.history.schema import SIDES
from scoreline.sources.home_away import swap_matches
from scoreline.sources.joining.expressions import CLUBS, IN_LEAGUE, arrays, score_code, stable_order
from scoreline.sources.readers import international

_REPEATS = 0.05  # the share of repeated pairings that a home-and-away season may still have


@dataclass
class _Listing:
    """A pairing on one date, as some files list it."""

    number: int
    day: int
    season: int
    league: bool
    batches: set[int]
    score: int | None
    overdue: bool


def align_sides(rows: pl.DataFrame) -> pl.DataFrame:
    """Swap the sides of rows that list an international the other way than a more trusted file."""
    rows = rows.with_columns(_swapped=False)
    if not rows["_national"].any():
        return rows
    national = rows.with_row_index().filter("_national")
    sides = national.select("index", "date", "_batch", "_rank", *CLUBS)
    mirrored = sides.rename({"_home": "_away", "_away": "_home"}).rename({"date": "other"})
    rank, batch = (pl.col(name) - pl.col(f"{name}2") for name in ("_rank", "_batch"))
    outranked = rank * (1 << 20) + batch > 0
    near = pl.concat(
        sides.with_columns(other=pl.col("date") + pl.duration(days=days)) for days in (-1, 0, 1)
    )
    reversed_ = near.join(mirrored, on=["other", *CLUBS], suffix="2").filter(outranked)
    # Some pairs really do play twice in two days, and every file lists both.
    twice = near.join(mirrored, on=["other", "_batch", *CLUBS], suffix="2")["index"]
    swapped = pl.int_range(pl.len()).is_in(set(reversed_["index"]) - set(twice))
    return swap_matches(rows, swapped).with_columns(_swapped=swapped)


def number_matches(rows: pl.DataFrame) -> pl.Series:
    """A number below the count of rows for each, shared by the rows of one match."""
    day, home, away = (one.astype(np.int64) for one in arrays(rows, "date", *CLUBS))
    pair = home * (away.max() + 1) + away
    key = ((pair << 18) + day + (1 << 16)) * 4
    if (listed_once := rows["_source"] == international.SOURCE).any():
        # That list has no duplicates, but does have two matches of one pair on one day.
        leg = pl.int_range(pl.len()).over("_batch", "date", *CLUBS).clip(0, 3)
        key += rows.select(leg * listed_once).to_series().to_numpy()
    order = stable_order(key)
    number = np.empty_like(key)
    number[order] = np.cumsum(np.diff(key[order], prepend=key[order[0]]) > 0)
    # Only a pairing with another date in its season, or within days, needs a closer look.
    again = (np.diff(pair[order]) == 0) & (np.diff(day[order]) > 0)
    season = rows["_season"].to_numpy()
    again &= (np.diff(season[order]) == 0) | (np.diff(day[order]) <= MOST_DAYS_APART)
    if not again.any():
        return pl.Series(number)
    in_doubt = np.isin(season, season[np.concatenate([order[1:][again], order[:-1][again]])])
    in_doubt = np.isin(number, number[in_doubt])
    put_off = pl.col("status").is_in(["scheduled", "cancelled"]).fill_null(False)
    listings = rows.select(
        "_season",
        "_home",
        "_batch",
        pair=pair,
        day=day,
        number=number,
        league=IN_LEAGUE,
        score=score_code(*(pl.coalesce(f"{side}_goals", f"{side}_awarded") for side in SIDES)),
        overdue=pl.col("_past") | put_off,
    )
    moved = _moved(listings[order[in_doubt[order]]])
    final = np.arange(rows.height)
    final[list(moved)] = list(moved.values())
    return pl.Series(final[number])


def _moved(ranked: pl.DataFrame) -> dict[int, int]:
    """The listings that are another listing under a different date."""

    def as_before(*names: str) -> pl.Expr:
        return pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in names)

    near = (pl.col("day").diff() <= MOST_DAYS_APART) & ~as_before("_batch")
    doubt = ~as_before("_batch") | as_before("score").fill_null(True)
    suspect = (
        as_before("pair")
        & ~as_before("day")
        & (near | (as_before("_season") & pl.col("league") & doubt))
    )
    suspects = ranked.filter(suspect).select("pair", "_season")
    if suspects.is_empty():
        return {}
    seasons = ranked.join(suspects, on="_season", how="semi")
    shapes = _SeasonShapes(seasons)
    before = ranked.filter(suspect.shift(-1)).select("pair", "_season")
    involved = ranked.join(pl.concat([suspects, before]), on=["pair", "_season"], how="semi")
    involved = ranked.filter(pl.col("number").is_in(involved["number"].implode()))
    pairings: dict[int, dict[int, _Listing]] = {}
    columns = ("pair", "number", "day", "_season", "league", "_batch", "score", "overdue")
    for pair, number, day, season, league, batch, score, overdue in involved.select(columns).rows():
        new = _Listing(number, day, season, league, {batch}, score, overdue)
        _absorb(pairings.setdefault(pair, {}).setdefault(number, new), new)
    moved: dict[int, int] = {}
    for listings in pairings.values():
        ordered = [listings[number] for number in sorted(listings)]
        close = [two for n in range(len(ordered)) for two in combinations(ordered[n : n + 3], 2)]
        for early, late in sorted(close, key=lambda two: two[1].day - two[0].day):
            while late.number in moved:
                late = listings[moved[late.number]]
            if early.number not in moved and early.day < late.day and shapes.same(early, late):
                moved[early.number] = late.number
                _absorb(late, early)
    for number, to in moved.items():
        while to in moved:
            to = moved[to]
        moved[number] = to
    return moved


def _absorb(listing: _Listing, other: _Listing) -> None:
    listing.batches |= other.batches
    listing.league &= other.league
    listing.score = other.score if listing.score is None else listing.score


class _SeasonShapes:
    """Each season's span and repeats, which tell whether two listings can be different matches."""

    def __init__(self, rows: pl.DataFrame) -> None:
        stands = pl.col("league") & (pl.col("score").is_not_null() | ~pl.col("overdue"))
        sheets = rows.group_by("_season", "_batch").agg(
            first=pl.col("day").min(),
            last=pl.col("day").max(),
            listed=pl.col("number").filter(stands).n_unique(),
            pairings=pl.col("pair").filter(stands).n_unique(),
            teams=pl.col("_home").n_unique(),
            last_new=pl.col("day").filter(pl.col("pair").is_first_distinct()).max(),
        )
        self.spans: dict[tuple[int, int], range] = {}
        self.repeating: set[int] = set()
        self.complete_on: dict[int, int] = {}
        for season, batch, first, last, listed, pairings, teams, last_new in sheets.rows():
            self.spans[season, batch] = range(first, last + 1)
            if listed - pairings > _REPEATS * listed:
                self.repeating.add(season)
            if pairings == teams * (teams - 1):
                self.complete_on[season] = last_new

    def same(self, early: _Listing, late: _Listing) -> bool:
        gap = late.day - early.day
        other_files = not early.batches & late.batches
        agree = early.score is None or late.score is None or early.score == late.score
        league = early.league and late.league and early.season == late.season
        if other_files and gap <= MOST_DAYS_APART and (agree or (league and gap == 1)):
            return True
        if not league:
            return False
        once = early.season not in self.repeating
        if not other_files:
            if early.score is None:
                return early.overdue and once
            # A repeat after every pairing has been played is a play-off.
            return (
                once
                and early.score == late.score
                and late.day < self.complete_on.get(late.season, late.day)
            )
        # A file that spans both dates would list both matches, if there were two.
        spans_early, spans_late = self._spans(late, early.day), self._spans(early, late.day)
        if early.score is None:
            return once or spans_early
        if early.score == late.score:
            return (once and gap < 60) or spans_early or spans_late
        return (spans_early or spans_late) and (once or (agree and gap <= 10))

    def _spans(self, listing: _Listing, day: int) -> bool:
        return any(day in self.spans.get((listing.season, batch), ()) for batch in listing.batches)
