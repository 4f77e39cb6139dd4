"""Files that contradict each other, or show signs that their scores are wrong."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from scoreline.competitions import INTERNATIONAL
from scoreline.errors import DataError
from scoreline.history.findings import Finding
from scoreline.history.schema import SIDES
from scoreline.sources.batch import OWN_TABLE, Batch
from scoreline.sources.joining.clubs import Clubs
from scoreline.sources.joining.expressions import (
    CLUBS,
    IN_LEAGUE,
    arrays,
    finding_about,
    listed_twice,
    stable_order,
)

_LEAST_SIGNS = 3
_DEMOTION = 100  # below every source's rank
_LEAST_SCORES = 10  # that two files both give, to judge them by
_MANY, _MOST = 0.1, 0.5  # shares of those that differ: for a finding, and for a stop
_LEAST_CLASHES, _LEAST_TEAMS = 6, 3
_SAME_DAY, _WITHIN_A_DAY = 0.015, 0.25  # shares of a file's matches that clash, for a stop
_OTHER_TEAMS = (
    "If one holds other teams of the same names, say so: put Women, U21 or Reserves in its name "
    "or its competition's, or give it a country column. Otherwise leave out the wrong one."
)


def check_files(rows: pl.DataFrame, batches: Sequence[Batch], strict: bool) -> list[Finding]:
    """Stop if two files cannot both be about the same teams, and report two that often differ."""
    if len(batches) == 1 or not rows["home_goals"].count():
        return []
    played = rows.select(
        "_match", "_batch", "_rank", "_home", "_away", "home", "away", "competition", "date",
        "home_goals", "away_goals", league=IN_LEAGUE,
    ).drop_nulls("home_goals")  # fmt: skip
    found = []
    for finding, fatal in _scores(played, batches) + _calendars(played, batches):
        if fatal and strict:
            raise DataError(f"{finding.text}. {_OTHER_TEAMS}")
        found.append(finding)
    return found


def _scores(played: pl.DataFrame, batches: Sequence[Batch]) -> list[tuple[Finding, bool]]:
    if not (repeated := listed_twice(played)).any():
        return []
    twice = played.filter(repeated)
    score = ("home_goals", "away_goals")
    differs = pl.any_horizontal(pl.col(side) != pl.col(f"{side}2") for side in score)
    disputed = twice.filter(pl.struct(score).n_unique().over("_match") > 1)["_batch"]
    twice = twice.filter(pl.col("_batch").is_in(disputed.unique().implode()))
    twice = twice.unique(("_match", "_batch"), maintain_order=True)
    rank, rank2 = pl.col("_rank"), pl.col("_rank2")
    preferred = (rank < rank2) | ((rank == rank2) & (pl.col("_batch") > pl.col("_batch2")))
    swapped = pl.all_horizontal(pl.col(a) == pl.col(f"{b}2") for a, b in (score, score[::-1]))
    files = (
        twice.join(twice, on="_match", suffix="2")
        .filter(preferred)
        .group_by("_batch", "_batch2")
        .agg(
            pl.col("competition").filter(differs).unique().sort(),
            first=pl.col("date").filter(differs).min(),
            last=pl.col("date").filter(differs).max(),
            both=pl.len(),
            differ=differs.sum(),
            swapped=(differs & swapped).sum(),
        )
        .filter(
            pl.col("both") >= _LEAST_SCORES,
            pl.col("differ") >= 3,
            pl.col("differ") > _MANY * pl.col("both"),
        )
    )
    found = []
    for one, other, names, first, last, both, differ, turned in sorted(files.rows()):
        text = f"{batches[other].name} disagrees with {batches[one].name}"
        text += f" on {differ:,} of {both:,} scores"
        if turned * 2 > differ:
            text += ", mostly by giving the home side's goals to the away side"
        finding = Finding("suspect-source", text, tuple(names), (), first, last, differ)
        found.append((finding, differ > _MOST * both))
    return found


def _calendars(played: pl.DataFrame, batches: Sequence[Batch]) -> list[tuple[Finding, bool]]:
    """A team's matches in one file on the days of its other matches in another."""
    club, day, file, match = (
        np.concatenate(arrays(played, *names), dtype=np.int64)
        for names in (CLUBS, ("date",) * 2, ("_batch",) * 2, ("_match",) * 2)
    )
    key = (club << 23) + day
    order = stable_order(key)
    near = np.flatnonzero(np.diff(key[order]) <= 1)
    one, other = order[near], order[near + 1]
    league = np.tile(played["league"].to_numpy(), 2)
    # Clubs have fielded two teams for a league match and a cup tie on one day.
    clash = (
        (file[one] != file[other]) & (match[one] != match[other]) & (league[one] == league[other])
    )
    if clash.sum() < _LEAST_CLASHES:
        return []
    one, other = one[clash], other[clash]
    # Some teams do play twice in two days, and then one of the files lists both matches.
    listed = match * len(batches) + file
    crossed = [
        np.isin(match[a] * len(batches) + file[b], listed) for a, b in ((one, other), (other, one))
    ]
    one, other = (at[~crossed[0] & ~crossed[1]] for at in (one, other))
    pairs = np.sort([file[one], file[other]], axis=0)
    found = []
    for first, second in np.unique(pairs, axis=1).T.tolist():
        own = (pairs[0] == first) & (pairs[1] == second)
        at, twin = one[own], other[own]
        if len(at) < _LEAST_CLASHES or len(set(club[at])) < _LEAST_TEAMS:
            continue
        files = [file == n for n in (first, second)]
        shared = np.isin(club, np.intersect1d(*(club[mine] for mine in files)))
        shared &= (day >= max(day[mine].min() for mine in files) - 1) & (
            day <= min(day[mine].max() for mine in files) + 1
        )
        fewer = min(int((shared & mine).sum()) for mine in files)
        agreed = 2 * len(np.intersect1d(*(match[mine] for mine in files)))
        same_day = int((day[at] == day[twin]).sum())
        often = len(at) > _WITHIN_A_DAY * fewer or same_day > max(
            _SAME_DAY * fewer, 4 * _LEAST_CLASHES
        )
        if often and len(at) > agreed:
            latest = (day[at] + (day[at] == day[twin]) * (1 << 23)).argmax()
            example = played[[int(n[latest]) % played.height for n in (at, twin)]]
            found.append((_clashes(example, batches, len(at)), True))
    return found


