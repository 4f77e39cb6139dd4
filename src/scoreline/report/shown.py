"""Which columns of an answer are shown, and the key to them, in the terminal and on pages alike."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from scoreline.analysis.explanation import FIGURES
from scoreline.arrays import Floats
from scoreline.display.figures import (
    chance_texts,
    formatted,
    percent,
    signed,
    signed_points,
    whole_percent,
)

if TYPE_CHECKING:
    from scoreline.simulation.outlook import Outlook

KEYS = {
    "settled": "100% means mathematically certain, and – impossible.",
    "positions": "A dot is under 0.5; a blank is mathematically impossible.",
    "changes": (
        "Changes are in percentage points. Results: from the points won and lost by all sides. "
        "Ratings: from all else."
    ),
    "importance": (
        "Importance, from 0 to 100: the percentage points by which the result is expected to move "
        "the two sides' chances."
    ),
    "expected": (
        "Surplus: the points won above those expected. A match without xG or prices counts at its "
        "real points."
    ),
    "schedule": (
        "Par: the points a match that an average side would take from these fixtures. "
        "Advantage: their total, above that of the same number of average fixtures."
    ),
    "explanation": (
        "The first row is two equal sides on neutral ground. Each later row adds goals and "
        "percentage points."
    ),
}


def changes_shown(largest: pl.DataFrame) -> pl.DataFrame:
    effects = pl.Series(
        [formatted(effect, signed_points) for effect in largest["effect"]], dtype=pl.String
    )
    return largest.with_columns(result=pl.col("result") + " (" + effects + ")").drop("effect")


def effects_shown(results: pl.DataFrame) -> pl.DataFrame:
    match = pl.format("{} {} {}", "home", "score", "away").alias("match")
    return results.select(match, pl.exclude("date", "home", "away", "score"))


def points_shown(outlook: pl.DataFrame) -> pl.DataFrame:
    span = pl.format("{}–{}", "points_low", "points_high")
    shown = "^(team|conference|played|points|expected_points)$"
    return outlook.select(shown, points_range=span)


def importance_shown(matches: pl.DataFrame) -> pl.DataFrame:
    return matches.select("date", "home", "away", "importance", "home_stake", "away_stake")


def expected_shown(table: pl.DataFrame) -> pl.DataFrame:
    """A source's count of matches is shown only where some lack it."""
    counts = [name for name in table.columns if name.endswith("_matches")]
    return table.drop(name for name in counts if (table[name] == table["played"]).all())


def parts_shown(parts: pl.DataFrame) -> pl.DataFrame:
    """One match's explanation: levels in the first and last rows, and any changes between."""
    parts, texts = parts.filter(pl.any_horizontal(pl.col(FIGURES).abs() > 1e-9)), {}
    for name in FIGURES:
        chance = name.startswith("p_")
        level, change = (percent, signed_points) if chance else ("{:.2f}".format, signed(2))
        first, *between = values = parts[name].to_list()
        texts[name] = [level(first), *map(change, between), level(sum(values))]
    return pl.DataFrame({"part": [*parts["part"], "forecast"], **texts})


def positions_shown(outlook: "Outlook") -> pl.DataFrame:
    """A column of whole percentages for each position. A dot is under 0.5; a blank is ruled out."""

    def text(chance: float, place: int, best: int, worst: int) -> str:
        shown = whole_percent(chance, best == worst, outlook.runs).removesuffix("%")
        return "" if not best <= place <= worst else "·" if shown.startswith("<") else shown

    ends = outlook.to_frame()["best_position", "worst_position"].rows()
    columns = {
        str(place): [text(chance, place, *end) for chance, end in zip(chances, ends, strict=True)]
        for place, chances in enumerate(outlook.positions.T.tolist(), 1)
    }
    return pl.DataFrame({"team": outlook.teams, **columns})


def scores_shown(grid: Floats) -> list[list[str]]:
    return [[whole_percent(p).removesuffix("%") for p in row] for row in grid.tolist()]


def shades(chances: Floats, full: float) -> Floats:
    """A heat map's depths of colour, from 0 to 1 for a chance of `full` or more."""
    return np.asarray(np.minimum(chances / full, 1.0) ** 0.7)


def by_conference(table: pl.DataFrame) -> list[pl.DataFrame]:
    return table.partition_by("conference") if "conference" in table else [table]


def standings_shown(table: pl.DataFrame, zones: bool = True) -> pl.DataFrame:
    unused = ["deducted"] * (not table["deducted"].cast(pl.Boolean).any())
    return table.drop("competition", "season", *unused, *["zone"] * (not zones))


def chances_shown(chances: pl.DataFrame, runs: int) -> pl.DataFrame:
    return chances.select("outcome", chance_texts(chances, runs))


def matches_shown(matches: pl.DataFrame) -> pl.DataFrame:
    """The competition is shown only where there are several."""
    return matches.drop("competition") if matches["competition"].n_unique() == 1 else matches


def of_models(frame: pl.DataFrame, left_out: list[str]) -> pl.DataFrame:
    """A backtest's table without some models, nor the scores that none of the rest has."""
    kept = frame.filter(~pl.col("model").is_in(left_out))
    return kept.drop(column.name for column in kept if not column.count())
