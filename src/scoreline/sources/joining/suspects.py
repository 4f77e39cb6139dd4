"""Signs, within one file, that its scores may be wrong."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from scoreline.competitions import INTERNATIONAL
from scoreline.history.findings import Finding
from scoreline.history.schema import SIDES
from scoreline.sources.batch import Batch
from scoreline.sources.joining.clubs import Clubs
from scoreline.sources.joining.expressions import CLUBS, finding_about
from scoreline.sources.readers import own

_LEAST_SIGNS = 3
_DEMOTION = 100  # below every source's rank


def demote_suspects(
    rows: pl.DataFrame, clubs: Clubs, batches: Sequence[Batch], findings: list[Finding]
) -> pl.DataFrame:
    """Report the files with such signs, and rank them last where sources disagree."""
    signs: dict[int, list[str]] = defaultdict(list)
    for file, count in _respelled(rows, clubs).items():
        if count >= _LEAST_SIGNS and batches[file].source != own.SOURCE:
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