def _clashes(example: pl.DataFrame, batches: Sequence[Batch], count: int) -> Finding:
    rows = example.rows(named=True)
    files = [batches[row["_batch"]].name for row in rows]
    shown = ["{home} v {away} on {date}".format(**row) for row in rows]
    text = (
        f"{files[0]} and {files[1]} give the same teams different matches within a day of each "
        f"other {count:,} times, such as {shown[0]} and {shown[1]}"
    )
    names = tuple(sorted({row["competition"] for row in rows}))
    return Finding("suspect-source", text, names, count=count)


def demote_suspects(
    rows: pl.DataFrame, clubs: Clubs, batches: Sequence[Batch], findings: list[Finding]
) -> pl.DataFrame:
    """Report the files with such signs, and rank them last where sources disagree."""
    signs: dict[int, list[str]] = defaultdict(list)
    for file, count in _respelled(rows, clubs).items():
        if count >= _LEAST_SIGNS and batches[file].source != OWN_TABLE:
            signs[file].append(f"spells {count} clubs in two ways in one season")
    too_many = pl.any_horizontal(pl.col(f"{s}_half_time") > pl.col(f"{s}_goals") for s in SIDES)
    impossible = rows.select("_batch").filter(rows.select(too_many).to_series())["_batch"]
    for file, count in impossible.value_counts().rows():
        if count >= max(_LEAST_SIGNS, batches[file].matches.height / 200):
            signs[file].append(f"has more goals at half-time than at the end {count} times")
    for file in sorted(signs):
        listed = rows.select("competition", "date").filter(rows["_batch"] == file)
        text = f"{batches[file].name} {' and '.join(signs[file])}"
        text += ", so check its scores against another source"
        findings.append(finding_about(listed, "suspect-source", text))
    return rows.with_columns(pl.col("_rank") + pl.col("_batch").is_in(list(signs)) * _DEMOTION)


def _respelled(rows: pl.DataFrame, clubs: Clubs) -> dict[int, int]:
    """For each file, how many of its clubs have two spellings in one season of a league."""
    sides, leader = clubs.sides.all, clubs.groups.leader
    spellings: dict[tuple[int, str | int], set[str]] = defaultdict(set)
    for club, side in zip(leader, sides, strict=True):
        spellings[club, side.scope].add(side.spelling)
    varied = np.array(
        [
            len(spellings[club, side.scope]) > 1
            and side.country != INTERNATIONAL
            and not side.visiting
            for club, side in zip(leader, sides, strict=True)
        ]
    )
    if not varied.any():
        return {}
    sheets = rows.select("_batch", "_season")
    used = pl.concat(
        sheets.with_columns(side=at, club=rows[name]).filter(varied[at])
        for at, name in zip(clubs.sides.of_rows, CLUBS, strict=True)
    )
    twice = used.unique().group_by("_batch", "_season", "club").len().filter(pl.col("len") > 1)
    counts = twice.group_by("_batch", "_season").len().group_by("_batch").agg(pl.col("len").max())
    return dict(counts.rows())
